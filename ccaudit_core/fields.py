"""What a field is, and the register of those that a run can derive."""

from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from enum import Enum
from typing import Any, Self, TypeVar, cast

import numpy as np

from ccaudit_core.errors import InputError
from ccaudit_core.net.resources import ResourceFile
from ccaudit_core.readers.fields import plain_name
from ccaudit_core.text.arrays import Mask
from ccaudit_core.text.documents import Documents
from ccaudit_core.text.english import is_in_languages
from ccaudit_core.text.terms import Span

OURS = "ccaudit."
"""Before a name: the derived field, even where the corpus has its own of that name."""
UNKNOWN = "unknown"
Kind = Enum("Kind", "TEXT NUMBER DATE YES_OR_NO SEVERAL")


class Field:
    """A frozen dataclass of its settings. It travels to workers by pickle, and its `repr` is its key."""

    name: str
    title = ""
    """What a heading calls it, if not by its name."""
    kind: Kind | None = None
    """None takes each value as what it is. `YES_OR_NO` has the values "yes", "no" and "unknown"."""
    languages: tuple[str, ...] = ()
    """The only ones that it can speak about, if it names any."""
    reads_text = True
    stands_in = False
    """Whether it gives the values of a file that lacks the corpus's own field of this name."""
    spans: Callable[[Documents, Collection[str]], list[list[Span]]] | None = None
    """A method that finds where each text shows that it has one of these values."""
    items: Callable[[Documents, Collection[str]], list[list[str]]] | None = None
    """A method that names what stands there. `search` lists that as NAME_items."""
    section: str | None = None
    """One that loads the field. Where a datasheet lacks that section, the explorer has no facet for it."""
    reference: str | None = None
    """The value with which a test compares each other one. None compares it with all other documents."""
    unclear: Collection[str] = ()
    """Values that often mean something else, and so may carry no finding."""
    unplaced: str | None = None
    """The value of documents that it cannot tell. Rules remove these more, so no test compares with them."""
    is_like_a_blocklist = False
    """Whether it goes by listed words or hosts. A blocklist would agree for that alone, so it judges none."""

    @classmethod
    def prepare(cls, settings: Any) -> Self:
        """Runs once, if the field is named, with the run's `AuditSettings`. May raise `NotMeasured`."""
        return cls()

    @property
    def resources(self) -> Sequence[ResourceFile]:
        """The files that it loads, which a datasheet records."""
        return ()

    @property
    def record_fields(self) -> tuple[str, ...]:
        """What it needs of the records, beside the columns of `Documents`."""
        return ()

    @property
    def labels(self) -> Mapping[str, str]:
        """Each value in words, if all are known beforehand. A condition may then name no other."""
        return {each: each for each in ("yes", "no", UNKNOWN)} if self.kind is Kind.YES_OR_NO else {}

    @property
    def is_public(self) -> bool:
        """Whether its values may be published, however few sources hold them."""
        return bool(self.labels)

    @property
    def no_value(self) -> str | None:
        """What a condition may call the lack of a value."""
        return UNKNOWN if self.kind is Kind.YES_OR_NO else None

    def derive(self, documents: Documents) -> Sequence[Any]:
        """For each of some documents in its languages: a value, a list of several, or None."""
        raise NotImplementedError

    def spelt(self, typed: str, option: str) -> str:
        """The value that a user means, who may also give its label."""
        values = {plain_name(label): value for value, label in self.labels.items()}
        values |= {plain_name(value): value for value in self.labels}
        return values.get(plain_name(typed)) or one_of(option, typed, self.labels) if values else typed

    def speaks_about(self, documents: Documents) -> Mask:
        if not self.languages:
            return np.ones(len(documents), np.bool_)
        return is_in_languages(documents, tuple(self.languages))

    def __call__(self, documents: Documents) -> Sequence[Any]:
        """Each document's value."""
        wanted, none = self.speaks_about(documents), UNKNOWN if self.kind is Kind.YES_OR_NO else None
        if wanted.all():
            return self.derive(documents) if len(documents) else []
        values = iter(self.derive(documents.where(wanted)) if wanted.any() else ())
        return [next(values) if is_wanted else none for is_wanted in wanted.tolist()]


FieldType = TypeVar("FieldType", bound=Field)


@dataclass(frozen=True)
class OwnField(Field):
    """One that the records hold."""

    name: str
    kind: Kind | None = None
    stands_in: bool = False
    is_public: bool = False
    reads_text = False

    @property
    def record_fields(self) -> tuple[str, ...]:
        return (self.name,)

    def derive(self, documents: Documents) -> Sequence[Any]:
        is_lacking = self.name not in documents.fields and not self.stands_in
        return [None] * len(documents) if is_lacking else documents.field(self.name)


class Register(Mapping[str, Field]):
    """Each field is prepared when it is first named, so a run loads only what it uses."""

    def __init__(self, known: Sequence[type[Field] | Field] = (), settings: Any = None) -> None:
        self.known = {plain_name(each.name): each for each in known}
        self.prepared: dict[str, Field] = {}
        self._settings = settings

    def __getitem__(self, name: str) -> Field:
        name = plain_name(name).removeprefix(OURS)
        if name not in self.prepared:
            known = self.known[name]
            self.prepared[name] = known if isinstance(known, Field) else known.prepare(self._settings)
        return self.prepared[name]

    def prepare(self, kind: type[FieldType]) -> FieldType:
        """For a measure that knows its field."""
        return cast(FieldType, self[kind.name])

    def __contains__(self, name: object) -> bool:
        return plain_name(str(name)).removeprefix(OURS) in self.known

    def __iter__(self) -> Iterator[str]:
        return iter(self.known)

    def __len__(self) -> int:
        return len(self.known)


REGISTERED: list[type[Field]] = []


def register(name: str, title: str) -> Callable[[type[Field]], Any]:
    """Makes a class in `audit/fields/` a field of every corpus."""

    def add(field: Any) -> Any:
        field.name, field.title = name, title
        REGISTERED.append(field if "__dataclass_fields__" in vars(field) else dataclass(frozen=True)(field))
        return field

    return add


def one_of(option: str, typed: str, known: Collection[str]) -> str:
    """The known value, whatever the letter case, and with a space or hyphen for an underscore."""
    spellings = {plain_name(each): each for each in known}
    if plain_name(typed) not in spellings:
        raise InputError(f"{option} {typed}: not known here. Choose from {', '.join(known)}.")
    return spellings[plain_name(typed)]
