"""What a folder holds already, and how a run adds to it without losing any of it."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from ccaudit_collect.plan.draw import Draw
from ccaudit_collect.plan.job import METHOD, Job, Row
from ccaudit_collect.plan.settings import CollectSettings, file_limits
from ccaudit_collect.study.model import Study
from ccaudit_core.errors import InputError
from ccaudit_core.filters.study import CORPUS, TRACKS
from ccaudit_core.ledger import Ledger
from ccaudit_core.runtime.progress import log

Limits = Mapping[str, int]


@dataclass(frozen=True)
class Holdings:
    collection: Row
    """As in the last manifest. Empty where no collection has finished in the folder."""
    files_read: frozenset[str] = frozenset()
    method: int = METHOD

    @classmethod
    def of(cls, previous: Ledger | None) -> "Holdings":
        if not (previous and "collection" in previous.manifest):
            return cls({})
        manifest = previous.manifest
        read = frozenset(each["name"] for each in manifest["inputs"])
        return cls(manifest["collection"], read, manifest["settings"].get("method", 1))

    def needs_overwrite(self, study: Study) -> str | None:
        """Why the study cannot simply be added to the folder, beyond a change in its rules."""
        if self.method < METHOD:
            return (
                "was collected by an earlier ccaudit, which judged and dated pages otherwise. Bringing it up "
                "to date fetches its pages again, but reads no WET file twice"
            )
        for held in self.collection.get("crawls", ()):
            if held["year"] not in study.crawls or study.crawls[held["year"]].id != held["crawl"]:
                return f"holds {held['crawl']}, which would be dropped since the study no longer lists it"
        for row in self.collection.get("yield", ()):
            if row["batches"] > 1 and study.corpus.target_documents < row["target"]:
                return f"could lose documents of {row['year']}, since corpus.target_documents is lower now"
        return None

    def years(self, settings: CollectSettings) -> Iterator[tuple[int, Limits, Sequence[str]]]:
        """Each year with its limits, and the tracks that may ask the source.

        A corpus has one set of rules, so with --overwrite those of the run apply to all that it holds.
        """
        wanted = settings.wanted()
        crawls = {each["year"]: each for each in self.collection.get("crawls", ())}
        for year in settings.study.crawls:
            held, named = self.collection.get("wet_file_limits", {}).get(str(year), {}), wanted.get(year, {})
            limits = held | named
            for track in held.keys() & named.keys():
                is_fewer = named[track] < crawls[year][f"{track}_files"]
                if is_fewer and not self._may_shrink(track, named[track], settings):
                    limits[track] = held[track]
                    log.info(
                        "The %s track of %d keeps its limit of %d WET files. To lower it, give --wet-files "
                        "and --overwrite.",
                        *(track, year, held[track]),
                    )
            if in_order := {track: limits[track] for track in TRACKS if track in limits}:
                yield year, in_order, list(in_order if settings.overwrite else named)

    def _may_shrink(self, track: str, limit: int, settings: CollectSettings) -> bool:
        study = self.collection["study"]
        before = study["corpus"]["max_wet_files"] if track == CORPUS else study["trend"]["wet_files"]
        is_asked_for = settings.wet_files or limit != file_limits(settings.study)[track] or limit < before
        return settings.overwrite and bool(is_asked_for)

    def years_at_target(self, study: Study) -> set[int]:
        rows = self.collection.get("yield", ())
        short = {row["year"] for row in rows if row["documents"] < study.corpus.target_documents}
        return {row["year"] for row in rows} - short

    def require_working_files(self, job: Job, draws: Sequence[Draw]) -> None:
        """The ledger is written from them, so without them it would lose the years not named."""
        for draw in draws:
            kept = (file for track, files in draw.files.items() if track not in draw.active for file in files)
            if any(file.path in self.files_read and not job.is_scanned(file) for file in kept):
                raise InputError(
                    f"{job.folder} also holds {draw.year}, whose working files are gone or are of another "
                    "source. To collect it again, name that year and its tracks too, or add --overwrite."
                )

    def would_lose(self, pending: Sequence[Row], is_replaced: bool) -> bool:
        """Whether a corpus with this work pending has gaps where the one in the folder has none."""
        items = self.collection.get("pending", {}).get("items", ())
        before = {(item["kind"], item["file"]): item["count"] for item in items}
        return any(
            item["count"] > before.get((item["kind"], item["file"]), 0)
            for item in pending
            if is_replaced or item["file"] in self.files_read
        )
