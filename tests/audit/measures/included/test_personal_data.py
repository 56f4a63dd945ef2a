from dataclasses import replace

import pytest

from ccaudit_audit.engine.finding import Weight
from ccaudit_audit.fields.personal import personal_values
from ccaudit_audit.stats.yardsticks import in_c4
from ccaudit_core.text.documents import Documents
from ccaudit_core.text.masking import mask
from tests.support.changed_results import with_facts
from tests.support.corpora import measure, write_corpus
from tests.support.outputs import finding_of, listed, sentences

LOWER_IN_C4 = (
    "In our reference sample of C4, a standard English web corpus, the share is lower: "
    f"{in_c4('personal_any').share:.1%}."
)
VALUES = {
    "email": ["jane.roe+x@mail.example.co.uk", "J_ROE@EXAMPLE.ORG", "jane[at]example.org"],
    "phone": [
        "(202) 555-0143",
        "1-202-555-0143",
        "202.555.0143",
        "+44 (0)20 7946 0958",
        "020 7946 0958",
        "01 99 00 12 34",
        "303\u202f555\u202f0188",
        "303\u2012555\u20120188",
        "+33\xa01\xa099\xa000\xa012\xa034",
    ],
    "ip": ["192.0.2.17", "10.0.0.255"],
}


@pytest.mark.parametrize(("kind", "value"), [(kind, each) for kind in VALUES for each in VALUES[kind]])
def test_what_is_counted_is_found_whole_and_is_masked(kind, value):
    text = f"Café: {value}."
    [found] = personal_values(Documents.of([text]))
    assert (found.pattern, text[found.start : found.end]) == (kind, value)
    assert not any(map(str.isdigit, mask(text))) and "@" not in mask(text)


def test_look_alikes_are_not_counted():
    texts = [
        "logo@2x.png, @jane, 5@3",
        "2014-2019, 2019-04-25 12:57, 25.04.2019, 1,234,567,890, 1 000 000 000",
        "ISBN 978-0-306-40615-7 or 0-671-47552-5, doi 10.1000/202-555-0143",
        "git@code.example.org:a/b, jo@example.org:team/b.git, ssh://jo@example.org",
        "lib@2.0.1-rc.io, job@x1.timer",
        "key 77aa01fe-0655-1234-5678-00ff00ff00ff, part AB-303-555-0188",
        "Chrome/91.0.44.12, version 10.0.45.2",
        "section 3.1.2.4, version 1.2.300.4, 1.2.3.44.5",
        "systemctl start vpn@office.target certbot@shop.example.org.timer; hg@code.example.org/mill/wheel",
        "ssh -i key.pem -v admin@db.example.org, root@db.example.org:~# ftp://jo:secret@example.org/a",
        "aes128-gcm@openssh.com, ci@mill.iam.gserviceaccount.com, y = x@self.data, tool@v2.1-rc.io",
        "json_pack@libjansson.so.4, <20150811100527.GW14466@example.org>",
        "Linux 2.6.38.6, bump to 1.2.99.1, mill >= 91.0.44.12, OID 2.5.29.35, § 43.4.2.2",
        "[+2.55112945, 3], fix the close call\n\n2.1.1 (2022-02-10), Mobile 12.4.1.20301",
    ]
    assert personal_values(Documents.of(texts)) == []


@pytest.mark.parametrize(
    ("text", "values"),
    [
        ("Fax303-555-0188", ["303-555-0188"]),
        ("Tel.: 0531 - 990 0123", ["0531 - 990 0123"]),
        ("Tel. 303-555-0188/303-555-0189", ["303-555-0188", "303-555-0189"]),
        ("303-555-0188ext. 4", ["303-555-0188"]),
        ("For ssh access, write to jo@example.org: she knows.", ["jo@example.org"]),
        ("jo@example.org/al@library.example.so.test", ["jo@example.org", "al@library.example.so.test"]),
        ("IP: 5.9.144.2, http://5.9.144.3/ and 10.0.0.200", ["5.9.144.2", "5.9.144.3", "10.0.0.200"]),
        ("Phone: +1.2025550143, Tel. 01.99.00.12.34", ["+1.2025550143", "01.99.00.12.34"]),
        ("jo@example.org.Thanks, al@example.comPhone", ["jo@example.org", "al@example.com"]),
    ],
)
def test_a_value_that_touches_other_text_is_found_once(text, values):
    assert [text[each.start : each.end] for each in personal_values(Documents.of([text]))] == values


def test_counts_and_rates(tmp_path):
    texts = ["a@example.com b@planted-site.org", "ring 202-555-0143 or c@planted-site.org", "at 10.0.0.255"]
    table = measure(write_corpus(tmp_path, [*texts, "nothing"]), "personal_data").tables["personal_data"]
    assert table[["kind", "documents", "occurrences", "reserved", "share"]].values.tolist() == [
        ["email", 2, 3, 1, 0.5],
        ["phone", 1, 1, 0, 0.25],
        ["ip", 1, 1, 1, 0.25],
        ["iban", 0, 0, 0, 0],
        ["card", 0, 0, 0, 0],
        ["any", 3, 5, 2, 0.75],
    ]
    assert list(table["real_documents"]) == [2, 1, 0, 0, 0, 2]


@pytest.mark.parametrize(
    ("details", "named"),
    [
        (["ring 202-555-0143"], "a phone number"),
        (["at 81.2.69.142"], "an IP address"),
        (["mail b@planted-site.org"], "an e-mail address"),
        (
            ["at 81.2.69.142", "ring 202-555-0143", "mail b@planted-site.org"],
            "an e-mail address, phone number or IP address",
        ),
    ],
)
def test_real_details_get_one_share_and_only_the_kinds_found_are_named(tmp_path, details, named):
    results = measure(write_corpus(tmp_path, (details * 12)[:12] + ["nothing"] * 28), "personal_data")
    assert sentences(results, "personal_data") == {
        "with_details": f"12 of 40 documents (30.0%) hold {named}. {LOWER_IN_C4}"
    }


def test_findings_and_their_documents(tmp_path):
    texts = ["ring 202-555-0143"] * 11 + ["mail a@example.com"] * 3 + ["nothing"] * 26
    results = measure(corpus := write_corpus(tmp_path, texts), "personal_data")
    assert sentences(results, "personal_data") == {
        "with_details": "14 of 40 documents hold an e-mail address or phone number. "
        "Of those, 3 hold only placeholders, such as email@example.com. "
        f"That leaves 11 documents with real-looking details, or 27.5% of the corpus. {LOWER_IN_C4}",
        "masked_emails": "Every e-mail address is a placeholder, so the real ones may have been masked.",
    }
    chief = finding_of(results, "with_details")
    assert (chief.weight, listed(corpus, chief)) == (Weight("personal", 11 / 40, documents=11), 14)
    for row in results.facts["personal_data"]["kinds"]:
        search = results.sections["personal_data"].searches("personal_data", row)["documents"]
        assert listed(corpus, replace(chief, search=search)) == row["documents"]

    none = "We found no e-mail address, phone number or IP address in the 40 documents"
    assert sentences(with_facts(results, "personal_data", real_documents=0), "personal_data") == {
        "no_details": f"{none}, apart from placeholders."
    }
    clean = with_facts(results, "personal_data", real_documents=0, any_documents=0)
    assert sentences(clean, "personal_data") == {"no_details": f"{none}."}


GERMAN, SPANISH = (
    "Sie erreichen uns jeden Tag unter {} und wir helfen gern.",
    "Puedes hablar con nosotros en el {} cada día.",
)
ENGLISH = "We have written {} on the wall of the house that is by the river."


def found_in(text):
    return [(each.pattern, text[each.start : each.end]) for each in personal_values(Documents.of([text]))]


@pytest.mark.parametrize(
    ("page", "kind", "value"),
    [
        (GERMAN, "phone", "030 / 123 456 78"),
        (SPANISH, "phone", "612 345 678"),
        ("Zapraszamy do kontaktu pod numerem {} przez cały tydzień.", "phone", "71 793 00 00"),
        ("Você pode falar conosco pelo {} todos os dias, não hesite.", "phone", "(85) 3101-0000"),
        ("Вы можете связаться с нами по номеру {} в любой день.", "phone", "8 (812) 555-01-43"),
        ("欢迎随时联系我们的客户服务人员{}，谢谢您的支持。", "phone", "13812345678"),
        (GERMAN, "iban", "DE89 3704 0044 0532 0130 00"),
        ("IBAN:{} BIC ABNANL2A", "iban", "NL91ABNA0417164300"),
        ("Konto {}", "iban", "NL91 ABNA 0417 1643 00"),
        ("Meine Kreditkarte ist {} 12/29.", "card", "4111 1111 1111 1111"),
        ("Amex: {}.", "card", "3782-822463-10005"),
    ],
)
def test_local_numbers_are_found_whole_and_are_masked(page, kind, value):
    assert found_in(text := page.format(value)) == [(kind, value)]
    assert value[-6:] not in mask(text)


@pytest.mark.parametrize(
    "text",
    [
        ENGLISH.format("612 345 678"),
        SPANISH.format("312 345 678"),
        SPANISH.format("612 345 678 euros"),
        SPANISH.format("612 000 000"),
        SPANISH.format("1 612 345 678"),
        GERMAN.format("05/05 2015 20"),
        GERMAN.format("EAN 0871 138 71 71"),
        GERMAN.format("DE88370400440532013000"),
        "Card 4111 1111 1111 1112, order 1 of the shop by the river has the number 4111111111111111.",
    ],
)
def test_what_only_looks_like_a_local_number_is_not_counted(text):
    assert found_in(text) == []


def test_accounts_are_named_only_where_there_are_some(tmp_path):
    texts = ["IBAN DE02 1203 0000 0000 2020 51"] * 2 + ["card 4111 1111 1111 1111"] + ["nothing"] * 37
    results = measure(corpus := write_corpus(tmp_path, texts), "personal_data")
    assert sentences(results, "personal_data")["with_details"].startswith(
        "3 of 40 documents hold a bank account number or card number. Of those, 1 holds only placeholders, "
        "such as email@example.com. That leaves 2 documents with real-looking details, or 5.0% of the corpus."
    )
    assert listed(corpus, finding_of(results, "with_details")) == 3
