import pytest

from ccaudit_collect.pages.examine import examine
from ccaudit_collect.pages.sentences import Sentences, lack_of_substance, snippet
from ccaudit_collect.study.page_settings import PageSettings
from ccaudit_core.filters.study import PAGE_REASONS, VALIDATION_REASONS
from tests.support.page_material import ADHD, ATTENTION_DEFICIT, PROSE, page

SETTINGS = PageSettings()
WORDS = " ".join(PROSE).split()
GERMAN = [
    "Meine Schwester hat im letzten Frühling erfahren, dass sie ADHD hat, und war darüber sehr erleichtert.",
    "Seitdem hängt neben ihrer Tür eine Liste, auf der alle wichtigen Aufgaben des Tages stehen.",
]


def verdict_on(fetched, gate=True):
    return examine(fetched, [ADHD, ATTENTION_DEFICIT], SETTINGS, gate)


def json_ld(content):
    return f'<script type="application/ld+json">{content}</script>'


def test_prose_passes_every_rule_and_keeps_its_lines():
    verdict = verdict_on(page())
    assert verdict.reasons == ()
    assert (verdict.judged, verdict.validated_terms) == (PAGE_REASONS, ("adhd",))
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


def test_the_trend_track_meets_no_gate():
    verdict = verdict_on(page(GERMAN), gate=False)
    assert verdict.reasons == ()
    assert verdict.judged == VALIDATION_REASONS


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
    text = (term_sentence + " a b c d e f g h." * long_sentences + " a b c d e f g").ljust(length, "g")
    assert lack_of_substance(Sentences(text), [(0, 4)], SETTINGS.substance) == lack


def test_a_snippet_grows_left_then_right_and_is_cut_around_the_match():
    def snippet_of(text):
        return snippet(Sentences(text), ADHD.spans(text)[0], SETTINGS.snippets)

    a, b, c, d = (letter * 79 + "." for letter in "abcd")
    assert snippet_of(f"{a} {b}\nIt is ADHD! {c} {d}") == f"{a} {b} It is ADHD! {c}"
    assert snippet_of(f"It is ADHD! {a} {b} {c} {d}") == f"It is ADHD! {a} {b} {c}"
    assert snippet_of(f"{'x' * 900} ADHD {'y' * 900}") == f"{'x' * 297} ADHD {'y' * 297}"
