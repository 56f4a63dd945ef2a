"""A document as one HTML page that needs no other file."""

import base64
import json
import struct
from dataclasses import replace
from html import escape

from markupsafe import Markup

from ccaudit_audit.engine import Finding
from ccaudit_audit.render.document import Node
from ccaudit_audit.render.tables import NARROWEST_WRAPPED, Column, Table
from ccaudit_audit.render.templates import Templates
from ccaudit_audit.render.writers.base import Writer

MAX_LOOK_UP_ROWS = 20_000  # About 1 MB of the page.
_TAGS = {"em": "em", "strong": "strong", "paragraph": "p", "blockquote": "blockquote"}
_TAGS |= {"bullet_list": "ul", "ordered_list": "ol", "list_item": "li"}


class HtmlWriter(Writer):
    frames = {kind: (f"<{tag}>", f"</{tag}>") for kind, tag in _TAGS.items()}
    has_menu = False
    """Whether the page leads to the explorer's other pages."""

    def text(self, node: Node) -> str:
        return escape(node.text, quote=False)

    citation = text

    def code(self, node: Node) -> str:
        return f"<code>{escape(node.text)}</code>"

    def link(self, node: Node) -> str:
        return f'<a href="{escape(node.detail)}">{self.inline(node)}</a>'

    def heading(self, node: Node) -> str:
        anchor = f' id="{escape(node.text)}"' if node.text else ""
        return f"<h{node.detail}{anchor}>{self.inline(node)}</h{node.detail}>"

    def contents(self, node: Node) -> str:
        return (
            '<a class="to-contents" href="#contents">Contents</a>'
            f'<nav id="contents" aria-label="Contents"><p class="title">Contents</p>{self.blocks(node)}</nav>'
        )

    def listing(self, node: Node) -> str:
        return f"<pre>{self.code(node)}</pre>"

    def fold(self, node: Node) -> str:
        summary = f"<summary><strong>Content note.</strong> {self.text(node)}</summary>"
        return f'<details class="content-note">{summary}\n{self.blocks(node)}</details>'

    def details(self, node: Node) -> str:
        return f"<details><summary>{self.text(node)}</summary>\n{self.blocks(node)}</details>"

    def appendix(self, node: Node) -> str:
        """Its list of contents stays outside the fold, as the page's menu."""
        menu = "".join(map(self.write, node.walk("contents")))
        blocks = [each for each in node.children if each.kind != "contents"]
        rest = super().appendix(replace(node, children=blocks))
        return f'<details class="appendix"><summary>{self.text(node)}</summary>\n{rest}</details>{menu}'

    def key_figures(self, node: Node) -> str:
        items = (f"<li><strong>{escape(value)}</strong> {escape(label)}</li>" for value, label in node.detail)
        return f'<ul class="key-figures">{"".join(items)}</ul>'

    def figure(self, node: Node) -> str:
        picture, number = node.detail, self.numbered(node)
        width, height = struct.unpack(">II", picture.png[16:24])
        source = "data:image/png;base64," + base64.b64encode(picture.png).decode()
        files = {kind.upper(): f"figures/{picture.name}.{kind}" for kind in ("pdf", "png", "csv")}
        image = f'<img alt="{escape(picture.alt)}" width="{width}" height="{height}" src="{source}">'
        return (
            f'<figure class="picture" id="figure-{escape(picture.name)}">{_scrolling(number, image)}\n'
            f"{_caption(number, picture.caption, files)}</figure>"
        )

    def table(self, node: Node) -> str:
        table, number = node.detail, self.numbered(node)
        head = "".join(
            f'<th scope="col"{_class(table, each)}>{escape(each.heading)}</th>' for each in table.columns
        )
        body = "\n".join(
            f"<tr>{''.join(self._cell(table, column, row) for column in table.columns)}</tr>"
            for row in range(len(table.rows))
        )
        # Sorting only the first rows of a longer table would show a false top ten.
        whole = " data-whole" if len(table.rows) == len(table.frame) else ""
        markup = f"<table{whole}><thead><tr>{head}</tr></thead>\n<tbody>{body}</tbody></table>"
        caption = _caption(number, table.caption, {"CSV": table.csv} if table.csv else {})
        more = self._rows_to_look_up(table) if table.look_up and not whole else ""
        return f'<figure class="table">{caption}\n{_scrolling(number, markup)}{more}</figure>'

    def address(self, table: Table, column: Column, row: int) -> str | None:
        """Where a cell leads. In a published page, nowhere."""
        return None

    def address_of(self, finding: Finding) -> str | None:
        """Where a finding leads, likewise."""
        return None

    def _cell(self, table: Table, column: Column, row: int) -> str:
        order = "" if column.order[row] is None else f' data-order="{column.order[row]:.12g}"'
        text, address = escape(column.cells[row]), self.address(table, column, row)
        content = f'<a href="{escape(address)}">{text}</a>' if address else text
        return f"<td{_class(table, column)}{order}>{content}</td>"

    def _rows_to_look_up(self, table: Table) -> str:
        columns = table.longer_columns(MAX_LOOK_UP_ROWS)
        data = {"total": len(table.frame), "columns": [column.cells for column in columns]}
        # With "<" escaped, no cell can end the element.
        content = json.dumps(data, separators=(",", ":")).replace("<", "\\u003c")
        return f'<script type="application/json">{content}</script>'


def _class(table: Table, column: Column) -> str:
    is_wide = column.characters > NARROWEST_WRAPPED
    names = ["number"] if column.numeric else ["wide"] if is_wide else []
    names += ["name"] if column is table.naming_column else []
    return f' class="{" ".join(names)}"' if names else ""


def _scrolling(label: str, content: str) -> str:
    return f'<div class="scroll" role="group" aria-label="{label}" tabindex="0">{content}</div>'


def _caption(number: str, caption: str, files: dict[str, str]) -> str:
    links = " ".join(f'<a href="{escape(path)}">{kind}</a>' for kind, path in files.items())
    words = f"<strong>{number}.</strong> {escape(caption)}"
    return f'<figcaption>{words} <span class="files">{links}</span></figcaption>'


def html_page(document: Node, templates: Templates, writer: HtmlWriter | None = None) -> str:
    writer = writer or HtmlWriter()
    body = Markup(writer.write(document))
    return templates.fill("html/page.html.j2", title=document.title, body=body, has_menu=writer.has_menu)
