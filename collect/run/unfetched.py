"""Counts the pages that a run will fetch for the WET files that are scanned already."""

from ccaudit_collect.plan.draw import Draw
from ccaudit_collect.plan.estimate import Cost
from ccaudit_collect.plan.job import Job, in_groups
from ccaudit_collect.stages.hits import DomainCap, is_wanted
from ccaudit_collect.stages.resolve import known_pointers
from ccaudit_collect.stages.survey import survey
from ccaudit_core.filters.study import CORPUS


def unfetched_pages(job: Job, draw: Draw, may_write: bool) -> Cost:
    """Triages the files under the present rules, as the run itself will. It asks the source nothing."""
    records: set[str] = set()
    for track in draw.active:
        files, cap = draw.files[track], DomainCap(job.study.triage.domain_cap, job.study.seed)
        for batch in in_groups(files, job.study.corpus.batch_files if track == CORPUS else 1):
            surveys = [survey(job, file, may_download=False, may_write=may_write) for file in batch]
            cap.admit(hit for found in surveys for hit in found.hits)
            records |= {
                hit.record
                for found in surveys
                for hit in found.hits
                if is_wanted(hit, track, hit in cap.capped) and hit.record not in found.outcomes
            }
    if not records:
        return Cost()
    looked_up = known_pointers(job, files[0], records)
    return Cost(located_pages=sum(map(bool, looked_up.values())), other_pages=len(records) - len(looked_up))
