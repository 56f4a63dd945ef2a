import pytest

from ccaudit_core.errors import InputError
from ccaudit_core.filters.blocklist import blocklist_entries, choose_blocklist, matcher_of
from ccaudit_core.text.words import Words
from tests.support import plain_c4

TEXTS = ["A RAT.", "frustration", "rat_race and rat2", "a Dark Alley!", "dark, alley", "Café", "", " . "]
FOUND = [["rat"], [], [], ["dark alley"], [], ["café"], [], []]


def matches(folder, content, encoding=None):
    (path := folder / "list.txt").write_bytes(content)
    return matcher_of(
        blocklist_entries(choose_blocklist(f"{path}@{encoding}" if encoding else path, True))
    ).terms_in_each(Words.of(TEXTS))


@pytest.mark.parametrize(
    "typed",
    [
        "rat\ndark alley\ncafé",
        "\ufeffRat \r\n\r\n  DARK  Alley\t\r\nCafé\r\nrat\r\n\r\n",
        "rat\rdark\xa0alley\rcafe\u0301\r",
        '# Mine, from May\n#\nrat,\ndark alley,\ncafé,\n"well, well"',
        'sep=;\nrat;;\n"dark alley";;\n;;\ncafé;;\n',
    ],
)
def test_a_list_as_people_type_it(tmp_path, typed):
    assert matches(tmp_path, typed.encode()) == FOUND


def test_another_encoding_is_named_or_stated(tmp_path):
    content = "rat\ndark alley\ncafé\n".encode("cp1252")
    with pytest.raises(InputError, match="@cp1252"):
        matches(tmp_path, content)
    assert matches(tmp_path, content, "cp1252") == FOUND


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"\n \n", "no entries"),
        (b"rat, dark alley", "line 1: a comma"),
        (b"\nrat\t3\n", "line 2: a comma"),
        (b'["rat", "dark alley"]', "line 1: a comma"),
        (b'[\n"rat",\n"dark alley"\n]', "JSON"),
        (b"Word\nrat", "heading"),
        (b"Blacklist:\nrat", "heading"),
    ],
)
def test_a_list_that_could_be_misread_is_refused(tmp_path, content, message):
    with pytest.raises(InputError, match=message):
        matches(tmp_path, content)


def test_c4s_list_agrees_with_c4s_regular_expression(resources, real_pages):
    file = choose_blocklist(None, True)
    entries = file.read_bytes().decode().strip().split("\n")
    matcher = matcher_of(blocklist_entries(file))
    assert matcher.terms == entries
    texts = [*real_pages, *(f"({entry})" for entry in entries), *(f"x{entry}_" for entry in entries)]
    found = [bool(each) for each in matcher.terms_in_each(Words.of(texts))]
    assert found == [plain_c4.has_entry(text, entries) for text in texts]
