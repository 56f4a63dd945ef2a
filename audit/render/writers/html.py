"""A document as one HTML page that needs no other file."""

import base64
import struct
from html import escape

from markupsafe import Markup

from ccaudit_audit.render.document import Node
from ccaudit_audit.render.tables import NARROWEST_WRAPPED
from ccaudit_audit.render.templates import Templates
from ccaudit_audit.render.writers.base import Writer


class HtmlWriter(Writer):
    def text(self, node: Node) -> str:
        return escape(node.text, quote=False)

    citation = text

    def code(self, node: Node) -> str:
        return f"<code>{escape(node.text)}</code>"

    def em(self, node: Node) -> str:
        return f"<em>{self.inline(node)}</em>"

    def strong(self, node: Node) -> str:
        return f"<strong>{self.inline(node)}</strong>"

    def link(self, node: Node) -> str:
        return f'<a href="{escape(node.detail)}">{self.inline(node)}</a>'

    def heading(self, node: Node) -> str:
        anchor = f' id="{escape(node.text)}"' if node.text else ""
        return f"<h{node.detail}{anchor}>{self.inline(node)}</h{node.detail}>"

    def paragraph(self, node: Node) -> str:
        return f"<p>{self.inline(node)}</p>"

    def bullet_list(self, node: Node) -> str:
        return f"<ul>{self.blocks(node)}</ul>"

    def ordered_list(self, node: Node) -> str:
        return f"<ol>{self.blocks(node)}</ol>"

    def list_item(self, node: Node) -> str:
        return f"<li>{self.blocks(node)}</li>"

    def blockquote(self, node: Node) -> str:
        return f"<blockquote>{self.blocks(node)}</blockquote>"

    def contents(self, node: Node) -> str:
        return f'<nav aria-label="Contents"><p class="title">Contents</p>{self.blocks(node)}</nav>'

    def listing(self, node: Node) -> str:
        return f"<pre>{self.code(node)}</pre>"

    def fold(self, node: Node) -> str:
        summary = f"<summary><strong>Content note.</strong> {self.text(node)}</summary>"
        return f"<details>{summary}\n{self.blocks(node)}</details>"

    def figure(self, node: Node) -> str:
        picture = node.detail
        width, height = struct.unpack(">II", picture.png[16:24])
        source = "data:image/png;base64," + base64.b64encode(picture.png).decode()
        files = {kind.upper(): f"figures/{picture.name}.{kind}" for kind in ("pdf", "png", "csv")}
        image = f'<img alt="{escape(picture.alt)}" width="{width}" height="{height}" src="{source}">'
        return f"<figure>{image}\n{_caption(self.numbered(node), picture.caption, files)}</figure>"

    def table(self, node: Node) -> str:
        table, number = node.detail, self.numbered(node)
        head, columns = "", []
        for column in table.columns:
            wide = column.characters > NARROWEST_WRAPPED
            kind = ' class="number"' if column.numeric else ' class="wide"' if wide else ""
            head += f'<th scope="col"{kind}>{escape(column.heading)}</th>'
            orders = ("" if order is None else f' data-order="{order:.12g}"' for order in column.order)
            columns.append(
                [
                    f"<td{kind}{order}>{escape(cell)}</td>"
                    for cell, order in zip(column.cells, orders, strict=True)
                ]
            )
        caption = _caption(number, table.caption, {"CSV": table.csv} if table.csv else {})
        body = "\n".join(f"<tr>{''.join(row)}</tr>" for row in zip(*columns, strict=True))
        return (
            f'<figure class="table">{caption}\n'
            f'<div class="scroll" role="region" aria-label="{number}" tabindex="0">'
            f"<table><thead><tr>{head}</tr></thead>\n<tbody>{body}</tbody></table></div></figure>"
        )


def _caption(number: str, caption: str, files: dict[str, str]) -> str:
    links = " ".join(f'<a href="{escape(path)}">{kind}</a>' for kind, path in files.items())
    words = f"<strong>{number}.</strong> {escape(caption)}"
    return f'<figcaption>{words} <span class="files">{links}</span></figcaption>'


def html_page(document: Node, templates: Templates) -> str:
    return templates.fill(
        "html/page.html.j2",
        title=document.title,
        body=Markup(HtmlWriter().write(document)),
    )
