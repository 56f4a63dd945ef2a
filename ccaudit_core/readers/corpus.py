"""Opens any corpus that we did not build, in place."""

import os
from dataclasses import replace
from typing import Any

from upath import UPath

from ccaudit_core.readers.contents import open_listing
from ccaudit_core.readers.data_sets import open_rows, stream_from_hub
from ccaudit_core.readers.discovery import list_files, list_hub_path, listing_of
from ccaudit_core.readers.formats import Format, format_by_name
from ccaudit_core.readers.hub import HubAddress, HubRepository
from ccaudit_core.readers.remote import reaching
from ccaudit_core.readers.selection import conditions_of, conditions_on, sliced
from ccaudit_core.readers.shards import NAMED_ROLES, Corpus, ReadOptions
from ccaudit_core.readers.streams import is_utf8

_READ_AS_BY_DATASETS = (Format.JSON, Format.JSON_LINES, Format.PARQUET, Format.ARROW, Format.TABLE)


def open_corpus(
    source: Any, options: ReadOptions, workers: int, offline: bool = False, kept: Corpus | None = None
) -> Corpus:
    """`source` is a file, folder, glob or address, or a `Dataset`, `IterableDataset` or DataFrame.

    With `kept`, this is text that was removed from that corpus. It may lack a field that a later stage adds.
    """
    is_utf8(options.encoding)  # Refuses an unknown name.
    conditions_of(options.where)
    if address := HubAddress.of(source):
        corpus = _open_on_hub(HubRepository.open(address, offline), options, workers)
    elif isinstance(source, str | os.PathLike | UPath):
        with reaching(source, offline):
            listing = list_files(source, offline)
        corpus = open_listing(listing, str(source), options, workers)
    else:
        corpus = open_rows(source, options, workers, offline)
    corpus = replace(corpus, derived=options.derived)
    for role, name in {} if kept else options.named_fields.items():
        corpus.require_field(name, NAMED_ROLES[role][1])
    return sliced(corpus, conditions_on(kept or corpus, options.where), is_counted=not kept)


def _open_on_hub(repository: HubRepository, options: ReadOptions, workers: int) -> Corpus:
    address = repository.address
    if address.path:
        return open_listing(list_hub_path(repository), address.typed, options, workers)
    config = repository.chosen_config()
    if found := repository.split_files(config):
        split, files = found
        location = f"hf://{address.repository} {config['config_name']} {split}"
        listing = listing_of(address.title(split), location, files, address.typed)
        # To `datasets`, each line of a text file is a row, and an archive holds data files.
        ours = [file for file in listing.files if format_by_name(file.name) in _READ_AS_BY_DATASETS]
        if 2 * sum(file.size for file in ours) >= sum(file.size for file in listing.files):
            listing.ignored += sorted({file.name for file in listing.files} - {file.name for file in ours})
            return open_listing(replace(listing, files=ours), address.typed, options, workers)
    return stream_from_hub(repository, config["config_name"], options, workers)
