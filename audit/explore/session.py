"""All that the explorer's pages read: a corpus's results, its datasheet and its index."""

from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass, replace
from pathlib import Path

from ccaudit_audit.engine import NotMeasured, Results, Search, Subject
from ccaudit_audit.engine.run import measure_once
from ccaudit_audit.explore.address import VARIANT, Address
from ccaudit_audit.explore.index import Index
from ccaudit_audit.explore.index_search import InClusters, IndexSearch
from ccaudit_audit.explore.indexing import Indexing, tag_of
from ccaudit_audit.explore.own_sheet import OwnSheet
from ccaudit_audit.search.criteria import Criterion, Listed
from ccaudit_audit.search.query import OPTIONS, Query, query_of
from ccaudit_audit.sources.ledger import GROUP
from ccaudit_core.errors import InputError
from ccaudit_core.fields import OURS, Field, one_of
from ccaudit_core.files.scratch import temporary_folder
from ccaudit_core.filters.on_field import RemoveIf, rule_of
from ccaudit_core.filters.reasons import ANY
from ccaudit_core.readers.document_lists import DocumentList
from ccaudit_core.readers.selection import conditions_of, conditions_on
from ccaudit_core.runtime.progress import log

_GROUP_FIELDS = ("term_groups", GROUP)
MAX_PAGES = 2_000_000
MAX_TEXT_BYTES = 5_000_000_000


@dataclass(frozen=True)
class Session:
    subject: Subject
    results: Results
    datasheet: Path
    """The private and temporary folder of its files."""
    index: Index
    search: IndexSearch
    facets: list[Field]
    share: float
    """Of the pages, the part that is indexed."""
    thresholds: tuple[RemoveIf, ...]
    sheet: OwnSheet

    def query(self, address: Address) -> Query:
        """As `search` would make it. An address can name no file but the datasheet's own tables."""
        variants = [ANY, self.subject.variant, *(self.subject.manifest or {}).get("variants", ())]
        for variant in address.all(VARIANT):
            one_of("--variant", variant, variants)
        search = address.changed("cluster").changed("ids").search
        for option, _ in search.options:
            if option not in (*OPTIONS, GROUP):
                raise InputError(
                    f"The address has {option[:40]!r}, which is no option of search. Take it out."
                )
        query = query_of(search, self.subject)
        if listed := tuple(self._listed(address)):
            every_page = address.get(VARIANT) in ("", ANY)
            query = replace(query, criteria=(*listed, *query.criteria), every_page=every_page)
        # As --group does: a page that is in the corpus must hold the group's term in its main text too.
        names = _GROUP_FIELDS[: 1 if query.every_page else 2]
        groups = [f"{name} = {group}" for name in names for group in address.all(GROUP)]
        return replace(query, where=query.where + conditions_on(self.subject.corpus, groups))

    def _listed(self, address: Address) -> Iterator[Criterion]:
        """What `search` would read from the datasheet's files."""
        if clusters := tuple(address.all("cluster")):
            yield InClusters(clusters)
        tables = {f"tables/{name}.csv": table for name, table in self.results.tables.items() if "id" in table}
        if names := address.all("ids"):
            ids = (each for name in names for each in tables[one_of("--ids", name, tables)]["id"])
            yield Listed(DocumentList.of_ids(ids, "--ids"))


@contextmanager
def open_session(subject: Subject, results: Results, sheet: OwnSheet) -> Iterator[Session]:
    thresholds = tuple(each for each in map(rule_of, subject.filters) if each and each.swept)
    stages = [stage for each in subject.filters for stage in each.stages if stage.judge is None]
    explaining = dict.fromkeys(name for stage in stages for name in stage.record_fields)
    facets, members = _facets(subject, results), results.tables.get("cluster_documents")
    fields = {tag_of(each): each for each in (*facets, *_linked_fields(subject, results))}
    if (share := _share_to_index(results)) < 1:
        log.info("The corpus is large, so a random %.2g%% of its pages is indexed.", 100 * share)
    with temporary_folder() as folder:
        indexing = Indexing(
            folder / "index.duckdb",
            subject.variant,
            {} if members is None else {int(each.id, 16): str(each.cluster) for each in members.itertuples()},
            share,
            subject.settings.seed,
            tuple(fields.values()),
            tuple(explaining),
            thresholds,
        )
        measure_once(indexing, subject)
        with closing(Index(indexing.path, indexing.fields)) as index:
            datasheet, search = folder / "datasheet", IndexSearch(index, subject.filters)
            yield Session(subject, results, datasheet, index, search, facets, share, thresholds, sheet)


def _facets(subject: Subject, results: Results) -> list[Field]:
    """The fields that the options name, and then every derived one that can be had."""
    corpus, rules = subject.corpus, filter(None, map(rule_of, subject.filters))
    named = [*subject.settings.by, *(each.field for rule in rules for each in rule.conditions)]
    ours = [
        OURS + name for name, each in corpus.derived.known.items() if each.section in (None, *results.facts)
    ]
    fields = {}
    for name in (*named, *[GROUP] * (GROUP in corpus.fields and bool(subject.manifest)), *ours):
        with suppress(NotMeasured):
            field = corpus.require_field(name.strip(), "--by")
            fields[tag_of(field)] = field
    return list(fields.values())


def _linked_fields(subject: Subject, results: Results) -> Iterator[Field]:
    """Those that the datasheet's own searches name."""
    searches = [each.search or Search() for each in results.findings]
    for name, table in results.tables.items():
        for row in table.head(100).to_dict("records"):
            searches += results.searches(name, row).values()
    where = [value or "" for search in searches for option, value in search.options if option == "where"]
    names = {each.field for each in conditions_of(where)}
    for name in names.union(_GROUP_FIELDS if subject.manifest else ()):
        if subject.corpus.has_field(name):
            yield subject.corpus.require_field(name, "--where")


def _share_to_index(results: Results) -> float:
    """Removed pages are taken to be as long as kept ones."""
    size, stages = results.facts["overview"], results.tables.get("stages")
    documents = max(1, size["documents"])
    pages = max([documents, *([] if stages is None else stages["judged"])])
    return float(min(1, MAX_PAGES / pages, MAX_TEXT_BYTES / max(1, size["bytes"] * pages / documents)))
