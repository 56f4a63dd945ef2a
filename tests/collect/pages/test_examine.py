from dataclasses import replace

import pytest

from ccaudit_collect.pages.examine import examine
from ccaudit_collect.pages.gate import gate_failures, measure_page
from ccaudit_collect.pages.language import language_of
from ccaudit_collect.pages.mentions import snippet
from ccaudit_collect.study.reading import load_study
from ccaudit_core.filters.study import VALIDATION_REASONS
from ccaudit_core.text.sentences import Sentences
from tests.support.page_material import ADHD, ATTENTION_DEFICIT, PROSE, page

SETTINGS = load_study(None).pages
WORDS = " ".join(PROSE).split()
GERMAN = [
    "Meine Schwester hat im letzten Frühling erfahren, dass sie ADHD hat, und war darüber sehr erleichtert.",
    "Seitdem hängt neben ihrer Tür eine Liste, auf der alle wichtigen Aufgaben des Tages stehen.",
]


def verdict_on(fetched, gate=True):
    verdict = examine(fetched, [ADHD, ATTENTION_DEFICIT], SETTINGS)
    if not (gate and verdict.validated_terms):
        return verdict
    measured = measure_page(verdict.text, ADHD.spans(verdict.text), SETTINGS)
    language = language_of(verdict.text, SETTINGS.language)
    return replace(verdict, details=gate_failures(language, verdict.schema_types, measured, SETTINGS))


def json_ld(content):
    return f'<script type="application/ld+json">{content}</script>'


def test_prose_passes_every_rule_and_keeps_its_lines():
    verdict = verdict_on(page())
    assert verdict.reasons == ()
    assert (verdict.judged, verdict.validated_terms) == (VALIDATION_REASONS, ("adhd",))
    assert verdict.text.split("\n") == PROSE


@pytest.mark.parametrize(
    ("fetched", "details"),
    [
        (page([]), {"no_main_text": ""}),
        (page(PROSE[1:], outside="Most read: ADHD"), {"term_not_in_main_text": ""}),
        (page([*PROSE, f"Again: {PROSE[0]} {PROSE[1]}"]), {"gopher_repetition": "duplicated_5_n_grams"}),
        (
            page([*PROSE, " ".join(map(str, range(100, 140)))]),
            {"gopher_quality": "gopher_below_alpha_threshold"},
        ),
        (
            page([PROSE[0], *(" ".join(WORDS[n : n + 3]) for n in range(22, 70, 3)), *PROSE[4:]]),
            {"fineweb_quality": "short_line_ratio"},
        ),
        (page(["It is ADHD.", *PROSE[1:], "We shall report back here."]), {"no_substance": "term_sentence"}),
        (
            page(GERMAN, json_ld('{"@type": "Product"}')),
            {
                "main_text_not_english": "de",
                "schema_type": "Product",
                "gopher_quality": "gopher_short_doc",
                "no_substance": "sentences|length",
            },
        ),
    ],
)
def test_each_rule_gives_its_own_reason(fetched, details):
    assert verdict_on(fetched).details == details


@pytest.mark.parametrize(
    ("head", "outside", "rejected"),
    [
        (json_ld('{"@graph": [{"about": {"@type": ["Thing", "QAPage"]}}],,}'), "", "QAPage"),
        (json_ld(r'{"@type": "http:\/\/schema.org\/JobPosting"}'), "", "JobPosting"),
        ("", '<div itemscope itemtype="https://schema.org/ItemList/"></div>', "ItemList"),
        ("", '<div typeof="schema:Product"></div>', "Product"),
        ('<meta property="og:type" content="music.album">', "", "MusicAlbum"),
        ('<meta name="DC.type" content="CollectionPage">', "", "CollectionPage"),
        (json_ld('[{"@type": "Product"}, {"@type": "BlogPosting"}]'), "", None),
        (json_ld('{"@type": "BreadcrumbList", "name": "Product"}'), "", None),
    ],
)
def test_schema_types_are_found_in_every_kind_of_markup(head, outside, rejected):
    assert verdict_on(page(head=head, outside=outside)).details.get("schema_type") == rejected


@pytest.mark.parametrize(
    ("stated", "outside", "expected"),
    [
        ("2018-03-04", "", ("2018-03-04", "stated")),
        ("2019-04-27", "", ("2019-04-27", "stated")),
        ("1995-01-01", "", ("1995-01-01", "stated")),
        ("2019-04-28", "", None),
        ("1994-12-31", "", None),
        ("", "© 2017 Somebody", ("2017-01-01", "guessed")),
        ("", "", (None, None)),
    ],
)
def test_a_date_has_its_source_and_lies_between_1995_and_two_days_after_capture(stated, outside, expected):
    head = f'<meta property="article:published_time" content="{stated}">'
    verdict = verdict_on(page(head=head, outside=outside), gate=False)
    if expected:
        assert (verdict.published, verdict.published_source) == expected
    else:
        assert verdict.published != stated


@pytest.mark.parametrize(
    ("term_sentence", "long_sentences", "length", "lack"),
    [
        ("ADHD makes ordinary mornings much worse.", 3, 500, ""),
        ("ADHD makes ordinary mornings much hard.", 3, 500, "term_sentence"),
        ("ADHD complicates ordinary mornings considerably.", 3, 500, "term_sentence"),
        ("ADHD makes ordinary mornings much worse.", 2, 500, "sentences"),
        ("ADHD makes ordinary mornings much worse.", 3, 499, "length"),
    ],
)
def test_substance_needs_all_three_at_their_thresholds(term_sentence, long_sentences, length, lack):
    text = (term_sentence + " a b c d e f g go." * long_sentences + " a b c d e f g").ljust(length, "g")
    failed = gate_failures("en", [], measure_page(text, [(0, 4)], SETTINGS), SETTINGS)
    assert failed.get("no_substance", "") == lack


def test_a_snippet_grows_left_then_right_and_is_cut_around_the_match():
    def snippet_of(text):
        return snippet(Sentences(text), ADHD.spans(text)[0], SETTINGS.snippets)

    a, b, c, d = (letter * 79 + "." for letter in "abcd")
    assert snippet_of(f"{a} {b}\nIt is ADHD! {c} {d}") == f"{a} {b} It is ADHD! {c}"
    assert snippet_of(f"It is ADHD! {a} {b} {c} {d}") == f"It is ADHD! {a} {b} {c}"
    assert snippet_of(f"{'x' * 900} ADHD {'y' * 900}") == f"{'x' * 297} ADHD {'y' * 297}"


@pytest.mark.parametrize(
    ("head", "outside", "stated"),
    [
        ('<meta property="article:modified_time" content="2018-03-04">', "", False),
        ('<meta name="last-modified" content="2018-03-04">', "", False),
        ('<meta itemprop="copyrightYear" content="2018">', "", False),
        (json_ld('{"dateModified": "2018-03-04T10:00:00Z"}'), "", False),
        ("", '<time class="updated" datetime="2018-03-04">4 March</time>', False),
        ("", '<span class="post-date">Last updated 4 March 2018</span>', False),
        ("", "<p>The fair opens on 2018-03-04.</p>", False),
        (json_ld('{"dateModified": "2019-01-01", "datePublished": "2018-03-04"}'), "", True),
        ("", '<time class="entry-date published updated" datetime="2018-03-04">4 March</time>', True),
        ("", "<p>Posted on 4 March 2018, updated on 1 January 2019</p>", True),
    ],
)
def test_only_a_date_that_is_given_as_that_of_publication_is_stated(head, outside, stated):
    verdict = verdict_on(page(head=head, outside=outside), gate=False)
    assert (verdict.published_source == "stated") == stated
    assert not stated or verdict.published == "2018-03-04"


def test_blank_lines_decide_nothing():
    def failed(gap):
        return gate_failures(
            "en", [], measure_page(gap.join(PROSE), ADHD.spans(PROSE[0]), SETTINGS), SETTINGS
        )

    assert [failed(gap) for gap in ("\n", "\n" * 9, "\r\n \r\n \r\n", "\n\xa0\n\t\n")] == [{}] * 4


@pytest.mark.parametrize(
    "sentences",
    [
        ["Dr. Lee and Prof. J. K. Rao met at St. Mary's.", "They agreed."],
        ["See autism.org.uk for 3.5 million reasons.", "Really!", "why not?", "it works."],
        [
            "Signs (e.g. Fidgeting) vary in the U.S. and abroad, as Li et al. found on Jan. 5.",
            "So do I.",
            "No.",
        ],
        ['She asked "is it ADHD?" and waited... for weeks.', '"It is."', "Good."],
        ["The teacher told us last week that our son\nmight have ADHD."],
        [
            "The teacher told us last week that our son\nmight need an assessment, and that a doctor\n"
            "could tell us within a month whether he has\nADHD or something else."
        ],
    ],
)
def test_a_sentence_goes_on_past_abbreviations_addresses_and_line_wraps(sentences):
    split = Sentences(
        "A long heading that has no full stop at its end and is no sentence\n" + " ".join(sentences)
    )
    assert [split.text[slice(*span)] for span in split.spans[1:]] == sentences
