"""Documents that a user lists by id, URL, path or domain. Every option that takes a list reads it here."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from enum import Enum, auto
from functools import lru_cache
from itertools import islice

import numpy as np

from ccaudit_core.errors import InputError
from ccaudit_core.files.storage import PathLike
from ccaudit_core.net.resources import ResourceFile, user_file
from ccaudit_core.readers.list_files import file_entries
from ccaudit_core.readers.list_index import ListIndex, Match
from ccaudit_core.readers.list_keys import BY_URL, ID, RECORD_ID, document_keys
from ccaudit_core.readers.list_notation import NO_ADDRESS, Effect, Entry, id_keys
from ccaudit_core.runtime.progress import log
from ccaudit_core.text.arrays import Mask

Texts = Sequence[str | None]


class Met(Enum):
    """What an entry met among the documents."""

    LISTED = auto()
    BY_ID = auto()
    BY_BOTH = auto()
    """A document with both its address and its id."""
    BY_ADDRESS_ALONE = auto()
    RIVAL = auto()
    """A document that stays, and that its other reading names."""
    URLS = auto()
    RECORD_IDS = auto()
    """These two are of the corpus, and of no entry: it has some."""


Meeting = tuple[Met, int, int]
"""With the number of the list, and of the entry in it."""


@dataclass(frozen=True)
class DocumentList:
    """It travels to workers as its files, which each reads once."""

    files: tuple[ResourceFile, ...] = ()
    unique_record_ids: bool = False
    typed_ids: ListIndex | None = None

    @classmethod
    def read(cls, paths: Iterable[PathLike], unique_record_ids: bool = False) -> "DocumentList":
        """`unique_record_ids` holds for a corpus folder of ours. Elsewhere, two files may number alike."""
        listed = cls(tuple(map(user_file, paths)), unique_record_ids)
        for index in listed.indexes:
            _describe(index)
        return listed

    @classmethod
    def of_ids(cls, ids: Iterable[str], source: str) -> "DocumentList":
        """Ours, or the records' own."""
        return cls(typed_ids=ListIndex(source, (Entry(each, id_keys(each.strip(), source)) for each in ids)))

    @property
    def indexes(self) -> list[ListIndex]:
        of_files = [_index(each, self.unique_record_ids) for each in self.files]
        return [self.typed_ids] if self.typed_ids else of_files

    @property
    def has_our_ids(self) -> bool:
        """Without any, the documents' ids need not be worked out."""
        return any(ID in index.all_kinds for index in self.indexes)

    def entries_for(self, record_ids: Texts, urls: Texts, *ids: Sequence[int]) -> list[Match | None]:
        """For each document, the most specific entry that lists it.

        `ids` are ours: one sequence for each form of the documents' text, since an id depends on the text.
        """
        entries: list[Match | None] = [None] * len(urls)
        for index in self.indexes:
            for row, matches in _matches(index, record_ids, urls, ids).items():
                entries[row] = entries[row] or next(iter(index.listing(matches)), None)
        return entries

    def judge(self, record_ids: Texts, urls: Texts, *ids: Sequence[int]) -> tuple[Mask, set[Meeting]]:
        """Which documents are listed, and what `unmatched` and `require_one_meaning` need to know."""
        listed, rivals = np.zeros(len(urls), np.bool_), []
        met = {(what, 0, 0) for what, own in ((Met.URLS, urls), (Met.RECORD_IDS, record_ids)) if any(own)}
        for place, index in enumerate(self.indexes):
            for row, matches in _matches(index, record_ids, urls, ids).items():
                listing = index.listing(matches)
                listed[row] |= bool(listing)
                met.update((what, place, entry) for what, entry in _met_by(listing, matches))
                rivals += [(row, place, each.entry) for each in matches if each.is_rival]
        return listed, met | {(Met.RIVAL, place, entry) for row, place, entry in rivals if not listed[row]}

    def require_one_meaning(self, met: set[Meeting]) -> None:
        """Stops where another reading of a list would give another copy, or where it could not apply."""
        for place, index in enumerate(self.indexes):
            own = {what: {entry for *rest, entry in met if rest == [what, place]} for what in Met}
            unclear = (own[Met.RIVAL] - own[Met.BY_ID]) | (own[Met.BY_BOTH] & own[Met.BY_ADDRESS_ALONE])
            if unclear:
                first, others = min(unclear), len(unclear) - 1
                typed = next(islice(index.typed(), first, None))
                raise InputError(
                    f"{index.name}, {typed[:200]}: {index.doubts[first]}."
                    + f" Other entries that are unclear: {others:,}." * bool(others)
                )
            if not own[Met.LISTED]:
                _require_fields(index, met)

    def unmatched(self, met: set[Meeting]) -> list[str]:
        """The entries that named no document. Those reported as passed over are not among them."""
        unmatched: list[str] = []
        for place, index in enumerate(self.indexes):
            known = {entry for what, own, entry in met if (what, own) == (Met.LISTED, place)}
            known |= {entry for entry, why in index.passed_over.items() if why != NO_ADDRESS}
            known |= {entry for entry, effect in index.effects.items() if effect is Effect.EXEMPTS}
            unmatched += (typed for entry, typed in enumerate(index.typed()) if entry not in known)
        return list(dict.fromkeys(unmatched))


@lru_cache(maxsize=256)
def _index(file: ResourceFile, unique_record_ids: bool) -> ListIndex:
    return ListIndex(file.name, file_entries(file, unique_record_ids))


def _matches(
    index: ListIndex, record_ids: Texts, urls: Texts, ids: Sequence[Sequence[int]]
) -> dict[int, list[Match]]:
    documents = zip(record_ids, urls, *ids, strict=True)
    return index.matches(document_keys(own, url, ours, index.all_kinds) for own, url, *ours in documents)


def _met_by(listing: Sequence[Match], matches: Sequence[Match]) -> Iterable[tuple[Met, int]]:
    """Of one document."""
    with_its_id = {each.entry for each in matches if each.is_rival and each.key[0] == RECORD_ID}
    is_confirmed = any(each.entry in with_its_id for each in listing)
    for entry, (kind, _), _ in listing:
        yield Met.LISTED, entry
        if kind not in BY_URL:
            yield Met.BY_ID, entry
        elif entry in with_its_id:
            yield Met.BY_BOTH, entry
        elif not is_confirmed:
            yield Met.BY_ADDRESS_ALONE, entry


def _require_fields(index: ListIndex, met: set[Meeting]) -> None:
    if index.kinds & BY_URL:
        if (Met.URLS, 0, 0) not in met:
            raise InputError(
                f"{index.name} lists addresses, and no document has a URL. Name its field with --url-field."
            )
    elif index.all_kinds == {RECORD_ID} and (Met.RECORD_IDS, 0, 0) not in met:
        raise InputError(
            f"{index.name} lists no site or page, and no record has an id. If these are ids, name their "
            "field with --id-field."
        )


_KINDS = {
    ID: "by our id",
    RECORD_ID: "by the records' own id",
    "page": "single pages",
    "prefix": "paths with all under them",
    "host": "single hosts",
    "domain": "domains with all under them",
}


def _describe(index: ListIndex) -> None:
    kinds = [words for kind, words in _KINDS.items() if kind in index.kinds]
    if kinds:
        log.info("%s lists %s.", index.name, "; ".join(kinds))
    for why, count in Counter(index.passed_over.values()).most_common():
        first = index.first_passed_over[why]
        if index.kinds & BY_URL or why != NO_ADDRESS:  # Otherwise it is a list of ids.
            log.warning("%s: passed over %s (%s), such as %a.", index.name, f"{count:,}", why, first[:60])
