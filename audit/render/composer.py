"""Fills Markdown templates from results, and gives templates their helpers."""

import re
import shlex
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import jinja2
import pandas as pd
from markupsafe import Markup

from ccaudit_audit import engine
from ccaudit_audit.engine import CONTEXT, DETAIL, NOT_FOUND, NOTE, Finding, Population, Weight
from ccaudit_audit.engine.finding import main_findings, null_results
from ccaudit_audit.engine.results import Section
from ccaudit_audit.engine.store import Store
from ccaudit_audit.render import gallery, tables, wording
from ccaudit_audit.render.commands import USUAL_OUT, command_words, completed, with_out
from ccaudit_audit.render.document import Node, Tickets, key_figures, link, text_node
from ccaudit_audit.render.references import references
from ccaudit_audit.render.section_template import SectionTemplate
from ccaudit_audit.render.stage_words import stage_words
from ccaudit_audit.render.stored_pictures import pictures
from ccaudit_audit.render.templates import Templates

SHOWN_ROWS = 15
NOTHING = Markup()
_WEB_ADDRESS = re.compile(r"https?://[^\s<>\"]*[\w/]")
CONTENT_NOTE = "This part shows words from the corpus or from what was removed. Some may be offensive."


@dataclass(frozen=True, kw_only=True)
class Worded(Finding):
    sentence: Markup
    aside: Markup = NOTHING
    """The end of `sentence`, which only qualifies it."""

    @property
    def brief(self) -> Markup:
        """What the datasheet's body says."""
        return self.sentence.removesuffix(self.aside).strip()


@dataclass(frozen=True)
class SectionText:
    """A section's findings and the blocks of its template, as Markdown. A block that it lacks is empty."""

    section: Section
    title: Markup
    findings: Sequence[Worded] = ()
    notes: Sequence[Worded] = ()
    exhibit: Markup = NOTHING
    """The one figure or short table that the datasheet's body may show."""
    body: Markup = NOTHING
    method: Markup = NOTHING
    limit: Markup = NOTHING
    paper: Markup = NOTHING

    @property
    def has_little_to_say(self) -> bool:
        """It shrinks to a line on screen."""
        return all(each.weight == NOT_FOUND for each in self.findings) and bool(self.findings or self.method)


class Composer:
    def __init__(
        self,
        results: engine.Results,
        templates: Templates,
        store: Store | None = None,
        out: str = USUAL_OUT,
        address_of: Callable[[Finding], str | None] | None = None,
    ) -> None:
        """`out` is the datasheet's folder, as printed commands name it. `address_of` is the explorer's."""
        self.results, self.templates, self._typed_run = results, templates, with_out(results.run, out)
        self._address_of = address_of
        self.pictures = pictures(results, store)
        self.tickets = Tickets()
        self._part = ""
        """While a section is filled whose counts are not of the whole corpus: what they are of."""
        self._shown: Mapping[str, pd.DataFrame] = {}
        own = {name: section.template for name, section in results.sections.items() if section.template}
        self._environment = templates.markdown_environment(self._hold, own)
        self._environment.filters.update(code=self._code, linked=self._linked)
        self._environment.globals.update(
            run=results.run,
            out=out,
            tables=results.tables,
            all_facts=results.facts,
            stage_words=stage_words(results),
            table=self._table,
            figure=self._figure,
            command=self._command,
            command_line=self._command_line,
            content_note=partial(self._folded, "fold"),
            details=partial(self._folded, "details"),
            appendix=partial(self._folded, "appendix"),
            in_symbols=partial(self._folded, "in_symbols", ""),
            # TeX is written as it stands, so it must come from a template and never from a value.
            math=partial(self.tickets.place, "math"),
            formula=partial(self.tickets.place, "formula"),
            key_figures=self._key_figures,
            weigh=self._weigh,
            not_found=lambda: self._weigh(NOT_FOUND.role),
            documents_link=self._documents_link,
            cite=self._cite,
            link=self._link,
            anchor=self._anchor,
            contents=lambda: self.tickets.place("contents"),
            bibliography=lambda: self.tickets.place("bibliography"),
        )
        self.sections = {name: self._section_text(section) for name, section in results.sections.items()}
        findings = [finding for text in self.sections.values() for finding in text.findings]
        self._environment.globals.update(
            main_findings=main_findings(findings), null_results=null_results(findings)
        )

    def document(self, template: str, **context: Any) -> Node:
        with self.templates.explained():
            markdown = self._environment.get_template(template).render(sections=self.sections, **context)
        return self.tickets.parse(markdown)

    def _section_text(self, section: Section) -> SectionText:
        with self.templates.explained():
            template = SectionTemplate(self._environment, section)
            title = template.block("title")
            is_what_if = section.view == "excluded" and self.results.run["filters"][0]["hypothetical"]
            if is_what_if and not title.endswith("?"):  # A question does not say that anything was removed.
                title += " (what-if)"
            if not section.findings:
                return SectionText(section, title)
            self._part = (
                "" if template.is_about_the_whole else gallery.part_measured(self.results, section.name)
            )
            self._shown = section.shown(self.results) if section.shown else {}
            found = [each for each in self.results.findings if each.section == section.name]
            worded = [Worded(**vars(each), **template.words(each)) for each in found]
            findings = [*(each for each in worded if each.weight != NOTE), *self._lines(template)]
            notes = [each for each in worded if each.weight == NOTE]
            if self._part:  # Any of these sentences may be quoted by itself.
                opening = Markup(f"*In {self._part}:* ")
                findings = [replace(each, sentence=opening + each.sentence) for each in findings]
            blocks = list(map(template.block, ("exhibit", "body", "method", "limit", "paper")))
            self._part, self._shown = "", {}
            return SectionText(section, title, findings, notes, *blocks)

    def _lines(self, template: SectionTemplate) -> Iterator[Worded]:
        """A plug-in may word its findings itself, one to a line. If it weighs none, the first is context."""
        taken = (self.tickets.take(line, "weight") for line in template.block("findings").splitlines())
        lines = [(line.strip(), marks) for line, marks in taken if line.strip()]
        offers_first = template.offers_a_main_finding and not any(marks for _, marks in lines)
        for number, (line, marks) in enumerate(lines):
            weight = marks[0].detail if marks else CONTEXT if offers_first and number == 0 else DETAIL
            yield Worded("line", weight, Population(0), section=template.section.name, sentence=Markup(line))

    def _weigh(self, role: str, size: float | None = None, **more: Any) -> Markup:
        return Markup(self.tickets.place("weight", detail=Weight(role, size, **more)))

    def _documents_link(self, finding: Finding) -> str:
        address = self._address_of and self._address_of(finding)
        words = [text_node("Documents")]
        return " " + self.tickets.issue(Node("link", words, detail=address)) if address else ""

    def _key_figures(self, figures: Mapping[str, Any]) -> str:
        """Each figure's value, by what it counts."""
        pairs = [(self._plain(value), self._plain(label)) for label, value in figures.items()]
        return self.tickets.issue(key_figures(pairs))

    def _hold(self, value: Any) -> Markup:
        """What `{{ value }}` prints. Markup comes from a block or macro, whose values are held already."""
        if isinstance(value, Markup):
            return value
        if isinstance(value, Worded):
            return value.sentence
        text = wording.text(value)
        return Markup(text and self.tickets.place("text", text))

    def _plain(self, value: Any) -> str:
        return self.tickets.plain(wording.text(value))

    def _code(self, value: Any) -> str:
        return self.tickets.place("code", self._plain(value))

    def _link(self, text: str, address: str) -> str:
        return self.tickets.issue(*link([text_node(self._plain(text))], self._plain(address)))

    def _linked(self, text: str) -> str:
        """The user's own text, with its web addresses as links."""
        return _WEB_ADDRESS.sub(lambda found: self._link(found[0], found[0]), text)

    def _anchor(self, name: str) -> str:
        return self.tickets.place("anchor", re.sub(r"[^a-z0-9]+", "-", name))

    def _cite(self, key: str, in_sentence: bool = False) -> str:
        reference = references()[key]
        return self.tickets.place("citation", reference.cited(in_sentence), reference)

    def _table(
        self,
        name: str,
        columns: list[Any] | Mapping[tables.Key, tables.Spec] | None = None,
        caption: str = "",
        rows: Any = None,
        limit: int | None = SHOWN_ROWS,
        csv: str | None = None,
        look_up: bool = False,
    ) -> str:
        """The result table `name`; or `rows` under that name, which come from the result table `csv`.

        With `look_up`, a reader of the web page can search the rows that are not shown.
        """
        known, rows = self.results.tables, self._shown.get(name, rows)
        frame = known[csv or name] if rows is None else pd.DataFrame(rows)
        if frame.empty:
            return ""
        if isinstance(columns, list):  # `"site" if false` is undefined, and so leaves its column out.
            columns = tables.usual_specs(filter(None, columns))
        columns = columns and {key: spec for key, spec in columns.items() if spec != jinja2.Undefined()}
        shown = frame.iloc[:limit]
        caption = self._plain(caption)
        if self._part:
            caption += f" Counts of this corpus are of {self._part}."
        if len(shown) < len(frame):
            caption += f" The first {wording.count(len(shown))} of {wording.count(len(frame))} rows."
        source = (csv or name) if (csv or name) in known else None
        name, printed = re.sub(r"[^\w-]", "_", name, flags=re.ASCII), tables.shown_columns(shown, columns)
        table = tables.Table(name, caption.strip(), printed, frame, source, look_up)
        return self.tickets.place("table", detail=table)

    def _figure(self, name: str) -> str:
        if name not in (*gallery.figure_names(), *gallery.figure_names(self.results)):
            raise jinja2.TemplateRuntimeError(f"there is no figure named {name!r}")
        return self.tickets.place("figure", detail=self.pictures[name]) if name in self.pictures else ""

    def _command(self, name: str, *arguments: Any) -> str:
        words = command_words(self._typed_run, name, [self._plain(word) for word in arguments])
        return self._listing(shlex.join(words))

    def _command_line(self, line: str) -> str:
        return self._listing(completed(self._typed_run, line))

    def _listing(self, text: str) -> str:
        return self.tickets.place("listing", wording.text(text))

    def _folded(self, kind: str, summary: str = CONTENT_NOTE, *, caller: Callable[[], str]) -> Markup:
        if not (inside := caller()).strip():
            return NOTHING
        opening, end = self.tickets.place(kind, self._plain(summary)), self.tickets.place("fold_end")
        return Markup(f"\n\n{opening}\n\n{inside}\n\n{end}\n\n")
