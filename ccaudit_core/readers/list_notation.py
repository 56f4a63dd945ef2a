"""What one line or cell of a list means: an id, an address, a line of a hosts file or an Adblock rule."""

import re
from collections.abc import Collection, Iterator
from enum import IntEnum
from typing import NamedTuple

from ccaudit_core.errors import InputError
from ccaudit_core.net.network import as_ip_address
from ccaudit_core.readers.list_keys import DOMAIN, ID, RECORD_ID, Address, Key
from ccaudit_core.text.urls import NO_SUFFIX, suffix_of

OUR_ID = re.compile(r"[0-9a-fA-F]{16}")
NO_ADDRESS = "no site or page"
PAGE_OR_MORE = (
    "this could mean one page or all under it, and the corpus has such pages. For all, end it in /*. "
    "For the one page, head the list page_url"
)
_WILDCARD = "a * can stand only for a whole first or last part, as in *.example.org or example.org/news/*"
_COMMA = "a comma follows the URL of a page in the corpus. Give the table a header, with a column named url"
_AUTHORITY_ALONE = re.compile(r"(?:[A-Za-z][\w+.-]*://[^/?#\s,;]+|[^/?#\s,;:]+(?::\d+(?=/))?)(?:[/?#]|$)")
_SECOND_URL = re.compile(r"[\s,;]https?://")
_COSMETIC = re.compile(r"[^/|@\"!\s]*(?:#@?[?$%]{0,2}#(?:[^\s#]|#[\w\\-])|\$@?\$\w)")
_OPTIONS = re.compile(r"\$(~?[\w-]+(?:=.*|(?:,.*)?))$")
_RULE = re.compile(r"\|\|(?P<address>[^*^|?]*[^*^|?.])(?:\^\|?|(?<=/)\*|)")
# With any other option, as third-party, script or domain=, a rule does not block a page opened by itself.
_FOR_WHOLE_PAGES = {"document", "doc", "all"}
_NARROWS_NOTHING = {"important", "~third-party", "first-party", "1p", "~3p", "match-case", "reason"}
_CONDITIONS = {"third-party", "3p", "domain", "from", "to", "ipaddress", "badfilter"}
_ALL_BUT_SOME_SITES = re.compile(r"domain=~[^|]+(?:\|~[^|]+)*")
_THIS_MACHINE = ("localhost.localdomain", "0.0.0.0")


class Effect(IntEnum):
    """Where several entries of one file name a document, the highest holds."""

    LISTS = 0
    EXEMPTS = 1
    INSISTS = 2


class Entry(NamedTuple):
    typed: str
    keys: tuple[Key, ...]
    """A document that has any of these is meant."""
    rivals: tuple[Key, ...] = ()
    """What it would name if it were read another way."""
    doubt: str = ""
    """With `rivals`: the two readings, and how to settle them."""
    passed_over: str = ""
    """Why it names no site or page. It may still be a record's id."""
    effect: Effect = Effect.LISTS

    def or_else(self, rivals: tuple[Key, ...], doubt: str) -> "Entry":
        """With a further reading, if that names anything."""
        doubts = "; or ".join(filter(None, (doubt, self.doubt)))
        return self._replace(rivals=self.rivals + rivals, doubt=doubts) if rivals else self


def id_keys(typed: str, source: str) -> tuple[Key, ...]:
    """Ours, or a record's own."""
    if re.fullmatch(r"\d([.,]\d+)?E\+\d+", typed):
        raise InputError(
            f"{source}: {typed} is no id: a spreadsheet has taken one for a number. Use the file as it was "
            "written, or import its ids as text."
        )
    if OUR_ID.fullmatch(typed):
        return (ID, typed.lower()), (RECORD_ID, typed)
    if re.fullmatch(r"\d+\.0", typed):  # pandas writes whole numbers so where one is missing.
        return (RECORD_ID, typed), (RECORD_ID, typed.removesuffix(".0"))
    return ((RECORD_ID, typed),)


def is_comment(line: str) -> bool:
    is_remark = line.startswith(("!", "[Adblock", "```")) or re.fullmatch("sep=.?", line)
    return bool(is_remark or (line.startswith("#") and not _COSMETIC.match(line)))


def without_comment(line: str) -> str:
    return re.sub(r"\s#(?!#\S).*", "", line)


def address_in(text: str) -> Address | None:
    """None unless the text is one address and no more. `doc:12` and `adult` are none, and `.gov` is one."""
    bare = re.sub(r"^(\*:)?//", "https://", text.strip("<>'"))  # Any scheme, as browser extensions write it.
    bare = re.sub(r"(^|://)\*?\.", r"\1", bare, count=1)
    is_bare_ending = text.startswith((".", "*.")) and re.fullmatch(r"[\w.-]+", bare)
    if is_bare_ending and suffix_of(bare.lower()) == bare.lower():
        return Address(bare.lower())
    address = Address.of(bare) if _AUTHORITY_ALONE.match(bare) and not _SECOND_URL.search(bare) else None
    return address if address and re.search("[.:]", address.site) else None


def holds_address(text: str) -> bool:
    """Among other words. Without a scheme it needs a known ending, since `part.jsonl` is a file."""
    addresses = filter(None, map(address_in, re.split(r"[\s,;|\"()]+", text)))
    return any(each.has_scheme or suffix_of(each.site) != NO_SUFFIX for each in addresses)


def address_entry(typed: str, address: Address, among_pages: bool) -> Entry:
    """`among_pages` says that the list names single pages, so that `https://site.org/news/` may be one."""
    if address.query or address.has_fragment:
        return Entry(typed, (address.page,))
    if address.path.endswith("/*") and address.path.count("*") == 1:
        return Entry(typed, (address._replace(path=address.path[:-1]).all_under,))
    if "*" in address.path:
        folder = address._replace(path=address.path.partition("*")[0].rpartition("/")[0])
        return Entry(typed, (address.page,), (folder.all_under,), _WILDCARD, "a wildcard")
    is_open_ended = not address.path or address.path.endswith("/")
    if address.has_scheme and not is_open_ended:
        return Entry(typed, (address.page,))
    if among_pages and (address.has_scheme or not is_open_ended):
        return Entry(typed, (address.page,), (address.all_under,), PAGE_OR_MORE)
    return Entry(typed, (address.all_under,))


def line_entries(line: str, place: str, among_pages: bool, cancelled: Collection[str]) -> Iterator[Entry]:
    """Of a line under no heading. `cancelled` are the Adblock rules that a `badfilter` turns off."""
    if _COSMETIC.match(line):
        yield _passed_over(line, "hiding a part of a page")
        return
    line = without_comment(line)
    first, *names = line.split()
    if names and as_ip_address(first):
        yield from (_host_entry(name) for name in names)
    elif _is_rule(line):
        yield _passed_over(line, "cancelled") if line in cancelled else _rule_entry(line)
    elif not names and (address := address_in(line)):
        entry = address_entry(line, address, among_pages)
        if "," in line and (cut := address_in(line.partition(",")[0])) and not entry.rivals:
            entry = entry.or_else((cut.page,), _COMMA)
        yield entry._replace(keys=(*entry.keys, (RECORD_ID, line)))
    elif holds_address(line):
        raise InputError(
            f"{place}: {line[:200]!r} holds more than an address. Give one entry a line, with # before any "
            "remark, or give the file a header with a column named id, url or domain."
        )
    else:
        yield Entry(line, id_keys(line, place), passed_over="" if OUR_ID.fullmatch(line) else NO_ADDRESS)


def _passed_over(line: str, why: str) -> Entry:
    return Entry(line, ((RECORD_ID, line),), passed_over=why)


def _is_rule(line: str) -> bool:
    """By the marks that no address has: an anchor, options, or the slashes around a regular expression."""
    if line.lower().startswith(("http://", "https://")):
        return False
    is_anchored = line.startswith(("|", "@@")) or "^" in line
    return is_anchored or line[0] == line[-1] == "/" or bool(_OPTIONS.search(line))


def _host_entry(name: str) -> Entry:
    if name.lower() in _THIS_MACHINE or not (address := address_in(name)):
        return Entry(name, (), passed_over="a local name")
    return Entry(name, ((DOMAIN, address.site),))


def _rule_entry(line: str) -> Entry:
    """An Adblock rule lists what it would block if that were opened as a page."""
    found = _OPTIONS.search(line)
    rule = _RULE.fullmatch(line[: found.start() if found else None].removeprefix("@@"))
    if not (rule and (address := address_in(rule["address"]))):
        return _passed_over(line, "a pattern")
    options = {
        each.partition("=")[0]
        for each in (found[1].lower().split(",") if found else ())
        if address.site in each or not _ALL_BUT_SOME_SITES.fullmatch(each)
    }
    narrowing = options - _NARROWS_NOTHING
    if narrowing & _CONDITIONS or (narrowing and not narrowing & _FOR_WHOLE_PAGES):
        return _passed_over(line, "only for some requests")
    effect = Effect.INSISTS if "important" in options else Effect.LISTS
    return Entry(line, (address.all_under,), effect=Effect.EXEMPTS if line.startswith("@@") else effect)
