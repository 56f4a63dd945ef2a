"""Whether a page that holds a question also gives its answer nearby."""

from collections.abc import Iterator, Sequence
from string import ascii_lowercase

import numpy as np

from ccaudit_audit.measures.included.contamination.alignment import GAP_WORDS, MAX_COST, align
from ccaudit_audit.measures.included.contamination.items import Item
from ccaudit_audit.measures.included.contamination.spellings import as_on_the_web, spellings
from ccaudit_core.text.words import Words, plain_words

CUE_WORDS = 12
"""How soon after the last choice the page must say "Answer". Later, it may be answering its next question."""
WORKING_WORDS = 120
"""How far a worked solution may run before it announces a number."""
_CUES = {"answer", "answers", "ans", "correct", "solution", "key", "label", "target", "gold", "答", "案"}
_FILLERS = {"is", "was", "the", "option", "choice", "letter", "text", "是", "为", "选"} | _CUES
_COMMONPLACE = {"yes", "no", "true", "false", "none"}
_LETTERS = tuple(ascii_lowercase)
_LONG_ANSWER_WORDS = 5


def gives_answer(item: Item, after: str, choices_end: int) -> bool:
    """`after` is the page from the question's end. Its first `choices_end` words list the choices."""
    page, question = _Page(after), plain_words(item.question)
    if item.correct is None:
        forms = (plain_words(text) for answer in item.answers for text in spellings(answer))
        return any(page.gives(form, question) for form in forms if form)
    right = plain_words(as_on_the_web(item.choices[item.correct]))
    own_labels = {*_LETTERS[item.correct : item.correct + 1], str(item.correct)}
    if not choices_end:
        return page.announces(own_labels, right, CUE_WORDS) or (bool(right) and page.gives(right, question))
    # The page may list the choices in another order, under other labels. A short choice may also stand
    # inside a longer one, so every place of the right one is considered.
    places = [at for at in range(choices_end) if right and page.words[at : at + len(right)] == right]
    before = {page.words[at - 1] for at in [*places, page.find(right, within=choices_end)] if at}
    labels = before & {*_LETTERS[: len(item.choices)], *map(str, range(1, len(item.choices) + 1))}
    return page.announces(labels or own_labels, right, choices_end + CUE_WORDS)


class _Page:
    def __init__(self, text: str) -> None:
        self._words = Words.of([text])
        self.words = self._words.spell(np.arange(len(self._words.hashes)))

    def find(self, sought: Sequence[str], within: int, first: int = 0) -> int | None:
        """Where these words, or nearly these, start: at word `first`, or up to `within` words later."""
        if not sought:
            return None
        hashes, slack = Words.of([" ".join(sought)]).hashes, len(sought) // 5
        costs, text = np.full(len(hashes), 1 / len(hashes), np.float32), self._words.hashes[first:]
        cost, start, _ = align(hashes, costs, text, -slack, within + 2 * slack + 1, MAX_COST)
        return first + start if cost < np.inf else None

    def gives(self, answer: list[str], question: list[str]) -> bool:
        if len(answer) == 1 and answer[0] in _LETTERS:
            return self.announces(set(answer), [], GAP_WORDS)
        telling = [word for word in answer if len(word) > 2 and not word.isdigit()]
        if len(answer) >= _LONG_ANSWER_WORDS or set(telling) - {*_COMMONPLACE, *question}:
            return self.find(answer, GAP_WORDS) is not None
        # A number or a "yes" could stand there for any reason, so it must come first or be announced.
        opening = self.words[1:] if self.words[:1] == ["a"] else self.words  # As in "Q: ... A: yes".
        reach = WORKING_WORDS if answer[0].isdigit() else CUE_WORDS
        return opening[: len(answer)] == answer or self.announces(set(), answer, reach)

    def announces(self, labels: set[str], text: list[str], within: int) -> bool:
        """As "Answer: B", "the correct option is (b)" and "Answer: Paris" do."""
        return any(
            (self.words[at] in labels and not self._is_article(at)) or self.find(text, 0, at) is not None
            for at in self._announced(within)
        )

    def _announced(self, within: int) -> Iterator[int]:
        for at, word in enumerate(self.words[:within]):
            while word in _CUES and at < len(self.words) - 1 and self.words[at] in _FILLERS:
                at += 1
                yield at

    def _is_article(self, at: int) -> bool:
        """As in "answer a few questions"."""
        start = int(self._words.starts[at])
        return self._words.utf8.content[start : start + 2] == b"a "
