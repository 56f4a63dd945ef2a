import pytest

from ccaudit_core.text.html import main_text_of

FRENCH = "Le café de l’école reste ouvert à Noël, même quand il gèle et que personne ne vient déjeuner."
JAPANESE = "今日は天気が良いので、家族と一緒に公園へ散歩に行きました。とても楽しい一日でした。"


def html(text, head=""):
    return f"<html><head>{head}</head><body><article><p>{text}</p><p>{text[::-1]}</p></article></body></html>"


@pytest.mark.parametrize(
    ("text", "codec", "content_type", "head"),
    [
        (FRENCH, "cp1252", "text/html; charset=ISO-8859-1", ""),
        (FRENCH, "cp1252", "text/html", '<meta charset="windows-1252">'),
        (FRENCH, "utf-8", 'text/html; Charset="UTF-8"', '<meta charset="iso-8859-1">'),
        (FRENCH, "utf-8", "text/html; charset=nonsense", ""),
        (FRENCH, "utf-16", None, ""),
        (
            JAPANESE,
            "shift_jis",
            None,
            '<meta http-equiv="Content-Type" content="text/html; charset=Shift_JIS">',
        ),
        (JAPANESE, "euc_jp", "text/html;charset=EUC-JP", ""),
    ],
)
def test_a_page_is_read_in_its_declared_charset_and_keeps_its_lines(text, codec, content_type, head):
    assert main_text_of(html(text, head).encode(codec), content_type) == f"{text}\n{text[::-1]}"


@pytest.mark.parametrize("head", ['<meta charset="utf-8">', ""])
def test_a_body_cut_inside_a_character_keeps_its_accents(head):
    assert main_text_of((html(FRENCH, head) + "é").encode()[:-1], None).startswith(FRENCH)


@pytest.mark.parametrize("body", [b"", b"%PDF-1.4\x00\xff\xfe", b"<html><body></body></html>"])
def test_what_has_no_text_gives_none(body):
    assert main_text_of(body, None) == ""
