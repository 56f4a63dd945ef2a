"""Which crawls a collection drew on, and how its yield compares with the study's targets."""

from collections.abc import Iterator

import pandas as pd

from ccaudit_audit import engine
from ccaudit_audit.engine import ANSWER, DETAIL, Finding, Population, Search, Weight, picked
from ccaudit_audit.measures.study.collected import collection_of
from ccaudit_core.ledger.schema import STUDY_VARIANT

CRAWL_COLUMNS = ["year", "crawl", "from", "to", "listed_files", "trend_files", "corpus_files"]
TERM_COLUMNS = ["name", "role", "group", "pattern", "near", "within_chars"]
YIELD_COLUMNS = ["year", "group", "documents", "target", "short_below", "status", "batches", "wet_files"]


@engine.register("collection", view="metadata", place=2)
class CrawlsAndYield(engine.Measure):
    needs_study = True

    def finish(self, merged: engine.Merged, subject: engine.Subject) -> engine.Findings:
        collection = collection_of(subject)
        study = collection["study"]
        crawls = pd.DataFrame(collection["crawls"], columns=CRAWL_COLUMNS)
        for end in ("from", "to"):
            crawls[end] = [moment[:10] if isinstance(moment, str) else None for moment in crawls[end]]
        yields = pd.DataFrame(collection["yield"], columns=YIELD_COLUMNS)
        if subject.settings.group:
            yields = yields[yields["group"] == subject.settings.group].reset_index(drop=True)
        terms = pd.DataFrame(study["terms"], columns=TERM_COLUMNS)
        terms["within_chars"] = terms["within_chars"].astype("Int64").where(terms["near"].notna())
        facts = {
            "crawls": len(crawls),
            "planned_crawls": len(study["crawls"]),
            "first_year": int(crawls["year"].min()),
            "last_year": int(crawls["year"].max()),
            "trend_files": int(crawls["trend_files"].sum()),
            "corpus_files": int(crawls["corpus_files"].sum()),
            "target_documents": study["corpus"]["target_documents"],
            "short_below": study["corpus"]["short_below"],
            "targets": len(yields),
            "targets_met": int((yields["status"] == "met").sum()),
            "targets_short": int((yields["status"] == "short").sum()),
            "short_share": float((yields["status"] == "short").mean()) if len(yields) else None,
            "outcomes": yields.assign(outcome=yields["status"].str.replace("_", " ")).to_dict("records"),
            "has_crawl_dates": bool(crawls["from"].notna().any()),
            "pending_files": collection["pending"]["files"],
            "pending_pages": collection["pending"]["pages"],
        }
        return engine.Findings({"crawl_map": crawls, "yields": yields, "study_terms": terms}, facts)

    @staticmethod
    def conclude(facts: engine.Facts, results: engine.Results) -> Iterator[Finding]:
        crawls, cases = Population(facts["planned_crawls"], "crawl"), Population(facts["targets"], "case")
        if facts["pending_files"] or facts["pending_pages"]:
            yield Finding("unfinished", ANSWER, crawls, picked(facts, "pending_files", "pending_pages"))
        if facts["targets_short"]:
            weight = Weight("shortfall", facts["short_share"])
            yield Finding("short", weight, cases, picked(facts, "targets_short", "short_below"))
        yield Finding("crawls_read", DETAIL, crawls, picked(facts, "crawls", "trend_files", "corpus_files"))

    @staticmethod
    def searches(table: str, row: engine.Row) -> dict[str, Search]:
        if table != "yields":
            return {}
        return {"documents": Search.of(variant=STUDY_VARIANT, group=row["group"], year=row["year"])}
