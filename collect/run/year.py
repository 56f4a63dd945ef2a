"""Collects one year: batch after batch of WET files through every stage, until it has enough."""

from collections import Counter
from collections.abc import Callable, Collection, Mapping, Sequence
from functools import partial
from itertools import count

from ccaudit_collect.outputs.shards import FileResult, write_shard
from ccaudit_collect.plan.job import Job, WetFile, in_groups
from ccaudit_collect.plan.settings import FILES
from ccaudit_collect.progress.report import YearReport
from ccaudit_collect.run.waves import Result, Step, Steps
from ccaudit_collect.stages.copies import copies_within_year
from ccaudit_collect.stages.fetch import Target, fetch, fetch_from_file
from ccaudit_collect.stages.hits import DomainCap, TrackedHit, TriagedPage, progress_of
from ccaudit_collect.stages.resolve import PAGES_PER_TASK, Lookup, plan_lookups, resolve
from ccaudit_collect.stages.stored_pages import measure_pages
from ccaudit_collect.stages.survey import Survey, survey
from ccaudit_collect.study.thresholds import JACCARD_KEY, thresholds_of
from ccaudit_core.filters.study import CORPUS, FETCHED, GATED, KEPT, PAGE_FAILED, PENDING
from ccaudit_core.runtime.progress import log

FILES_PER_SHARD = 10  # About 6,000 pages and 40 MB.


class Year:
    def __init__(self, job: Job, report: YearReport) -> None:
        self._job, self._report, self._draw = job, report, report.draw
        self._surveys: dict[WetFile, Survey] = {}
        self._caps = {
            track: DomainCap(job.study.triage.domain_cap, job.study.seed) for track in self._draw.files
        }
        self._copies: dict[str, str] = {}
        self._borderline_copies: set[str] = set()

    def steps(self) -> Steps[None]:
        for number in count(1):
            batch = self._draw.batch(number, self._job.study.corpus.batch_files)
            yield from self._survey(batch, number)
            if self._job.fetch == FILES:
                yield from self._fetch_files(batch)
            yield from self._fetch_pages(batch)
            yield from self._measure(batch.get(CORPUS, ()))
            self._tally()
            is_last = not self._may_go_on(batch.get(CORPUS, ()))
            # Removing duplicates only lowers the yield, so it can wait while the year is short without it.
            if is_last or self._has_enough():
                yield from self._find_copies()
                self._tally()
            if is_last or self._has_enough():
                break
        results = [self._result(file) for file, found in self._surveys.items() if found.counts]
        tasks = [partial(write_shard, self._job, group) for group in in_groups(results, FILES_PER_SHARD)]
        self._report.shards = yield from self._step("writing the ledger", tasks)
        self._report.failures = [each.failure for each in self._surveys.values() if each.failure]

    def _step(self, label: str, tasks: Sequence[Callable[[], Result]]) -> Steps[list[Result]]:
        return (yield Step(f"{self._draw.year}: {label}", tasks)) if tasks else []

    def _survey(self, batch: Mapping[str, Sequence[WetFile]], number: int) -> Steps[None]:
        for track, files in batch.items():
            self._report.drawn.setdefault(track, {}).update(dict.fromkeys(files, number))
        new = dict.fromkeys(file for files in batch.values() for file in files if file not in self._surveys)
        active = {file for track in self._draw.active for file in self._draw.files[track]}
        tasks = [partial(survey, self._job, file, may_download=file in active) for file in new]
        for found in (yield from self._step(f"scanning {len(tasks):,} WET files", tasks)):
            self._surveys[found.file] = found
        for track, files in batch.items():
            self._caps[track].admit(hit for file in files for hit in self._surveys[file].hits)

    def _unfetched(self, batch: Mapping[str, Sequence[WetFile]]) -> dict[str, Lookup]:
        return {
            each.hit.record: Lookup(file, self._surveys[file].pages[each.hit.record])
            for track, files in batch.items()
            if track in self._draw.active
            for file in files
            for each in self._follow(file, track)
            if each.missing == PENDING and each.hit.record not in self._surveys[file].outcomes
        }

    def _fetch_files(self, batch: Mapping[str, Sequence[WetFile]]) -> Steps[None]:
        pages: dict[WetFile, list[TriagedPage]] = {}
        for file, page, _ in self._unfetched(batch).values():
            pages.setdefault(file, []).append(page)
        tasks = [partial(fetch_from_file, self._job, *each) for each in pages.items()]
        fetched = yield from self._step(f"reading {len(tasks):,} WARC files", tasks)
        for file, (outcomes, failure) in zip(pages, fetched, strict=True):
            self._surveys[file].outcomes |= outcomes
            if failure:
                log.warning("%s. Pages left to the index: %d.", failure, len(pages[file]) - len(outcomes))

    def _fetch_pages(self, batch: Mapping[str, Sequence[WetFile]]) -> Steps[None]:
        if not (lookups := self._unfetched(batch)):
            return
        planning = partial(plan_lookups, self._job, list(lookups.values()))
        [(pointers, groups, failure)] = yield from self._step("reading the index", [planning])
        tasks = [partial(resolve, self._job, group) for group in groups]
        for resolved, failed in (yield from self._step(f"resolving {sum(map(len, groups)):,} pages", tasks)):
            pointers |= resolved
            failure = failure or failed

        targets: dict[WetFile, list[Target]] = {}
        for record, (file, page, _) in lookups.items():
            if record not in pointers:
                self._surveys[file].failure = failure
            else:
                targets.setdefault(file, []).append((page, pointers[record]))
        parts = [(file, part) for file, each in targets.items() for part in in_groups(each, PAGES_PER_TASK)]
        label = f"fetching {sum(map(len, targets.values())):,} pages"
        fetched = yield from self._step(label, [partial(fetch, self._job, *part) for part in parts])
        for (file, _), (outcomes, failed) in zip(parts, fetched, strict=True):
            found = self._surveys[file]
            found.outcomes |= outcomes
            found.failure = found.failure or failed

    def _measure(self, files: Sequence[WetFile]) -> Steps[None]:
        waiting = {}
        for file in files:
            pending = {each.hit.record for each in self._follow(file, CORPUS) if each.missing == PENDING}
            if records := pending & self._surveys[file].outcomes.keys():
                waiting[file] = records
        tasks = [partial(measure_pages, self._job, *each) for each in waiting.items()]
        measured = yield from self._step(f"judging {sum(map(len, waiting.values())):,} pages", tasks)
        for file, outcomes in zip(waiting, measured, strict=True):
            self._surveys[file].outcomes = outcomes

    def _find_copies(self) -> Steps[None]:
        survivors = []
        for file, batch in self._report.drawn.get(CORPUS, {}).items():
            records = [each.hit.record for each in self._follow(file, CORPUS) if each.reached(GATED)]
            if text_hashes := {each: self._surveys[file].outcomes[each].text_hash for each in records}:
                survivors.append((file, batch, text_hashes))
        if survivors:
            likeness = next(each for each in thresholds_of(self._job.study) if each.key == JACCARD_KEY)
            limits = (likeness.value, likeness.stricter or 0, min(likeness.looser or 1, 1))
            tasks = [partial(copies_within_year, self._job, survivors, limit) for limit in limits]
            self._copies, stricter, looser = yield from self._step("finding duplicates", tasks)
            self._borderline_copies = (stricter.keys() - self._copies) | (self._copies.keys() - looser)

    def _follow(self, file: WetFile, track: str) -> list[TrackedHit]:
        found, cap, followed = self._surveys[file], self._caps[track], []
        for hit in found.hits:
            capped, outcome = hit in cap.capped, found.outcomes.get(hit.record)
            stage, missing = progress_of(hit, track, capped, outcome, hit.record in self._copies)
            followed.append(TrackedHit(hit, track, capped, stage, missing, cap.places.get(hit, 0)))
        return followed

    def _result(self, file: WetFile) -> FileResult:
        found = self._surveys[file]
        batches = {track: numbers[file] for track, numbers in self._report.drawn.items() if file in numbers}
        hits = [each for track in batches for each in self._follow(file, track)]
        fetched = sorted(
            {each.hit.record for each in hits if each.reached(FETCHED) or each.missing == PAGE_FAILED}
        )
        return FileResult(
            file,
            (found.counts or {}).get("sha256", ""),
            batches,
            hits,
            {record: found.outcomes[record].text_hash for record in fetched},
            {record: self._copies[record] for record in fetched if record in self._copies},
            sorted(self._borderline_copies.intersection(fetched)),
        )

    def _tally(self) -> None:
        groups = {term.name: term.group for term in self._job.study.terms}
        report, kept = self._report, set()
        report.pending_pages = {}
        for file, found in self._surveys.items():
            if found.counts:
                report.counts[file.path] = found.counts
                hits = self._result(file).hits
                kept |= {(each.hit.record, groups[each.hit.term]) for each in hits if each.stage == KEPT}
                if pending := {each.hit.record for each in hits if each.missing == PENDING}:
                    report.pending_pages[file.path] = len(pending)
        report.documents = Counter(group for _, group in kept)
        report.page_seconds = [
            each.seconds for found in self._surveys.values() for each in found.outcomes.values()
        ]

    def _has_enough(self) -> bool:
        study = self._job.study
        return all(
            self._report.documents[group] >= study.corpus.target_documents for group in study.target_groups
        )

    def _may_go_on(self, batch: Collection[WetFile]) -> bool:
        """One broken file must not halt a year, but a mostly pending batch says nothing of its yield."""
        report = self._report
        complete = sum(file.path in report.counts and file.path not in report.pending_pages for file in batch)
        has_more = len(report.drawn.get(CORPUS, ())) < len(self._draw.files.get(CORPUS, ()))
        return has_more and 2 * complete >= len(batch)
