import pytest

from ccaudit_core.text.masking import excerpt, mask, without_private_values

EMAILS = [
    "jane.roe@example.org",
    "JANE+news@mail.example.co.uk",
    "o'roe@example.org",
    '"jane roe"@example.org',
    "jane@[192.0.2.7]",
    "jürgen@münchen.example",
    "иван@пример.рф",
    "अजय@डाटा.भारत",
    "jane＠example．org",
    "jane%40example.org",
    "jane&#64;example.org",
    "jane\u200b@exam\xadple.org",
    "jane [at] example [dot] org",
    "jane(at)example.org",
    "jane {AT} example {DOT} co {DOT} uk",
    "jane dot roe at example dot org",
    "jane [dot] roe [at] example.org",
    "jane at gmail.com",
    "jane@gmail",
    "jane @ example . org",
    "jane@ example.org",
    "jane @example.org",
    "jane_at_example_dot_org",
]
PHONES = [
    "(202) 555-0143",
    "202.555.0143",
    "555-0143",
    "2025550143",
    "+44 (0)20 7946 0958",
    "+33 1 99 00 12 34",
    "01.99.00.12.34",
    "030 / 23125 678",
    "612 345 678",
    "202\xa0555\xa00143",
    "202 – 555 – 0143",
    "０３－１２３４－５６７８",
    "٠١٢٣٤٥٦٧٨٩",
    "+852 2014 2019",
    "1-800-EXAMPLE",
]
ORDINARY = [
    "from 2014 to 2019",
    "the years 2014-2019 and 1999–2004",
    "(1809 - 1865)",
    "2014 2015 2016",
    "on 2019-04-25 12:57:54, 25.04.2019 or 4/25/2019",
    "1,234,567 people, 12 000 000 euros, 3.500.000 or 25000000",
    "p = 0.0000123 and 3.141593",
    "meet at noon, or look at example.org",
    "follow @jane, 5 @ $3, really?! What?No; C# is fine",
    "https://example.org/@jane/2019/04/25/post",
    "std::vector at 12:57:54, Python 3.11.2",
]


@pytest.mark.parametrize(
    ("value", "shown"),
    [(email, "[e-mail]") for email in EMAILS]
    + [(phone, "[number]") for phone in PHONES]
    + [
        (address, "[address]") for address in ("192.0.2.17", "8.8.4.4", "2001:db8::7", "2001:db8:0:1:2:3:4:5")
    ],
)
def test_a_value_is_masked_whole_wherever_the_excerpt_is_cut(value, shown):
    assert mask(f"Use {value} today") == f"Use {shown} today"
    assert without_private_values(f"Use {value} today") == "Use \n today"
    for length in range(2, 20):
        assert f"Use {shown} today".startswith(excerpt(f"Use {value} today", length).rstrip("…"))


@pytest.mark.parametrize("text", ORDINARY)
def test_years_and_figures_stay(text):
    assert mask(text) == text


def test_a_list_of_years_is_read_in_one_way_only():
    """Trying each hyphen both as a range and as a separator would take hours."""
    assert mask("2019-" * 60 + "1234") == "[number]"


def test_a_cue_makes_years_a_phone_number():
    assert mask("Tel: 2014-2019") == "Tel: [number]"


@pytest.mark.parametrize(
    "url",
    [
        "https://jane:hunter2@example.org/a",
        "https://jane:hun@ter2@example.org/a",
        "https://jane:hun/ter2@example.org/a",
        "https://example.org/a?token=hunter2&b=1",
        "https://example.org/a?hunter2",
        "https://example.org/a?to=jane@example.org&key=hunter2",
        "https://example.org/a#access_token=hunter2",
        "https://example.org/a;jsessionid=hunter2",
    ],
)
def test_urls_inside_text_lose_credentials_and_queries(url):
    assert mask(f"See {url} now") == "See https://example.org/a now"


def test_no_word_of_a_urls_path_is_counted():
    assert without_private_values("See https://a.org/ada/diary and/or www.b.org/~bo.").split() == [
        "See",
        "https://a.org",
        "and/or",
        "www.b.org",
    ]


def test_text_that_shrinks_does_not_bring_a_halved_value_into_view():
    for padding in range(1380, 1400):
        assert excerpt(" " * padding + "jane.roe@example.org") == "[e-mail]"
        assert excerpt("a.org/?q=" + "x" * padding + " 202 555\n0143") == "a.org/ [number]"


@pytest.mark.parametrize("unit", ["a", "@", "a@", "1 ", "://a:", "?", "a.", " at ", "1:", "2019 ", "a dot "])
def test_long_runs_finish(unit):
    """Quadratic time would take minutes here."""
    assert mask(unit * 30_000 + " jane@example.org").endswith("[e-mail]")
