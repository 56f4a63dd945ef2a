"""Fills Markdown templates from results, and gives templates their helpers."""

import re
import shlex
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

import jinja2
import pandas as pd
from markupsafe import Markup

from ccaudit_audit.engine.results import Results, Section
from ccaudit_audit.engine.store import Store
from ccaudit_audit.render import gallery, ranking, tables, wording
from ccaudit_audit.render.commands import USUAL_OUT, command_words, completed, with_out
from ccaudit_audit.render.document import Node, Tickets, key_figures, link
from ccaudit_audit.render.references import references
from ccaudit_audit.render.stored_pictures import pictures
from ccaudit_audit.render.templates import Templates

SHOWN_ROWS = 15
NOTHING = Markup()
_WEB_ADDRESS = re.compile(r"https?://[^\s<>\"]*[\w/]")
PLAIN_SECTION = "plain_section.md.j2"
CONTENT_NOTE = (
    "This part shows words that the blocklist holds, or text that it removes. Much of it is offensive."
)


@dataclass(frozen=True)
class SectionText:
    """The blocks of a section's template, as Markdown. A block that the template lacks is empty."""

    section: Section
    title: Markup
    findings: tuple[Markup, ...] = ()
    body: Markup = NOTHING
    method: Markup = NOTHING
    limit: Markup = NOTHING
    paper: Markup = NOTHING
    marked: tuple[ranking.Finding, ...] = ()
    """The findings that may open the datasheet."""

    @property
    def has_little_to_say(self) -> bool:
        """It shrinks to a line on screen."""
        nulls = [each for each in self.marked if each.weight.kind == ranking.NOT_FOUND]
        return len(nulls) == len(self.findings) and bool(self.findings or self.method)


@contextmanager
def _template_line_numbers(environment: jinja2.Environment) -> Iterator[None]:
    """Jinja does this for a whole template, but not for a block that is run by itself."""
    try:
        yield
    except Exception:
        environment.handle_exception()


class Composer:
    def __init__(
        self, results: Results, templates: Templates, store: Store | None = None, out: str = USUAL_OUT
    ) -> None:
        """`out` is the datasheet's folder, as printed commands name it."""
        self.results, self.templates, self._typed_run = results, templates, with_out(results.run, out)
        self.pictures = pictures(results, store)
        self._tickets = Tickets()
        self._part: Any = None
        """While a section is filled whose counts are not of the whole corpus: what they are of."""
        own = {name: section.template for name, section in results.sections.items() if section.template}
        self._environment = templates.markdown_environment(self._hold, own)
        self._environment.filters.update(code=self._code, linked=self._linked)
        self._environment.globals.update(
            run=results.run,
            out=out,
            tables=results.tables,
            all_facts=results.facts,
            table=self._table,
            figure=self._figure,
            command=self._command,
            command_line=self._command_line,
            content_note=self._content_note,
            details=self._details,
            key_figures=self._key_figures,
            weigh=self._weigh,
            not_found=lambda: self._weigh(ranking.NOT_FOUND),
            cite=self._cite,
            link=self._link,
            anchor=self._anchor,
            contents=lambda: self._tickets.issue(Node("contents")),
            bibliography=lambda: self._tickets.issue(Node("bibliography")),
        )
        self.sections = {name: self._section_text(section) for name, section in results.sections.items()}
        marked = [finding for text in self.sections.values() for finding in text.marked]
        self._environment.globals.update(
            main_findings=ranking.main_findings(marked), null_results=ranking.null_results(marked)
        )

    def document(self, template: str, **context: Any) -> Node:
        with self.templates.explained():
            markdown = self._environment.get_template(template).render(sections=self.sections, **context)
        return self._tickets.parse(markdown)

    def placed(self, node: Node) -> str:
        """What a template prints to put this node in its document."""
        return self._tickets.issue(node)

    def _section_text(self, section: Section) -> SectionText:
        with self.templates.explained(), _template_line_numbers(self._environment):
            template = self._environment.select_template([f"sections/{section.name}.md.j2", PLAIN_SECTION])
            facts = section.findings.facts if section.findings else {}
            context = template.new_context({"section": section, "facts": facts})

            def block(name: str) -> Markup:
                return Markup(
                    "".join(template.blocks[name](context)).strip() if name in template.blocks else ""
                )

            if not section.findings:
                return SectionText(section, block("title"))
            # Runs the template's own `set` and `macro` lines, so that its blocks can use them.
            "".join(template.root_render_func(context))
            lines = [self._tickets.take(line, "weight") for line in block("findings").splitlines()]
            weighed = [(Markup(line.strip()), marks) for line, marks in lines if line.strip()]
            is_a_part = self.results.run.get("read") and not context.vars.get("about_the_whole")
            one_in = self.results.one_in(section.name)
            parts = [one_in and f"a random sample of one document in {one_in}", is_a_part and "the part read"]
            self._part = " of ".join(part for part in parts if part)
            if self._part:  # Any of these sentences may be quoted by itself.
                weighed = [(Markup(f"*In {self._part}:* ") + sentence, marks) for sentence, marks in weighed]
            findings = tuple(sentence for sentence, _ in weighed)
            marked = [
                ranking.Finding(section.name, sentence, mark.detail)
                for sentence, marks in weighed
                for mark in marks
            ]
            if findings and not marked and context.vars.get("is_main_finding", True):
                marked = [ranking.Finding(section.name, findings[0], ranking.Weight(ranking.CONTEXT))]
            body, method, limit, paper = map(block, ("body", "method", "limit", "paper"))
            self._part = None
            return SectionText(section, block("title"), findings, body, method, limit, paper, tuple(marked))

    def _weigh(self, kind: str, size: float | None = None, **more: Any) -> Markup:
        return Markup(self._tickets.issue(Node("weight", detail=ranking.Weight(kind, size, **more))))

    def _key_figures(self, figures: Mapping[str, Any]) -> str:
        """Each figure's value, by what it counts."""
        pairs = [(self._plain(value), self._plain(label)) for label, value in figures.items()]
        return self._tickets.issue(key_figures(pairs))

    def _hold(self, value: Any) -> Markup:
        """What `{{ value }}` prints. Markup comes from a block or macro, whose values are held already."""
        if isinstance(value, Markup):
            return value
        text = wording.text(value)
        return Markup(text and self._tickets.issue(Node("text", text=text)))

    def _plain(self, value: Any) -> str:
        return self._tickets.plain(wording.text(value))

    def _code(self, value: Any) -> str:
        return self._tickets.issue(Node("code", text=self._plain(value)))

    def _link(self, text: str, address: str) -> str:
        return self._tickets.issue(*link([Node("text", text=self._plain(text))], self._plain(address)))

    def _linked(self, text: str) -> str:
        """The user's own text, with its web addresses as links."""
        return _WEB_ADDRESS.sub(lambda found: self._link(found[0], found[0]), text)

    def _anchor(self, name: str) -> str:
        return self._tickets.issue(Node("anchor", text=re.sub(r"[^a-z0-9]+", "-", name)))

    def _cite(self, key: str, in_sentence: bool = False) -> str:
        reference = references()[key]
        return self._tickets.issue(Node("citation", text=reference.cited(in_sentence), detail=reference))

    def _table(
        self,
        name: str,
        columns: Mapping[tables.Key, tables.Spec] | None = None,
        caption: str = "",
        rows: Any = None,
        limit: int | None = SHOWN_ROWS,
        csv: str | None = None,
        look_up: bool = False,
    ) -> str:
        """The result table `name`; or `rows` under that name, which come from the result table `csv`.

        With `look_up`, a reader of the web page can search the rows that are not shown.
        """
        known = self.results.tables
        frame = known[csv or name] if rows is None else pd.DataFrame(rows)
        if frame.empty:
            return ""
        shown = frame.iloc[:limit]
        caption = self._plain(caption) + (
            f" Counts of this corpus are of {self._part}." if self._part else ""
        )
        if len(shown) < len(frame):
            caption += f" The first {wording.count(len(shown))} of {wording.count(len(frame))} rows."
        source = (csv or name) if (csv or name) in known else None
        table = tables.Table(
            re.sub(r"[^\w-]", "_", name, flags=re.ASCII),
            caption.strip(),
            tables.shown_columns(shown, columns),
            frame,
            source,
            look_up,
        )
        return self._tickets.issue(Node("table", detail=table))

    def _figure(self, name: str) -> str:
        if name not in (*gallery.figure_names(), *gallery.figure_names(self.results)):
            raise jinja2.TemplateRuntimeError(f"there is no figure named {name!r}")
        return (
            self._tickets.issue(Node("figure", detail=self.pictures[name])) if name in self.pictures else ""
        )

    def _command(self, name: str, *arguments: Any) -> str:
        words = command_words(self._typed_run, name, [self._plain(word) for word in arguments])
        return self._listing(shlex.join(words))

    def _command_line(self, line: str) -> str:
        return self._listing(completed(self._typed_run, line))

    def _listing(self, text: str) -> str:
        return self._tickets.issue(Node("listing", text=wording.text(text)))

    def _content_note(self, note: str = CONTENT_NOTE, *, caller: Callable[[], str]) -> Markup:
        return self._folded(Node("fold", text=self._plain(note)), caller())

    def _details(self, summary: str, *, caller: Callable[[], str]) -> Markup:
        """Folded on screen, and printed in full."""
        return self._folded(Node("details", text=self._plain(summary)), caller())

    def _folded(self, opening: Node, inside: str) -> Markup:
        if not inside.strip():
            return NOTHING
        end = Node("fold_end")
        return Markup(f"\n\n{self._tickets.issue(opening)}\n\n{inside}\n\n{self._tickets.issue(end)}\n\n")
