"""A document as LaTeX that pdfLaTeX, XeLaTeX and LuaLaTeX all accept, with the commands of preamble.tex."""

import re
import textwrap
import unicodedata
from urllib.parse import quote

from ccaudit_audit.render.document import Node
from ccaudit_audit.render.references import Reference
from ccaudit_audit.render.tables import COLUMN_GAP, Table
from ccaudit_audit.render.writers.base import Writer, pieces_between_breaks

TABLE_CHARACTERS = 88
EM_PER_CHARACTER = 0.48
WITHIN_PAGE = r"max width=\linewidth, max totalheight=0.82\textheight"
HEADINGS = ("section", "subsection", "subsubsection", "paragraph", "subparagraph", "subparagraph")
_SPELLINGS = {
    **{letter: f"\\{letter}" for letter in "#$%&_{}"},
    # After a line break, these would be read as its options.
    **{letter: f"{{{letter}}}" for letter in "[]*"},
    **{letter: letter for letter in "‘’“”–—…•€"},
    "\\": r"\textbackslash{}",
    "^": r"\textasciicircum{}",
    "~": r"\textasciitilde{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    '"': r"\textquotedbl{}",
    "`": r"\textasciigrave{}",
    "\xa0": "~",
    "−": r"\ensuremath{-}",
    "≤": r"\ensuremath{\le}",
    "≥": r"\ensuremath{\ge}",
    "≈": r"\ensuremath{\approx}",
    "→": r"\ensuremath{\rightarrow}",
    "κ": r"\ensuremath{\kappa}",
    "α": r"\ensuremath{\alpha}",
    "ρ": r"\ensuremath{\rho}",
    "γ": r"\ensuremath{\gamma}",
    "₂": r"\textsubscript{2}",
}
_LATIN_THAT_PDFLATEX_LACKS = "ĦħĸĿŀŉŦŧſ"
_LIGATURE = re.compile(r"([-,'])(?=\1)")


def escape(text: str) -> str:
    pieces = pieces_between_breaks(unicodedata.normalize("NFC", text))
    return r"\allowbreak{}".join(
        _LIGATURE.sub(r"\1\\kern0pt{}", "".join(map(_letter, piece))) for piece in pieces
    )


def _letter(letter: str) -> str:
    if letter in _SPELLINGS:
        return _SPELLINGS[letter]
    if ord(letter) < 0x180 and letter not in _LATIN_THAT_PDFLATEX_LACKS:
        return letter
    return f"\\ccauditchar{{{ord(letter):04X}}}"


def _url(address: str) -> str:
    return re.sub("[%#&]", r"\\\g<0>", quote(address, safe=":/?#@&=%+,;"))


class LatexWriter(Writer):
    frames = {
        "em": ("\\emph{", "}"),
        "strong": ("\\textbf{", "}"),
        "list_item": ("\\item ", ""),
        "bullet_list": ("\\begin{itemize}\n", "\n\\end{itemize}"),
        "ordered_list": ("\\begin{enumerate}\n", "\n\\end{enumerate}"),
        "blockquote": ("\\begin{quote}\n", "\n\\end{quote}"),
    }

    def text(self, node: Node) -> str:
        return escape(node.text)

    def citation(self, node: Node) -> str:
        if "year" not in node.detail.fields:
            return f"{escape(node.text)}\\nocite{{{node.detail.key}}}"
        return f"\\cite{'p' if node.text.startswith('(') else 't'}{{{node.detail.key}}}"

    def code(self, node: Node) -> str:
        return "\\texttt{" + escape(node.text).replace("'", r"\textquotesingle{}") + "}"

    def link(self, node: Node) -> str:
        outside = node.detail.startswith("http")
        return f"\\href{{{_url(node.detail)}}}{{{self.inline(node)}}}" if outside else self.inline(node)

    def heading(self, node: Node) -> str:
        return f"\\{HEADINGS[node.detail - 1]}{{{self.inline(node)}}}"

    def listing(self, node: Node) -> str:
        lines = (self.code(Node("code", text=line)) for line in node.text.split("\n"))
        return _environment("flushleft", "\\par\n".join(lines))

    def fold(self, node: Node) -> str:
        return f"\\textbf{{Content note.}} {escape(node.text)}\n\n{self.blocks(node)}"

    def contents(self, node: Node) -> str:
        """LaTeX makes its own."""
        return ""

    bibliography = contents

    def figure(self, node: Node) -> str:
        picture = node.detail
        image = f"\\adjincludegraphics[{WITHIN_PAGE}]{{\\ccauditfolder/figures/{picture.name}.pdf}}"
        return _float("figure", image, _caption(node))

    def table(self, node: Node) -> str:
        fitted = f"\\adjustbox{{{WITHIN_PAGE}}}{{%\n{_tabular(node.detail)}}}"
        return _float("table", _caption(node), "\\smallskip\\small", fitted)


def _environment(name: str, inside: str, arguments: str = "") -> str:
    return f"\\begin{{{name}}}{arguments}\n{inside}\n\\end{{{name}}}"


def _float(kind: str, *lines: str) -> str:
    return _environment(kind, "\n".join(["\\centering", *lines]), "[htbp]")


def float_label(kind: str, name: str) -> str:
    return f"{kind[:3]}:ccaudit:{name}"


def _caption(node: Node) -> str:
    """Its first sentence stands in the list of figures or tables."""
    caption, label = node.detail.caption, float_label(node.kind, node.detail.name)
    short = re.split(r"(?<=[a-z0-9)]{2})\.\s+(?=[A-Z])", caption)[0].rstrip(".")
    return f"\\caption[{{{escape(short)}}}]{{{escape(caption)}}}\n\\label{{{label}}}"


def _tabular(table: Table) -> str:
    kinds, headings = "", []
    roomy = sum(max(column.characters, len(column.heading)) + COLUMN_GAP for column in table.columns)
    heading_characters = TABLE_CHARACTERS if roomy <= TABLE_CHARACTERS else 10
    for column, width in zip(table.columns, table.wrapped_widths(TABLE_CHARACTERS), strict=True):
        side = "r" if column.numeric else "l"
        kinds += f">{{\\raggedright\\arraybackslash}}p{{{width * EM_PER_CHARACTER:.1f}em}}" if width else side
        lines = textwrap.wrap(
            column.heading, width or max(column.characters, heading_characters), break_long_words=False
        )
        stacked = " \\\\ ".join(map(escape, lines))
        headings.append(
            f"\\begin{{tabular}}[b]{{@{{}}{side}@{{}}}}{stacked}\\end{{tabular}}" if lines[1:] else stacked
        )
    rows = [f"{' & '.join(cells)} \\\\" for cells in (headings, *(map(escape, row) for row in table.rows))]
    body = "\n".join(["\\toprule", rows[0], "\\midrule", *rows[1:], "\\bottomrule"])
    return _environment("tabular", body, f"{{@{{}}{kinds}@{{}}}}")


def bibtex(work: Reference) -> str:
    # Braces keep an organisation's name whole, and a title's capitals.
    names = (
        escape(name) if "," in name or name == "others" else f"{{{escape(name)}}}" for name in work.authors
    )
    fields = {"author": " and ".join(names)}
    for name, value in work.fields.items():
        fields[name] = value if name in ("doi", "url") else escape(value).replace("–", "--")
    fields["title"] = f"{{{fields['title']}}}"
    lines = "".join(f"  {name} = {{{value}}},\n" for name, value in fields.items())
    return f"@{work.kind}{{{work.key},\n{lines}}}\n"
