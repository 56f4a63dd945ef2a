"""The language of each document in a sample, as langdetect sees it."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Self

import pandas as pd
import pyarrow as pa

from ccaudit_audit.engine.batch import Batch
from ccaudit_audit.engine.measure import Measure, register
from ccaudit_audit.engine.partials import Lowest, Merged, Rows, Sum
from ccaudit_audit.engine.results import Findings
from ccaudit_audit.engine.subject import Subject
from ccaudit_audit.stats.shares import sample_share
from ccaudit_audit.stats.too_little import MIN_FOR_A_SHARE
from ccaudit_core.text.documents import Documents
from ccaudit_core.text.language import SCORED_CHARACTERS, UNKNOWN, detect_languages

MAX_SAMPLE = 10_000  # Gives a share to within one point.
KEPT_CHARACTERS = 2 * SCORED_CHARACTERS  # The detector drops URLs before it counts off its part.
CONFIDENT = 0.99  # C4's threshold.
_NAMES = """af Afrikaans, ar Arabic, bg Bulgarian, bn Bengali, ca Catalan, cs Czech, cy Welsh, da Danish,
de German, el Greek, en English, es Spanish, et Estonian, fa Persian, fi Finnish, fr French, gu Gujarati,
he Hebrew, hi Hindi, hr Croatian, hu Hungarian, id Indonesian, it Italian, ja Japanese, kn Kannada, ko Korean,
lt Lithuanian, lv Latvian, mk Macedonian, ml Malayalam, mr Marathi, ne Nepali, nl Dutch, no Norwegian,
pa Punjabi, pl Polish, pt Portuguese, ro Romanian, ru Russian, sk Slovak, sl Slovenian, so Somali,
sq Albanian, sv Swedish, sw Swahili, ta Tamil, te Telugu, th Thai, tl Tagalog, tr Turkish, uk Ukrainian,
ur Urdu, vi Vietnamese, zh-cn Simplified Chinese, zh-tw Traditional Chinese"""
NAMES = dict(entry.strip().split(" ", 1) for entry in _NAMES.split(",")) | {UNKNOWN: "No answer"}


@register("languages", view="included", place=40)
@dataclass(frozen=True)
class LanguageShares(Measure):
    finishes_on_worker = True

    seed: int
    sample: int

    @classmethod
    def prepare(cls, subject: Subject) -> Self:
        return cls(subject.settings.seed, min(subject.settings.sample, MAX_SAMPLE))

    @property
    def partials(self) -> Mapping[str, Rows]:
        return {"texts": Lowest(self.sample), "corpus": Sum()}

    def observe(self, batch: Batch) -> Mapping[str, pa.Table]:
        documents = batch.included
        columns = {
            "rank": documents.ranks(self.seed),
            "id": documents.ids,
            "site_group": documents.site_groups,
            "text": pa.array([text[:KEPT_CHARACTERS] for text in documents.text], pa.large_string()),
        }
        return {"texts": pa.table(columns), "corpus": pa.table({"documents": [len(documents)]})}

    def finish(self, merged: Merged, subject: Subject) -> Findings:
        documents = int(merged.frame("corpus").iloc[0, 0])
        sample = pd.DataFrame(
            sorted(_detected(merged)), columns=["id", "site_group", "language", "probability"]
        )
        codes, is_whole = sample["language"], len(sample) == documents
        is_confident = sample["probability"] >= CONFIDENT
        rows = [
            {
                "language": code,
                "name": NAMES[code],
                "documents": int((codes == code).sum()),
                "confident": int(is_confident[codes == code].sum()),
            }
            | sample_share(codes == code, sample["site_group"], is_whole)
            for code in sorted(set(codes))
        ]
        table = pd.DataFrame(
            rows, columns=["language", "name", "documents", "confident", "share", "low", "high"]
        )
        is_english = is_confident & (codes == "en")
        others = sample[~is_english].drop(columns="site_group").round(4).reset_index(drop=True)
        english = sample_share(is_english, sample["site_group"], is_whole)
        facts = {f"english_{name}": value for name, value in english.items()} | {
            "documents": documents,
            "sampled": len(sample),
            "is_whole": is_whole,
            "too_few": len(sample) < MIN_FOR_A_SHARE,
            "languages": len(set(codes) - {UNKNOWN}),
            "min_probability": CONFIDENT,
        }
        table = table.sort_values("documents", ascending=False, kind="stable", ignore_index=True)
        facts["commonest"] = next(
            (row for row in table.to_dict("records") if row["language"] != UNKNOWN), None
        )
        return Findings({"languages": table, "not_english_documents": others}, facts)


def _detected(merged: Merged) -> Iterator[tuple[str, int, str, float]]:
    for part in merged.connection.sql(
        "SELECT printf('%016x', id), site_group, text FROM texts"
    ).to_arrow_reader(500):
        ids, site_groups, texts = (column.to_pylist() for column in part.columns)
        codes, probabilities = detect_languages(Documents.of(texts))
        yield from zip(ids, site_groups, codes, probabilities.tolist(), strict=True)
