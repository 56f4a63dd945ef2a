"""The sites, public suffixes and languages that lose most to each rule."""

from collections.abc import Callable, Iterator, Mapping, Sequence

import pandas as pd
import pyarrow as pa

from ccaudit_audit import engine
from ccaudit_audit.engine import DETAIL, NOTE, Finding, Population, Search
from ccaudit_audit.fields.origin import Suffix
from ccaudit_audit.measures.excluded import rule_counts, unevenness
from ccaudit_audit.measures.excluded.rule_counts import ALL, IN_ENGLISH, Record
from ccaudit_audit.stats.too_little import MIN_TO_RANK, no_urls
from ccaudit_core.filters.filter import REASON, STAGE, WHOLE
from ccaudit_core.text.documents import Documents
from ccaudit_core.text.english import ENGLISH, is_english, languages_of

# Past this many sites, a row for each would be most of the memory that a datasheet takes.
MAX_SITES_LISTED = 1_000_000
MAX_ROWS_OF_OTHER_RULES = 1000
UNDETERMINED = "undetermined"
# A page leaves a filter once, so one row for its place of leaving tells of every stage that judged it.
_FATES = engine.Sum("filter", "name", "place", "cause")
_TOTALS = ["names", "losing"]


@engine.register("losses", view="excluded", place=60)
class Losses(engine.Measure):
    stores_findings = True
    partials = {"rules": rule_counts.RULE_COUNTS, "by_site": _FATES, "by_tld": _FATES}

    def observe(self, batch: engine.Batch) -> engine.Tables:
        return {
            "rules": rule_counts.count_rules(batch),
            "by_site": _fates(batch, lambda pages: pages.sites),
            "by_tld": _fates(batch, Suffix().derive),
        }

    def finish(self, merged: engine.Merged, subject: engine.Subject) -> engine.Findings:
        if merged.query("SELECT * FROM by_tld LIMIT 1").empty:
            raise no_urls()
        merged.keep("by_site")
        rules = _described(rule_counts.public_rules(merged, subject.filters))
        leading = rule_counts.main_rule(rules, subject.filters)
        sites, tlds, summaries = [], [], {}
        for rule in rules:
            limit = MAX_SITES_LISTED if rule is leading or rule["level"] == WHOLE else MAX_ROWS_OF_OTHER_RULES
            own = _ranked(merged, "site", rule, subject, limit)
            sites.append(own.drop(columns=_TOTALS))
            tlds.append(_ranked(merged, "tld", rule, subject, limit).drop(columns=_TOTALS))
            top: Record = next(iter(own.head(1).to_dict("records")), {})
            summaries[rule["code"]] = rule_counts.as_fact(rule) | {
                "excluded": int(tlds[-1]["excluded"].sum()),
                "sites": top.get("names"),
                "losing_sites": top.get("losing", 0),
                "sites_listed": len(own),
                "too_few": bool(tlds[-1]["excluded"].sum() < MIN_TO_RANK),
                **{f"top_{name}": top.get(name) for name in ("site", "documents", "excluded", "share")},
            }
        tables = {
            "site_losses": pd.concat(sites, ignore_index=True),
            "tld_losses": pd.concat(tlds, ignore_index=True),
        }
        return engine.Findings(tables, {"leading": summaries[leading["code"]], "rules": summaries})

    @staticmethod
    def conclude(facts: engine.Facts, results: engine.Results) -> Iterator[Finding]:
        rule = facts["leading"]
        if rule["too_few"]:
            yield rule_counts.too_few_removed(rule, Population(rule["excluded"]), " with a URL")
        else:
            yield Finding("losing_sites", DETAIL, Population(rule["sites"], "site"), {"rule": rule})
        if without_url := rule["removed"] - rule["excluded"]:
            yield Finding("without_url", NOTE, Population(without_url, "removed document"))
        if rule["sites_listed"] < rule["losing_sites"]:
            losing = Population(rule["losing_sites"], "site")
            yield Finding("sites_cut", NOTE, losing, {"listed": rule["sites_listed"]})

    @staticmethod
    def searches(table: str, row: engine.Row) -> Mapping[str, Search]:
        if "top_site" in row:  # A rule's summary.
            top = Search.of(reason=row["code"], site=row["top_site"])
            every = {"excluded": Search.of(reason=row["code"])} if row["excluded"] == row["removed"] else {}
            return every | {"top_excluded": top}
        place = {"site": row["site"]} if "site" in row else {"suffix": row["tld"]}
        return rule_counts.rule_searches(row, **place)


@engine.register("language_losses", view="excluded", place=55)
class LanguageLosses(engine.Measure):
    partials = {"rules": rule_counts.RULE_COUNTS, "by_language": _FATES}

    def observe(self, batch: engine.Batch) -> engine.Tables:
        fates = _fates(batch, lambda pages: [code or UNDETERMINED for code in languages_of(pages)])
        return {"rules": rule_counts.count_rules(batch, english=is_english), "by_language": fates}

    def finish(self, merged: engine.Merged, subject: engine.Subject) -> engine.Findings:
        rules = _described(unevenness.rules_with_language(merged, subject))
        is_all_english = rules[0]["judged"] == rules[0]["english_judged"]
        if is_all_english and not any(rule["on_language"] and rule["removed"] for rule in rules):
            raise engine.NotApplicable
        tables, stages = [], []
        for rule in rules:
            own = _ranked(merged, "language", rule, subject, MAX_ROWS_OF_OTHER_RULES).drop(columns=_TOTALS)
            tables.append(own)
            if rule["level"] == STAGE:
                others = own[own["language"] != ENGLISH].head(3)
                counts = {
                    f"other_{name}": rule[name] - rule[f"english_{name}"] for name in ("judged", "removed")
                }
                commonest = ", ".join(f"{row.language} ({row.excluded:,})" for row in others.itertuples())
                stages.append(rule_counts.as_fact(rule) | counts | {"commonest": commonest})
        return engine.Findings({"language_losses": pd.concat(tables, ignore_index=True)}, {"stages": stages})

    @staticmethod
    def conclude(facts: engine.Facts, results: engine.Results) -> Iterator[Finding]:
        for rule in (rule for rule in facts["stages"] if rule["on_language"] and rule["removed"]):
            search = Search.of(reason=rule["code"], where=IN_ENGLISH if rule["english_removed"] else [])
            yield Finding("language_stage", DETAIL, Population(rule["removed"]), {"rule": rule}, search)

    @staticmethod
    def searches(table: str, row: engine.Row) -> Mapping[str, Search]:
        return rule_counts.rule_searches(row, "english_removed", "english_judged", where=IN_ENGLISH)


def _described(rules: Sequence[Record]) -> list[Record]:
    own = (rule for rule in rules if not rule["for_comparison"])
    return [rule for rule in own if rule["level"] != REASON or rule["removed"]]


def _fates(batch: engine.Batch, names_of: Callable[[Documents], Sequence[str | None]]) -> pa.Table:
    """Rows for `_FATES`. `place` is the stage that removed a page, or the number of stages if none did."""
    tables = []
    for each in rule_counts.audited(batch.verdicts.filters):
        whole = batch.verdicts.of_filter(each.name)
        names = pa.array(names_of(whole.documents), pa.string())
        parts = [(len(each.stages), ALL, whole.judged & ~whole.removed)]
        for place, stage in enumerate(batch.verdicts[stage.name] for stage in each.stages):
            parts += [(place, cause, pages) for cause, pages in rule_counts.by_cause(stage).items()]
        for place, cause, pages in parts:
            own = names.filter(pages).drop_null()
            tables.append(engine.table_of(filter=each.name, place=place, cause=cause, name=own, documents=1))
    return pa.concat_tables(tables)


def _ranked(
    merged: engine.Merged, unit: str, rule: Record, subject: engine.Subject, limit: int
) -> pd.DataFrame:
    """`share` is of all that the rule removed. `names` counts the units judged, `losing` those that lose."""
    stages = [stage.name for each in subject.filters if each.name == rule["filter"] for stage in each.stages]
    first, last = (0, len(stages) - 1) if rule["level"] == WHOLE else (stages.index(rule["stage"]),) * 2
    ranked = merged.query(
        f"""WITH counts AS (
            SELECT name, sum(documents) FILTER (cause = '')::BIGINT AS judged,
                   coalesce(sum(documents) FILTER (cause = ? AND place <= {last}), 0)::BIGINT AS excluded
            FROM by_{unit} WHERE filter = ? AND place >= {first} GROUP BY name
        ), totals AS (
            SELECT count(*) AS names, count(*) FILTER (excluded > 0) AS losing, sum(excluded) AS lost
            FROM counts
        )
        SELECT name AS {unit}, judged AS documents, excluded, excluded / judged AS removal_rate,
               excluded / lost AS share, names, losing
        FROM counts, totals WHERE excluded > 0 ORDER BY excluded DESC, judged, name LIMIT {limit}""",
        rule["cause"],
        rule["filter"],
    )
    return rule_counts.with_names(rule, ranked)
