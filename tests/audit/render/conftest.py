import json

import pytest

from ccaudit_audit.render.output import write_datasheet
from tests.support import planted_results as planted


@pytest.fixture(scope="session")
def templates(tmp_path_factory):
    folder = tmp_path_factory.mktemp("templates")
    (folder / "sections").mkdir()
    (folder / "sections/planted.md.j2").write_text(planted.SECTION, encoding="utf-8")
    (folder / "sections/overview.md.j2").write_text("{% block title %}Size{% endblock %}", encoding="utf-8")
    return folder


@pytest.fixture(scope="session")
def sheet(tmp_path_factory, templates):
    """The datasheet of the planted results, with hostile answers."""
    out = tmp_path_factory.mktemp("sheet é")
    hostile = [*planted.HOSTILE, planted.OTHER_SCRIPTS, planted.TERMINAL_ESCAPE]
    answers = [
        "title: A <i>title</i> & $5",
        "licence: CC BY 4.0",
        "published: 2025-03-31",
        "creators: [One, Two]",
        "report_problems: At https://example.org/issues?a=1&b=%20#top.",
        f"purpose: {json.dumps(hostile, ensure_ascii=False)}",
    ]
    (out / "answers.yaml").write_text("\n".join(answers), encoding="utf-8")
    write_datasheet(planted.planted_results(), out, templates=templates)
    return out
