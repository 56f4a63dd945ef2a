"""Whether the pages of each year's crawl were published within the study's years, and who says so."""

from collections.abc import Iterator

from ccaudit_audit import engine
from ccaudit_audit.engine import CONTEXT, NOTE, Finding, Population, Search, picked
from ccaudit_audit.measures.study.collected import VALIDATED, collection_of, query_side_table, validated_pages
from ccaudit_audit.stats.too_little import MIN_TO_RANK

_DATED = ("before_window", "in_window", "after_window")
STATUSES = (*_DATED, "guessed", "missing_or_unparseable")
_COLUMNS = ["track", "year", "record", "group", "stage"]
_COLUMNS += ["published", "published_source", "publication_status"]
_STATED = "published_source = 'stated'"
_TALLIES = {
    # Folders of the first release give a guessed date a status too.
    **{status: f"{_STATED} AND publication_status = '{status}'" for status in _DATED},
    "missing_or_unparseable": "published IS NULL",
    "stated": _STATED,
    "guessed": "published_source = 'guessed'",
    "published_in_earlier_year": f"{_STATED} AND left(published, 4)::INT < year",
}
_PAGES = f"""
    SELECT track, year, CASE WHEN grouping("group") = 0 THEN "group" END AS term_group,
        count(DISTINCT record) AS pages,
        {", ".join(f"count(DISTINCT record) FILTER ({test}) AS {name}" for name, test in _TALLIES.items())}
    FROM hits WHERE {VALIDATED} GROUP BY GROUPING SETS ((track, year), (track, year, "group"))
    ORDER BY track DESC, year, term_group NULLS FIRST"""


@engine.register("publication_years", view="metadata", place=32)
class PublicationYears(engine.Measure):
    needs_study = True

    def finish(self, merged: engine.Merged, subject: engine.Subject) -> engine.Findings:
        study, group = collection_of(subject)["study"], subject.settings.group
        table = query_side_table(subject, "hits", _COLUMNS, _PAGES)
        if group and not table.empty:
            table = table[table["term_group"] == group].reset_index(drop=True)
        if table.empty:
            raise engine.NotMeasured(
                "No fetched page has a term in its main text.", "ccaudit collect --corpus CORPUS"
            )
        # The time axis matters most to the trend, so that track leads where it was run.
        track = table["track"].iloc[0]
        table["headline"] = (table["track"] == track) & (table["term_group"].isna() | bool(group))
        headline = table[table["headline"]]
        yearly = headline[list(STATUSES)].div(headline["pages"], axis=0)
        totals = {name: int(headline[name].sum()) for name in ("pages", *_TALLIES)}
        years = [int(year) for year in study["crawls"]]
        window = study.get("publication_window") or {"first_year": min(years), "last_year": max(years)}
        shares = {f"{name}_share": totals[name] / totals["pages"] for name in _TALLIES}
        earlier, stated = totals["published_in_earlier_year"], totals["stated"]
        facts = {"track": track, "too_few": stated < MIN_TO_RANK, **window, **totals, **shares}
        facts |= {
            "earlier_year_share_of_stated": earlier / stated if stated else None,
            "last_crawl_year": int(table["year"].max()),
            "yearly_shares": headline[["year", "pages"]].join(yearly).to_dict("records"),
        }
        return engine.Findings({"publication_status": table}, facts)

    @staticmethod
    def conclude(facts: engine.Facts, results: engine.Results) -> Iterator[Finding]:
        pages = Population(facts["pages"], "page")
        if facts["too_few"]:
            yield Finding("too_few", NOTE, Population(facts["stated"], "dated page"))
            return
        numbers = picked(facts, "stated", "track", "earlier_year_share_of_stated")
        # The ledger does not say which group's term was found in the main text.
        search = validated_pages(facts["track"], "published_source = stated")
        yield Finding("stated_dates", CONTEXT, pages, numbers, None if results.run["group"] else search)

    @staticmethod
    def searches(table: str, row: engine.Row) -> dict[str, Search]:
        if isinstance(row.get("term_group"), str):
            return {}
        pages = row["track"], f"year = {row['year']}"
        return {
            "pages": validated_pages(*pages),
            "guessed": validated_pages(*pages, "published_source = guessed"),
        }
