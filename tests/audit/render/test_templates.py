import shutil

import pytest

from ccaudit_audit.render.composer import Composer
from ccaudit_audit.render.templates import Templates
from ccaudit_audit.render.writers.markdown import MarkdownWriter
from ccaudit_core.errors import InputError
from tests.support.planted_results import planted_results


def composer_with(folder, overview):
    (folder / "sections").mkdir()
    (folder / "sections/overview.md.j2").write_bytes(overview.encode())
    (folder / "page.md.j2").write_text(
        "{% for line in sections.overview.findings %}- {{ line }}\n{% endfor %}"
    )
    return Composer(planted_results(planted=False), Templates(folder))


def test_a_users_template_replaces_ours(tmp_path):
    template = (
        "\ufeff{% set n = facts.documents %}\r\n{% block findings %}\r\n  {% if n %}\r\n"
        "Some{% if n > 1 %} *more*{% endif %}\r\n  {% endif %}\r\n{{ n | count }}\r\n{% endblock %}"
    )
    assert (
        MarkdownWriter().write(composer_with(tmp_path, template).document("page.md.j2"))
        == "- Some *more*\n- 12,345\n"
    )


def test_a_template_compiled_earlier_gives_the_same_page_until_it_is_changed(tmp_path):
    for word in ("first", "first", "second"):
        shutil.rmtree(tmp_path / "sections", ignore_errors=True)
        composer = composer_with(tmp_path, '{% block findings %}{{ "' + word + '" | code }}{% endblock %}')
        assert MarkdownWriter().write(composer.document("page.md.j2")) == f"- `{word}`\n"


def test_listed_columns_get_their_usual_headings_and_an_interval_the_style_before_it(tmp_path):
    template = """{% block body %}{{ table("planted", [
      "top_site", "bytes", "absent" if false, ("share", "Of all"), "interval", ("gap", "Gap", "points", 2),
      "gap_interval"], rows=[{"top_site": "a.org", "bytes": 2500, "share": 0.25, "low": 0.1, "high": 0.5,
      "gap": 0.03, "gap_low": 0.01, "gap_high": 0.05}]) }}{% endblock %}"""
    composer = composer_with(tmp_path, template)
    *_, headings, _, row = (
        MarkdownWriter().write(composer.tickets.parse(composer.sections["overview"].body)).splitlines()
    )
    assert headings == "| Top site | Text | Of all | 95% interval | Gap | 95% interval |"
    assert row == "| a.org | 2.5 kB | 25.0% | 10.0% to 50.0% | 3.00 | 1.00 to 5.00 |"


@pytest.mark.parametrize(
    "fault", ["{{ facts.nothing }}", "{% iff x %}", '{{ figure("none") }}', "{{ 1 | nofilter }}"]
)
def test_a_fault_in_it_is_one_line_with_its_place(tmp_path, fault):
    with pytest.raises(InputError, match=r"overview\.md\.j2, line 3: .* Mend the template"):
        composer_with(tmp_path, "{% block body %}\n{# A comment #}\n" + fault + "\n{% endblock %}")


def test_a_template_that_would_replace_nothing_is_refused(tmp_path):
    (tmp_path / "overview.md.j2").write_text("")
    with pytest.raises(InputError, match=r"holds none of .* sections/overview\.md\.j2"):
        Templates(tmp_path)
    with pytest.raises(InputError, match="no such folder"):
        Templates(tmp_path / "absent")
