"""A user's lexicon is cited by what it holds."""

import gzip
import re

import pandas as pd
import pytest

import ccaudit
from ccaudit_audit.measures.included.sentiment.lexicons import Lexicon
from ccaudit_audit.measures.included.sentiment.published import lexicon_references
from ccaudit_audit.render.references import references

# From version 1, on its scale of 0 to 1.
NRC_VAD = {
    **{"abandon": 0.052, "abbey": 0.580, "abuse": 0.071, "accept": 0.847},
    **{"achieve": 0.816, "agenda": 0.531, "aging": 0.214, "airport": 0.729},
}
BIPOLAR = {word: round(2 * valence - 1, 3) for word, valence in NRC_VAD.items()}
BOTH_PAPERS = ["mohammad2018", "mohammad2025"]


def filled(valences, size):
    """With made-up words, up to `size`."""
    return valences | {f"word{number}": 0.5 for number in range(size - len(valences))}


@pytest.mark.parametrize(
    ("valences", "size", "works"),
    [
        (NRC_VAD, 20_007, ["mohammad2018"]),
        (BIPOLAR, 19_971, ["mohammad2018"]),
        (BIPOLAR, 54_801, BOTH_PAPERS),
        (NRC_VAD, 44_728, BOTH_PAPERS),
        (BIPOLAR, 5_000, []),
        (NRC_VAD, 13_915, []),
        (NRC_VAD | {"abbey": 0.3}, 20_007, []),
        ({word: -valence for word, valence in NRC_VAD.items()}, 20_007, []),
        (dict.fromkeys(NRC_VAD, 1.0), 20_007, []),
        ({}, 20_007, []),
    ],
)
def test_ratings_tell_the_lexicon_and_size_its_version(valences, size, works):
    lexicon = Lexicon("nrc-vad", (), (), {"valence": filled(valences, size)})
    assert lexicon_references([lexicon]).get("nrc-vad", []) == works
    assert set(works) <= references().keys()


def cited(lexicon, section, out):
    text = "The soviet leader said that it was a good and happy day for all of the women and the men."
    pages = pd.DataFrame({"text": [text] * 2, "timestamp": ["2014-04-01", "2020-04-01"]})
    ccaudit.datasheet(pages, out=out, sections=[section], terms=["soviet"], lexicons=[lexicon], workers=1)
    keys = re.findall(r"@\w+\{(\w+),", (out / "methods/references.bib").read_text("utf-8"))
    assert "hutto2014" in keys
    return [key for key in sorted(keys) if key.startswith(("warriner", "mohammad"))]


@pytest.mark.parametrize("section", ["usage", "sentiment"])
def test_the_bibliography_follows_the_content_and_not_the_name(tmp_path, section):
    lexicon = tmp_path / "warriner.tsv"
    rows = (f"{word}\t{valence}\t0.1\t0.2\n" for word, valence in filled(BIPOLAR, 44_728).items())
    lexicon.write_text("term\tvalence\tarousal\tdominance\n" + "".join(rows), encoding="utf-8")
    assert cited(lexicon, section, tmp_path / "out") == BOTH_PAPERS


def test_warriners_real_file_is_cited(shared, tmp_path):
    lexicon = tmp_path / "BRM-emot-submit.csv"
    lexicon.write_bytes(gzip.decompress((shared / "lexicons/warriner_2013.csv.gz").read_bytes()))
    assert cited(lexicon, "usage", tmp_path / "out") == ["warriner2013"]
