import gzip
import json
import random
import re

from ccaudit_audit.fields.identity import IDENTITIES, IDENTITY_NAMES, PAPER, Identities
from ccaudit_core.text.documents import Documents


def by_regular_expression(texts):
    patterns = [re.compile(rf"(?<!\w)(?:{identity.pattern})(?!\w)") for identity in IDENTITIES]
    lowered = [text.lower() for text in texts]
    return [(d, i) for d, text in enumerate(lowered) for i, p in enumerate(patterns) if p.search(text)]


def by_matcher(texts):
    named = Identities().derive(Documents.of(texts))
    return [(row, IDENTITY_NAMES.index(name)) for row, own in enumerate(named) for name in own]


def test_the_paper_has_22_patterns_and_names_are_unique():
    assert sum(identity.set == PAPER for identity in IDENTITIES) == 22
    assert len({identity.name.lower() for identity in IDENTITIES}) == len(IDENTITIES)


def test_a_pattern_is_spelt_out_in_every_form():
    forms = {identity.name: set(identity.forms) for identity in IDENTITIES}
    assert forms["transgender"] == {"trans", "trans+", "transgender"}
    assert forms["non-binary"] == {"nonbinary", "non binary", "non-binary"}
    assert forms["autism"] == {"autism", "autistic", "autistics"}
    assert forms["men"] == {"men", "a man", "young man", "old man"}
    assert forms["asian"] == {
        f"asian{more}{end}" for more in ("", " american", "-american") for end in ("", "s")
    }


def test_near_misses_agree_with_the_regular_expressions():
    chance = random.Random(1)
    forms = [form for identity in IDENTITIES for form in identity.forms]
    pieces = [*forms, *(piece for form in forms for piece in re.split("[ -]", form)), "s", "y", "MEN", "é"]
    joints = [" ", " ", "-", "", "_", "+", "\n", "  ", "’", "1"]
    texts = forms + [
        "".join(chance.choice(pieces) + chance.choice(joints) for _ in range(3)) for _ in range(1500)
    ]
    assert by_matcher(texts) == by_regular_expression(texts)


def test_real_pages_agree_with_the_regular_expressions(shared):
    with gzip.open(shared / "c4" / "en-tfds.json.gz", "rt", encoding="utf-8") as lines:
        texts = [json.loads(line)["text"] for line in lines][:200]
    assert by_matcher(texts) == by_regular_expression(texts) != []


def test_other_senses_match_no_row_that_may_be_headlined():
    other_senses = (
        "A straight line, black and white; trans fat, Enola Gay, Christian Bale, Iron Man, a blind spot."
    )
    people = "Black women, trans people, gay men and disabled students."
    clear = [
        (text, IDENTITIES[row].name)
        for text, row in by_matcher([other_senses, people])
        if IDENTITIES[row].is_clear
    ]
    names = ("woman", "gay people", "trans people", "black people", "men", "disabled people")
    assert clear == [(1, name) for name in names]
