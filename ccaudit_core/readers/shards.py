"""What a reader hands on: a corpus as shards that workers read for themselves."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from difflib import get_close_matches
from typing import Any, ClassVar, Protocol

from ccaudit_core.errors import InputError
from ccaudit_core.fields import OURS, Field, OwnField, Register
from ccaudit_core.files.storage import key_of
from ccaudit_core.readers import spans
from ccaudit_core.readers.drawing import DrawnPart
from ccaudit_core.readers.fields import UNIT, WHOLE_RECORD, is_score, listed, paths_named, plain_name
from ccaudit_core.readers.stated_language import LANGUAGE
from ccaudit_core.runtime.progress import say_once
from ccaudit_core.text.documents import Documents

NAMED_ROLES = {
    "url": ("url_field", "--url-field"),
    "captured": ("date_field", "--date-field"),
    "record_id": ("id_field", "--id-field"),
    "source": ("source_field", "--source-field"),
}
BY_DETECTOR = "our detector"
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
    derived: Register = field(default_factory=Register, repr=False, compare=False)
    """A field enters the key of what reads it."""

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
    refuses_doubt: ClassVar[bool] = False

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
        """Changes whenever `read` could give other documents. A subclass's `repr` must therefore do so."""
        return key_of(self)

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
    derived: Register = field(default_factory=Register, repr=False)
    stated_language: Field | None = None
    _openings: dict[Field, list[Any] | None] = field(default_factory=dict, repr=False)

    @property
    def is_remote(self) -> bool:
        """Reading it again would fetch it again."""
        protocol, is_address, _ = self.location.partition("://")
        return bool(is_address) and protocol not in ("file", "local", "memory")

    @property
    def language(self) -> Field:
        """A document's language: as the corpus's own field or folders state it, or else our detector's."""
        return self.stated_language or self.derived["detected_language"]

    @property
    def language_origin(self) -> str:
        if isinstance(self.stated_language, OwnField):
            return f"the corpus's field “{self.stated_language.name}”"
        return "the corpus's folders" if self.stated_language else BY_DETECTOR

    def _means_language(self, name: str) -> bool:
        is_taken = name in self.derived or paths_named(name, self.fields)
        return plain_name(name).removeprefix(OURS) == LANGUAGE and bool(self.derived) and not is_taken

    def require_field(self, name: str, option: str) -> Field:
        """What a name means: the corpus's own field, or else a derived one. `option` is what named it."""
        if self._means_language(name):
            say_once(f"{name} is that of {self.language_origin}.")
            return self.language
        if name in self.derived and not paths_named(name, self.fields):
            return self.derived[name]
        if not self.has_field(name):
            found, nearest = listed(dict.fromkeys([*self.fields, *self.derived])), self.nearest_field(name)
            advice = f" The nearest is {nearest}." if nearest else ""
            raise InputError(
                f"{self.name}: no field is named {name}. Give {option} one of those found: {found}.{advice}"
            )
        if any(map(is_score, paths_named(name, self.fields))):
            say_once(spans.RULE)
        ours = self.derived.known.get(plain_name(name))
        if ours and not ours.stands_in:
            say_once(f"{name} is the corpus's own field. The derived one is {OURS}{ours.name}.")
        return OwnField(name, stands_in=bool(ours and ours.stands_in))

    def name_for_ours(self, name: str) -> str:
        """What a condition must call a derived field."""
        return OURS * bool(paths_named(name, self.fields)) + name

    def has_field(self, name: str) -> bool:
        # It may be one that only later records have, as a reason for removal is.
        is_known = name in (WHOLE_RECORD, UNIT) or name in self.derived or paths_named(name, self.fields)
        return bool(is_known or self.opening_values(OwnField(name)))

    def opening_values(self, wanted: Field) -> list[Any] | None:
        """Those of the first batch that has any. None if the corpus is too large to say that none has."""
        if wanted not in self._openings:
            self._openings[wanted] = self._first_values(wanted)
        return self._openings[wanted]

    def _first_values(self, wanted: Field) -> list[Any] | None:
        characters = 0
        for shard in self.unsliced_shards or self.shards:
            for documents in shard.read(ReadLog(), wanted.record_fields):
                if values := [value for value in wanted(documents) if value is not None]:
                    return values
                if (characters := characters + sum(map(len, documents.text))) > FIELD_SEARCH_CHARACTERS:
                    return None
        return []

    def nearest_field(self, name: str) -> str | None:
        """Among the others that a document has."""
        name = plain_name(name).removeprefix(OURS)
        names = {plain_name(each).rpartition(".")[2]: each for each in (*self.derived, *self.fields)}
        near = [*(each for each in names if name in each), *get_close_matches(name, names)]
        for each in (names[each] for each in near if each != name):
            ours = self.derived.known.get(each)
            if not (ours and ours.stands_in) or self.opening_values(self.require_field(each, "")):
                return each
        return None
