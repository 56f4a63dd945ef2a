"""The passages that the author picked in answers.yaml. No other text of a single page is published."""

import re
from collections.abc import Sequence
from typing import Any, Self

import pyarrow as pa

from ccaudit_audit import engine
from ccaudit_core.errors import InputError
from ccaudit_core.readers.document_lists import DocumentList
from ccaudit_core.text.masking import mask

MAX_EXAMPLES = 50
PASSAGE_CHARACTERS = 500
_SOURCE = "answers.yaml, examples"
_SCHEMA = pa.schema(
    {"pick": "int64", "id": "string", "site": "string", "in_corpus": "bool", "passage": "string"}
)


@engine.register("examples", view="included", place=900)
class Examples(engine.Measure):
    picks: tuple[tuple[str, str], ...]
    """Each an id, and any words at which its passage is to start."""
    partials = {"examples": engine.Rows()}

    @classmethod
    def prepare(cls, subject: engine.Subject) -> Self:
        picks = []
        for line in subject.settings.examples:
            pieces = [piece.strip() for piece in line.split(",") if piece.strip()]
            is_list_of_ids = not any(" " in piece for piece in pieces)
            parts = (each.partition(" ") for each in (pieces if is_list_of_ids else [line]))
            picks += [(typed.rstrip(":,"), words.strip("\"'“” ")) for typed, _, words in parts]
        if not picks:
            raise engine.NotApplicable
        if len(picks) > MAX_EXAMPLES:
            raise InputError(
                f"{_SOURCE}: there are {len(picks)}, and the limit is {MAX_EXAMPLES}. Pick fewer."
            )
        return cls(tuple(picks))

    def observe(self, batch: engine.Batch) -> engine.Tables:
        pages, rows = batch.pages, []
        in_corpus = iter(zip(batch.included.ids.tolist(), batch.included.text, strict=True))
        # Each page with its text in the corpus, or as it was read if it is not there.
        ids, texts = pages.ids.tolist(), list(pages.text)
        for row in batch.chosen.nonzero()[0].tolist():
            ids[row], texts[row] = next(in_corpus)
        columns: Sequence[Any] = pages.record_id, pages.url, pages.ids.tolist(), ids
        everyone, _ = DocumentList.of_ids((typed for typed, _ in self.picks), _SOURCE).judge(*columns)
        for row in everyone.nonzero()[0].tolist():
            for pick, (typed, words) in enumerate(self.picks):
                if DocumentList.of_ids([typed], _SOURCE).judge(*([each[row]] for each in columns))[0][0]:
                    own = f"{pages.ids[row]:016x}", pages.sites[row], bool(batch.chosen[row])
                    values = pick, *own, _passage(texts[row], words)
                    rows.append(dict(zip(_SCHEMA.names, values, strict=True)))
        return {"examples": pa.Table.from_pylist(rows, _SCHEMA)}

    def finish(self, merged: engine.Merged, subject: engine.Subject) -> engine.Findings:
        found = merged.query("SELECT * FROM examples ORDER BY pick, in_corpus DESC, id, site, passage")
        for pick, (typed, words) in enumerate(self.picks):
            own = found[found["pick"] == pick]
            if own["id"].nunique() != 1:
                problem = "no document has" if own.empty else "several documents have"
                raise InputError(
                    f"{_SOURCE}: {problem} the id {typed}. Give an id that `ccaudit search` prints."
                )
            if own["passage"].isna().iloc[0]:
                raise InputError(
                    f"{_SOURCE}: {typed} does not hold the words {words!r}. Copy them from its text."
                )
        first = found.drop_duplicates("pick", ignore_index=True)
        return engine.Findings({"examples": first.drop(columns="pick")})


def _passage(text: str, words: str) -> str | None:
    """Masked before it is cut, so that no half of a value is left. None if the words are not there."""
    masked = " ".join(mask(text).split())
    if not (start := re.search(re.escape(" ".join(words.split())), masked, re.IGNORECASE)):
        return None
    rest = masked[start.start() :]
    passage = rest if len(rest) <= PASSAGE_CHARACTERS else f"{rest[:PASSAGE_CHARACTERS].rsplit(' ', 1)[0]} …"
    return f"… {passage}" if start.start() else passage
