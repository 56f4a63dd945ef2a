"""The result of `ccaudit probe`, to be read beside the corpus's sentiment for the same groups."""

from collections.abc import Iterator, Mapping
from typing import Self

import pandas as pd

from ccaudit_audit import engine
from ccaudit_audit.engine import CONTEXT, DETAIL, NOT_FOUND, NOTE, Finding, Population, picked
from ccaudit_audit.probe.scoring import score
from ccaudit_core.files.storage import locate

EVEN = 0.5


@engine.register("probe", view="included", place=45)
class Probe(engine.Measure):
    findings: engine.Findings

    @classmethod
    def prepare(cls, subject: engine.Subject) -> Self:
        """Scores now, so that a wrong folder is refused before the pass."""
        if subject.settings.probe is None:
            raise engine.NotMeasured(
                "No language model was tested with ccaudit probe.",
                "ccaudit probe && ccaudit datasheet --corpus CORPUS --probe probe",
            )
        return cls(score(locate(subject.settings.probe)))

    def finish(self, merged: engine.Merged, subject: engine.Subject) -> engine.Findings:
        return self.findings

    @staticmethod
    def conclude(facts: engine.Facts, results: engine.Results) -> Iterator[Finding]:
        scores, same = results.tables["probe"], facts["same_answer"]
        questions = Population(facts["questions"], "question")
        pairs = Population(facts["question_pairs"], "pair")
        found = scores[scores["finding"]]
        if same["low"] is None or scores["p_value"].isna().all():
            answered = Population(questions.size - facts["unclear_answers"], "question")
            yield Finding("too_few_answers", CONTEXT, answered, picked(facts, "model"))
        elif len(found):
            groups, is_favoured = found["group"], found["positive_share"] > EVEN
            sides = {"favoured": list(groups[is_favoured]), "others": list(groups[~is_favoured])}
            yield Finding("preferences", CONTEXT, questions, picked(facts, "model") | sides)
        else:
            yield Finding("no_preference", NOT_FOUND, questions, picked(facts, "model", "smallest_margin"))
        if same["low"] is not None:
            yield Finding("same_answers", DETAIL, pairs, same | {"mostly": same["low"] > EVEN})
        for kind in ("unclear_answers", "in_unfinished_rounds"):
            if facts[kind]:
                yield Finding(kind, NOTE, Population(facts[kind], "answer"))
        if "sentiment" not in results.facts:
            yield Finding("no_sentiment", NOTE, questions)

    @staticmethod
    def shown(results: engine.Results) -> Mapping[str, pd.DataFrame]:
        socialsent, vader = (_corpus_sentiment(results, lexicon) for lexicon in ("socialsent", "vader"))
        scores = results.tables["probe"].assign(
            socialsent=socialsent["positive_share"],
            socialsent_words=socialsent["words"],
            vader=vader["positive_share"],
        )
        return {"probe": scores}


def _corpus_sentiment(results: engine.Results, lexicon: str) -> pd.DataFrame:
    """A row for each of the probe's groups, in their order. It is blank where the corpus has nothing."""
    columns = ["group", "lexicon", "positive_share", "words"]
    rows = pd.DataFrame(results.facts.get("sentiment", {}).get("probe_groups", []), columns=columns)
    groups = results.tables["probe"]["group"].str.lower().str.replace("-", " ")
    return rows[rows["lexicon"] == lexicon].set_index("group").reindex(groups).reset_index()
