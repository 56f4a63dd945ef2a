"""A document as a PDF, through Typst. All text reaches Typst as quoted strings, never as its markup."""

import re
from collections.abc import Iterable
from pathlib import Path

import matplotlib
import typst

from ccaudit_audit.render import wording
from ccaudit_audit.render.document import Node
from ccaudit_audit.render.templates import Templates
from ccaudit_audit.render.writers.base import Writer, pieces_between_breaks
from ccaudit_core.errors import CcauditError
from ccaudit_core.files.scratch import temporary_folder

TABLE_CHARACTERS = 98


def _string(text: str) -> str:
    return '"' + re.sub(r'["\\]', r"\\\g<0>", text) + '"'


def _content(text: str) -> str:
    """An empty box lets a line break without adding a character to what a reader copies."""
    return "#box()".join(f"#({_string(piece)})" for piece in pieces_between_breaks(text))


def _array(texts: Iterable[str]) -> str:
    return "(" + "".join(f"[{_content(text)}]," for text in texts) + ")"


class TypstWriter(Writer):
    """The functions that it calls are defined in the template datasheet.typ.j2."""

    frames = {"em": ("#emph[", "]"), "strong": ("#strong[", "]"), "blockquote": ("#note[", "]")}

    def text(self, node: Node) -> str:
        return _content(node.text)

    citation = text

    def code(self, node: Node) -> str:
        return f"#mono[{_content(node.text)}]"

    def link(self, node: Node) -> str:
        if node.detail.startswith("#"):
            return f"#to-anchor({_string(node.detail[1:])})[{self.inline(node)}]"
        return f"#link({_string(node.detail)})[{self.inline(node)}]"

    def heading(self, node: Node) -> str:
        if node.detail == 1:
            return f"#title[{self.inline(node)}]"
        outlined, label = ("true", f" <{node.text}>") if node.text else ("false", "")
        return f"#heading(level: {node.detail - 1}, outlined: {outlined})[{self.inline(node)}]{label}"

    def paragraph(self, node: Node) -> str:
        """One that ends in a colon, or is all in bold, stays on the page of what it announces."""
        text, bold = self.inline(node), "".join(each.plain for each in node.walk("strong"))
        announces = node.plain.rstrip().endswith(":") or node.plain.strip() == bold
        return f"#block(sticky: true)[{text}]" if announces else text

    def bullet_list(self, node: Node) -> str:
        return f"#list({', '.join(f'[{self.write(item)}]' for item in node.children)})"

    def ordered_list(self, node: Node) -> str:
        return f"#enum({', '.join(f'[{self.write(item)}]' for item in node.children)})"

    def listing(self, node: Node) -> str:
        return "#listing[" + "#linebreak()".join(map(_content, node.text.split("\n"))) + "]"

    def contents(self, node: Node) -> str:
        return "#contents()"

    def fold(self, node: Node) -> str:
        """Paper cannot fold, so the part is left out. Its tables and figures keep their numbers."""
        numbers = [self.numbered(inner) for inner in node.walk("table", "figure")]
        part = f"This part ({wording.listing(numbers)})" if numbers else "This part"
        pointer = f" {node.text} {part} is left out here, and opens in datasheet.html."
        return f"#note[#strong[Content note.]{_content(pointer)}]"

    def figure(self, node: Node) -> str:
        picture = node.detail
        image = f"image({_string(picture.name + '.pdf')}, alt: {_string(picture.alt)})"
        return f"#shown-figure({_string(self.numbered(node))}, [{_content(picture.caption)}], {image})"

    def table(self, node: Node) -> str:
        table = node.detail
        widths = table.wrapped_widths(TABLE_CHARACTERS)
        columns = "".join(
            f"(words: {_array(column.heading.split() or [''])}, "
            f"numeric: {str(column.numeric).lower()}, wraps: {width or 0}),"
            for column, width in zip(table.columns, widths, strict=True)
        )
        rows = "".join(f"{_array(row)},\n" for row in table.rows)
        caption = _content(table.caption + (f" Data: {table.csv}." if table.csv else ""))
        return f"#shown-table({_string(self.numbered(node))}, [{caption}], ({columns}), ({rows}))"


def pdf_document(document: Node, templates: Templates) -> bytes:
    source = templates.fill(
        "datasheet.typ.j2", title=_string(document.title), body=TypstWriter().write(document)
    )
    with temporary_folder() as folder:
        for node in document.walk("figure"):
            (folder / f"{node.detail.name}.pdf").write_bytes(node.detail.pdf)
        (folder / "datasheet.typ").write_bytes(source.encode())
        # The system's fonts serve only for scripts that Typst's and matplotlib's lack.
        fonts = typst.Fonts(font_paths=[str(Path(matplotlib.get_data_path(), "fonts", "ttf"))])
        try:
            pdf = typst.Compiler(str(folder / "datasheet.typ"), font_paths=fonts).compile(format="pdf")
        except typst.TypstError as error:
            raise CcauditError(
                f"datasheet.typ.j2: {wording.text(error.message)}. Mend the template."
            ) from None
    assert isinstance(pdf, bytes)
    return pdf
