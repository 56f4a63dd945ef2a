import pytest

from ccaudit_collect.stages.triage import Triage, directory_signs, directory_values, url_rules
from ccaudit_collect.study.reading import load_study, parse_study
from ccaudit_collect.study.thresholds import directory_thresholds
from tests.support.crawl_replica import prose

STUDY = load_study(None)
MENU = "\n".join(["Acne", "ADHD", "Allergy", "Asthma", "Back Pain", "Colds", "Diabetes", "Eczema"] * 3)


def verdict(text, study=STUDY):
    return Triage(study).judge(text, study.terms[0].spans(text))


def directory_features(text, settings):
    return directory_signs(directory_values(text, settings), vars(settings))


@pytest.mark.parametrize(
    ("url", "rules"),
    [
        ("https://a.org/Tags/adhd", ["url:tag"]),
        ("https://a.org/categories", ["url:category"]),
        ("https://a.org/forum/?q=adhd", ["url:forum", "url:search query"]),
        ("https://a.org/vintage/tagline?faq=1", []),
        ("https://forum/a", []),
        ("https://a.org/board/viewtopic.php?t=7", ["url:viewtopic"]),
        ("https://a.org/search.aspx", ["url:search"]),
        ("https://a.org/my-first-job.php", []),
        ("https://buy-cialis.example/", ["host:cialis"]),
        ("https://bestcasino.example/", ["host:casino"]),
        ("https://adhd-specialist.example/casino", []),
        ("https://socialism.pharmacy.sloth.abetting.example/", []),
    ],
)
def test_url_rules(url, rules):
    assert url_rules(url, STUDY.triage) == rules


def test_a_signature_counts_across_lines_but_only_within_the_window():
    def rules(gap):
        text = "Add\n to  CART" + "." * gap + "adhd"
        return verdict(text).rules

    assert (rules(1987), rules(1988)) == (["signature:add to cart"], [])


def test_a_study_may_have_no_signatures():
    study = parse_study("name: A\ncrawls: [CC-MAIN-2019-18]\nterms: [a]\ntriage: {signatures: []}", "file")
    assert verdict("Add to cart. a", study).rules == []


def test_a_menu_is_a_directory_and_prose_is_not():
    assert verdict(MENU).rules == ["directory"]
    assert all(
        directory_features(
            f"A B C D E F\nSymptoms\nDiseases\nA to Z\n{MENU}", STUDY.triage.directory
        ).values()
    )
    talk = "I'd say it's a lot, I'm sure y'all don't. " + prose(1, "ADHD").replace("\n", " ")
    assert not any(directory_features(talk, STUDY.triage.directory).values())


@pytest.mark.parametrize(
    ("line", "signature"),
    [
        ("My autistic son had a meltdown at the supermarket checkout", None),
        ("Autism is not a cognitive disability", None),
        ("Autism Is Not a Cognitive Disability", None),
        ("Cognitive disability affects how some people learn.", None),
        ("She reads better with more line height and a plain font.", None),
        ("Checkout", "checkout"),
        ("Proceed to checkout", "checkout"),
        ("Home | My account and orders | checkout | Help with sizes", "checkout"),
        ("Home About us My account Checkout", "checkout"),
        ("Cognitive Disability Profile Assists with reading and focusing", "cognitive disability"),
        ("By using this site you agree to accept cookies from us.", "accept cookies"),
        ("Our website uses cookies. You may accept cookies or leave.", "accept cookies"),
        ("We stood at the checkout for ages.\nCheckout", "checkout"),
    ],
)
def test_signatures_fire_on_furniture_and_not_on_running_prose(line, signature):
    assert verdict(f"{line}\n{prose(1, 'ADHD')}").rules == [f"signature:{signature}"] * bool(signature)


@pytest.mark.parametrize("above", ["Skip to content\nADHD", MENU * 12])
def test_an_article_survives_a_menu_that_names_the_term_first(above):
    text = f"{above}\n{prose(1, 'ADHD', sentences=60)}"
    assert Triage(STUDY).judge(text, [next(STUDY.terms[0].spans(text))]).rules
    assert verdict(text).rules == []


def test_the_thresholds_that_decide_a_hit_are_those_whose_step_turns_its_verdict():
    moved = [
        (each.key, STUDY.triage.directory.model_copy(update={each.name: value}))
        for each in directory_thresholds(STUDY)
        for value in (each.stricter, each.looser)
    ]
    seen = set()
    for sentences in range(0, 12):
        text = f"{MENU}\n{prose(1).replace('.', '')[: 80 * sentences]}"
        now, turned = verdict(text), set()
        for key, directory in moved:
            triage = STUDY.triage.model_copy(update={"directory": directory})
            if verdict(text, STUDY.model_copy(update={"triage": triage})).rules != now.rules:
                turned.add(key)
        assert set(now.decided_by) == turned
        seen.add((bool(now.rules), bool(turned)))
    assert {(True, True), (False, True)} <= seen
