"""What a reader hands on: a corpus as shards that workers read for themselves."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache
from typing import Any, Protocol

from ccaudit_core.readers import spans
from ccaudit_core.readers.drawing import DrawnPart
from ccaudit_core.readers.fields import UNIT, WHOLE_RECORD, is_derived, is_score, paths_named, unknown_field
from ccaudit_core.runtime.progress import log as console
from ccaudit_core.text.documents import DERIVED_FIELDS, Documents

NAMED_ROLES = {
    "url": ("url_field", "--url-field"),
    "captured": ("date_field", "--date-field"),
    "record_id": ("id_field", "--id-field"),
    "source": ("source_field", "--source-field"),
}
EXAMPLES_KEPT = 20
FIELD_SEARCH_CHARACTERS = 200_000_000


@dataclass(frozen=True)
class ReadOptions:
    text_field: str | None = None
    """A dotted path, as `metadata.text`. None lets the reader find it."""
    url_field: str | None = None
    encoding: str | None = None
    """Of text files. None means UTF-8."""
    skip_bad: bool = field(default=False, repr=False)
    """No part of a shard's key: a shard that was read to its end without it gives the same with it."""
    date_field: str | None = None
    id_field: str | None = None
    source_field: str | None = None
    where: tuple[str, ...] = field(default=(), repr=False)
    """Conditions, as typed. They enter the key of the shard that applies them."""
    read: str | None = field(default=None, repr=False)
    """How much of the corpus to draw, as `2%`. A drawn shard is the same whatever else was drawn."""
    seed: int = field(default=0, repr=False)

    @property
    def named_fields(self) -> dict[str, str]:
        """Other than the text's, by their role."""
        return {
            role: name for role, (attribute, _) in NAMED_ROLES.items() if (name := getattr(self, attribute))
        }


@dataclass
class ReadLog:
    """Everything that a reader passed over or mended, so that no record goes uncounted."""

    counts: Counter[str] = field(default_factory=Counter)
    """By a short description, as "malformed line, skipped"."""
    examples: list[str] = field(default_factory=list)
    """File and place of the first few. Never the record's content."""
    slice: Counter[str] = field(default_factory=Counter)
    """What `--where` made of the documents. `selection.describe_slice` reads it."""

    def as_json(self) -> dict[str, Any]:
        return {"counts": dict(self.counts), "examples": self.examples, "slice": dict(self.slice)}

    @classmethod
    def from_json(cls, stored: Mapping[str, Any]) -> "ReadLog":
        return cls(Counter(stored["counts"]), list(stored["examples"]), Counter(stored["slice"]))

    def note(self, what: str, place: str) -> None:
        self.counts[what] += 1
        if len(self.examples) < EXAMPLES_KEPT:
            self.examples.append(f"{place}: {what}")


class Shard(Protocol):
    """A picklable part of a corpus."""

    @property
    def size(self) -> int:
        """Roughly the bytes to read, for progress."""

    @property
    def key(self) -> str:
        """Changes whenever `read` could give other documents."""

    def read(self, log: ReadLog, fields: Sequence[str] = ()) -> Iterator[Documents]:
        """Batches of about `BATCH_BYTES`, which carry these fields.

        Raises `InputError` on bad input unless told to skip it.
        """


@dataclass(frozen=True)
class InputFile:
    name: str
    """Relative to the corpus, so that it can be published."""
    size: int
    format: str
    text_field: str | None = None
    url_field: str | None = None


@dataclass(frozen=True)
class Corpus:
    name: str
    """A short name for titles, without the folders above it."""
    location: str
    """The same for every way of typing the path. Never published."""
    shards: Sequence[Shard]
    files: Sequence[InputFile]
    ignored: Sequence[str] = ()
    """Files in the folder that are no part of the corpus, such as a README."""
    fields: Sequence[str] = ()
    """Those found in the opening records of its files, nested ones with dots."""
    drawn: DrawnPart | None = None
    """With `--read`, the part that the shards hold."""
    unsliced_shards: Sequence[Shard] = ()
    """With `--where`, the shards as they were before it."""

    doubtful: Sequence[str] = ()
    """Those of `ignored` that may hold documents all the same."""

    @property
    def is_remote(self) -> bool:
        """Reading it again would fetch it again."""
        protocol, is_address, _ = self.location.partition("://")
        return bool(is_address) and protocol not in ("file", "local", "memory")

    def require_field(self, name: str, option: str) -> None:
        """Refuses a field that no record has, and lists those found. `option` is what named it."""
        if not self.has_field(name):
            found = list(dict.fromkeys([*self.fields, *DERIVED_FIELDS]))
            raise unknown_field(self.name, name, found, option)
        if any(map(is_score, paths_named(name, self.fields))):
            _say_how_spans_count()

    def has_field(self, name: str) -> bool:
        if name in (WHOLE_RECORD, UNIT) or is_derived(name) or paths_named(name, self.fields):
            return True
        # It may be one that only later records have, as a reason for removal is.
        characters = 0
        shards = self.unsliced_shards or self.shards
        for documents in (each for shard in shards for each in shard.read(ReadLog(), [name])):
            if any(value is not None for value in documents.field(name)):
                return True
            if (characters := characters + sum(map(len, documents.text))) > FIELD_SEARCH_CHARACTERS:
                break
        return False


@cache
def _say_how_spans_count() -> None:
    console.info(spans.RULE)
