"""One section's template: its blocks, and a macro that words each kind of finding."""

from collections import ChainMap
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import jinja2
from jinja2.runtime import Macro
from markupsafe import Markup

from ccaudit_audit.engine import Finding
from ccaudit_audit.engine.results import Section
from ccaudit_core.errors import InputError

PLAIN_SECTION = "plain_section.md.j2"
ASIDE = "<!-- appendix -->"
SHARED_MACROS = ("macros/findings.md.j2", "macros/excluded.md.j2", "macros/comparison.md.j2")


class SectionTemplate:
    def __init__(self, environment: jinja2.Environment, section: Section) -> None:
        self.section, self._environment = section, environment
        self._shared = ChainMap(*(vars(environment.get_template(name).module) for name in SHARED_MACROS))
        self._template = environment.select_template([f"sections/{section.name}.md.j2", PLAIN_SECTION])
        facts = section.findings.facts if section.findings else {}
        self._context = self._template.new_context({"section": section, "facts": facts, "say": self._shared})
        if section.findings:
            # Runs the template's own `set` and `macro` lines, and leaves its blocks for later.
            self._context.blocks = {name: [lambda _: iter(())] for name in self._template.blocks}
            with self._line_numbers():
                "".join(self._template.root_render_func(self._context))
        self.is_about_the_whole = bool(self._context.vars.get("about_the_whole"))
        """Its numbers are scaled up from the part that `--read` drew."""
        self.offers_a_main_finding = bool(self._context.vars.get("is_main_finding", True))

    def block(self, name: str) -> Markup:
        if name not in self._template.blocks:
            return Markup()
        with self._line_numbers():
            return Markup("".join(self._template.blocks[name](self._context)).strip())

    def words(self, finding: Finding) -> dict[str, Any]:
        """On one line, and the part after `ASIDE`. The macro takes those of the numbers that it names."""
        macro = self._shared.new_child(self._context.vars).get(finding.kind)
        if not isinstance(macro, Macro):
            raise InputError(
                f"{self._template.filename}: no macro words the finding {finding.kind}. "
                f"Add {{% macro {finding.kind}() %}}, or copy today's template and edit that."
            )
        given = {**finding.numbers, "population": finding.population}
        with self._line_numbers():
            words = macro(**{name: value for name, value in given.items() if name in macro.arguments})
        parts = {"sentence": str(words), "aside": str(words).partition(ASIDE)[2]}
        return {name: Markup(" ".join(part.replace(ASIDE, " ").split())) for name, part in parts.items()}

    @contextmanager
    def _line_numbers(self) -> Iterator[None]:
        """Jinja gives an error the template's line for a whole template, but not for a part run by itself."""
        try:
            yield
        except Exception:
            self._environment.handle_exception()
