"""A batch of documents, and the views of it that rules and measures share. Each view is computed once."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
import xxhash

from ccaudit_core.text.arrays import Hashes, Ints, Mask
from ccaudit_core.text.chunks import Chunks
from ccaudit_core.text.tokens import TokenCounts, count_tokens
from ccaudit_core.text.urls import site_of
from ccaudit_core.text.utf8 import Utf8
from ccaudit_core.text.words import Words

BATCH_BYTES = 4_000_000
BATCH_DOCUMENTS = 20_000
# Intervals resample whole sites. Dealing sites into a fixed number of groups keeps each site whole, and keeps
# partial results small however many sites there are.
SITE_GROUPS = 1024
_COLUMNS = ("text", "url", "captured", "address", "published")


@dataclass(frozen=True)
class Documents:
    """Columns of equal length. None stands for what the corpus does not record."""

    text: Sequence[str]
    url: Sequence[str | None]
    captured: Sequence[str | None]
    """Crawl time in UTC, as `2019-04-25T12:57:54Z`."""
    address: Sequence[str | None]
    """The server's IP address at crawl time."""
    published: Sequence[str | None]
    """The publication date that the page itself states, as `2019-04-25`."""

    @classmethod
    def of(cls, text: Sequence[str], **columns: Sequence[str | None]) -> "Documents":
        """Documents with only some of the columns."""
        unknown = [None] * len(text)
        return cls(text, **(dict.fromkeys(_COLUMNS[1:], unknown) | columns))

    def __len__(self) -> int:
        return len(self.text)

    def where(self, keep: Mask) -> "Documents":
        """The chosen documents. Choosing all keeps the views already computed."""
        if keep.all():
            return self
        rows = np.flatnonzero(keep).tolist()
        return self._derived(**{name: [getattr(self, name)[row] for row in rows] for name in _COLUMNS})

    def with_text(self, text: Sequence[str]) -> "Documents":
        """The same pages at another stage of cleaning."""
        return self._derived(text=text)

    def _derived(self, **columns: Any) -> "Documents":
        derived = replace(self, **columns)
        vars(derived)["_counted"] = self._counted
        return derived

    @cached_property
    def _counted(self) -> dict[str, tuple[int, bool]]:
        """Token counts by text, shared with this batch's subsets and cleaned forms, whose texts recur."""
        return {}

    @cached_property
    def utf8(self) -> Utf8:
        return Utf8(self.text)

    @cached_property
    def words(self) -> Words:
        return Words.of(self.utf8)

    @cached_property
    def chunks(self) -> Chunks:
        return Chunks.of(self.utf8)

    @cached_property
    def tokens(self) -> TokenCounts:
        if new := [text for text in self.text if text not in self._counted]:
            counted = count_tokens(self.chunks if len(new) == len(self) else Chunks.of(Utf8(new)))
            self._counted.update(
                zip(new, zip(*(each.tolist() for each in counted), strict=True), strict=True)
            )
        both = np.array([self._counted[text] for text in self.text], np.int64).reshape(-1, 2)
        return TokenCounts(both[:, 0].copy(), both[:, 1] > 0)

    @property
    def sizes(self) -> Ints:
        """Bytes of UTF-8 text in each document."""
        return np.diff(self.utf8.offsets)

    @cached_property
    def sites(self) -> list[str | None]:
        return [site_of(url) for url in self.url]

    @cached_property
    def years(self) -> list[int | None]:
        """The year of each capture."""
        return [int(captured[:4]) if captured else None for captured in self.captured]

    @cached_property
    def text_hashes(self) -> Hashes:
        data, offsets = self.utf8.data.data, self.utf8.offsets.tolist()
        hashes = (xxhash.xxh3_64_intdigest(data[offsets[i] : offsets[i + 1]]) for i in range(len(self)))
        return np.fromiter(hashes, np.uint64, len(self))

    @cached_property
    def ids(self) -> Hashes:
        """A hash of URL and text, so it does not depend on file or shard. Shown as 16 hexadecimal digits."""
        pairs = zip(self.url, self.text_hashes.tolist(), strict=True)
        hashes = (xxhash.xxh3_64_intdigest((url or "").encode(), seed=text) for url, text in pairs)
        return np.fromiter(hashes, np.uint64, len(self))

    def ranks(self, seed: int) -> Hashes:
        """A seeded hash of each document. A sample is the documents of lowest rank."""
        hashes = (xxhash.xxh3_64_intdigest(each.to_bytes(8), seed=seed) for each in self.ids.tolist())
        return np.fromiter(hashes, np.uint64, len(self))

    @cached_property
    def site_groups(self) -> Ints:
        """The unit that intervals resample. A document with no site stands for itself."""
        pairs = zip(self.sites, self.ids.tolist(), strict=True)
        hashes = (xxhash.xxh3_64_intdigest(site.encode()) if site else own for site, own in pairs)
        return np.fromiter((each % SITE_GROUPS for each in hashes), np.int64, len(self))
