"""Which WET files each track of a year may read, and in what order."""

import gzip
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass

from upath import UPath

from ccaudit_collect.crawl.failures import NoSuchFile, ReadFailed
from ccaudit_collect.crawl.listing import parse_listing, shuffled, wet_listing
from ccaudit_collect.crawl.source import Source
from ccaudit_collect.plan.job import STATE, Job, WetFile
from ccaudit_core.errors import InputError, Unavailable
from ccaudit_core.files.storage import key_of, write_bytes
from ccaudit_core.filters.study import CORPUS
from ccaudit_core.ledger.files import finished, sign


@dataclass(frozen=True)
class Draw:
    year: int
    crawl: str
    listed_files: int
    limits: Mapping[str, int]
    files: Mapping[str, Sequence[WetFile]]
    """By track, up to its limit. The corpus track may stop sooner."""
    active: Collection[str]
    """The tracks that may ask the source. The others are an earlier run's, and stay as it left them."""

    def batch(self, number: int, batch_files: int) -> dict[str, Sequence[WetFile]]:
        """Counting from 1. The whole trend track is in the first."""
        start = (number - 1) * batch_files
        return {
            track: files[start : start + batch_files] if track == CORPUS else files
            for track, files in self.files.items()
            if track == CORPUS or number == 1
        }


def _read_listing(source: Source, crawl: str, folder: UPath, may_write: bool) -> list[str]:
    """A listing from an address is kept in the corpus folder and asked for only once."""
    name, kept = wet_listing(crawl), f"{STATE}/listings/{crawl}-{key_of(source.name)}.gz"
    if finished(folder, kept):
        return parse_listing([(folder / kept).read_bytes()], name)
    try:
        with source.open(name if may_write else None) as reader:
            paths = reader.whole(name, lambda chunks: parse_listing(chunks, name))
    except NoSuchFile:
        raise InputError(
            f"{source.name} has no {name}. Check --source and the study's crawls, "
            "or name with --years only the years that the source holds."
        ) from None
    except ReadFailed as failure:
        raise Unavailable(
            f"{source.name} cannot be read ({failure})", "Check the connection and --source, then run again."
        ) from None
    if may_write and not source.is_folder:
        write_bytes(folder / kept, gzip.compress("\n".join(paths).encode(), 1))
        sign(folder, kept, len(paths))
    return paths


def draw_year(
    job: Job, year: int, limits: Mapping[str, int], active: Collection[str], may_write: bool
) -> Draw:
    crawl = job.study.crawls[year].id
    listing = _read_listing(job.source, crawl, job.folder, may_write)
    listing_key = key_of(job.source.is_common_crawl, listing)
    files = {}
    for track, limit in limits.items():
        paths = shuffled(listing, job.study.seed, track)[:limit]
        files[track] = [WetFile(year, crawl, path, job.source.stamp(path) or listing_key) for path in paths]
    return Draw(year, crawl, len(listing), limits, files, active)
