"""Files and folders that are no part of a corpus, as their names tell."""

import re

# The parts that Dask writes, as it did for NeMo Curator. They are finished, unlike other `.part` files.
DASK_PART = re.compile(r"(.*/)?\d+\.part")
FOLDER_FIELD = re.compile(r"([^=/]+)=([^/]*)")
"""A folder that holds the records with one value of a field, as `lang=en`."""

_BOOKKEEPING = re.compile(
    r"\..*|~\$.*|__.*__|__MACOSX|_SUCCESS|_(common_)?metadata|thumbs\.db|desktop\.ini|.*\.(lock|crc)"
    r"|(read[ _-]?me|licen[cs]e|copying|notice|citation|changelog|(check|md5|sha\d*)sums?)"
    r"(\.\w+)?\.(md|txt|rst|cff)"
    r"|readme([._-].*\.(md|txt|rst))?|licen[cs]e|copying|notice"
    r"|(dataset_infos?|dataset_dict|state|croissant)\.json"
    r"|_delta_log|_spark_metadata|_(started|committed)_.*|cache-[0-9a-f]{16}.*\.arrow"
    # Common Crawl's indexes, and its records of what is not a page.
    r"|.*\.(wat|cdx|cdxj|paths)(\.gz)?|crawldiagnostics|robotstxt",
    re.IGNORECASE,
)
_PROBABLY_LEFT_OVER = re.compile(
    r"~.*|readme.*|notes(\.\w+)?\.(md|txt|rst)"
    # Unfinished or superseded files, of downloaders, editors, Spark, Beam and `datasets`.
    r"|.*\.(part|partial|crdownload|download|incomplete\w*|inprogress|aria2|_COPYING_)"
    r"|.*\.(tmp|temp|bak|orig|old)|.*~|_temporary|_tmp.*|beam-temp-.*|.*\.tmp[-_]\w+",
    re.IGNORECASE,
)
_NO_DOCUMENTS = re.compile(
    r".*\.(py|sh|ipynb|ya?ml|toml|cfg|ini|bib|log|md5|sha\d+|png|jpe?g|gif|svg|webp)"
    r"|(meta(data)?|stats|statistics|manifest|config|info)\.json",
    re.IGNORECASE,
)


def is_side_file(name: str) -> bool:
    is_side = _BOOKKEEPING.fullmatch(name) or _PROBABLY_LEFT_OVER.fullmatch(name)
    return bool(is_side) and not DASK_PART.fullmatch(name)


def is_side_folder(name: str) -> bool:
    """`site=example.download` is no unfinished download."""
    return is_side_file(name) and not (FOLDER_FIELD.fullmatch(name) and not name.startswith("."))


def may_hold_documents(unread: str) -> bool:
    """Of a file or folder that is not read. Only a name that every tool uses alike rules it out."""
    name = unread.rstrip("/").rpartition("/")[2]
    return not (_BOOKKEEPING.fullmatch(name) or _NO_DOCUMENTS.fullmatch(name))
