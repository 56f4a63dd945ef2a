"""A document as Markdown, as GitHub and the Hugging Face Hub show it."""

import re
from textwrap import indent
from urllib.parse import quote

from ccaudit_audit.render.document import Node
from ccaudit_audit.render.writers.base import Writer

_MARKUP = re.compile(r"[\\`*\[\]<|~${}]|(?<![^\W_])_|_(?![^\W_])|&(?=#?\w+;)|#(?=\s*$)")
_BLOCK_OPENING = re.compile(r"^(\d*)((?<=\d)[.)](?=\s|$)|(?<!\d)[#>+=-])")


def escape(text: str) -> str:
    return _MARKUP.sub(r"\\\g<0>", text)


def _fence(text: str, shortest: int) -> str:
    return "`" * max([shortest, *(len(run) + 1 for run in re.findall("`+", text))])


class MarkdownWriter(Writer):
    frames = {"em": ("*", "*"), "strong": ("**", "**")}

    def text(self, node: Node) -> str:
        # A final "!" would turn a link that follows it into an image.
        return re.sub("!$", r"\\!", escape(node.text))

    citation = text

    def code(self, node: Node) -> str:
        fence = _fence(node.text, 1)
        padding = " " if "`" in node.text else ""
        return node.text and f"{fence}{padding}{node.text}{padding}{fence}"

    def link(self, node: Node) -> str:
        return f"[{self.inline(node)}]({quote(node.detail, safe=':/?#@&=%+,;')})"

    def heading(self, node: Node) -> str:
        anchor = f'<a id="{node.text}"></a>\n\n' if node.text else ""
        return f"{anchor}{'#' * node.detail} {self.inline(node)}"

    def paragraph(self, node: Node) -> str:
        return _BLOCK_OPENING.sub(r"\1\\\2", self.inline(node))

    def bullet_list(self, node: Node) -> str:
        return "\n".join("- " + indent(self.write(item), "  ").lstrip() for item in node.children)

    def ordered_list(self, node: Node) -> str:
        return "\n".join("1. " + indent(self.write(item), "   ").lstrip() for item in node.children)

    def blockquote(self, node: Node) -> str:
        return indent(self.blocks(node), "> ", lambda _: True)

    def listing(self, node: Node) -> str:
        fence = _fence(node.text, 3)
        return f"{fence}\n{node.text}\n{fence}"

    def fold(self, node: Node) -> str:
        folded = f"<details><summary>Show</summary>\n\n{self.blocks(node)}\n\n</details>"
        return f"**Content note.** {escape(node.text)}\n\n{folded}"

    def figure(self, node: Node) -> str:
        picture = node.detail
        files = ", ".join(f"[{kind.upper()}](figures/{picture.name}.{kind})" for kind in ("pdf", "csv"))
        image = f"![{escape(picture.alt)}](figures/{picture.name}.png)"
        return f"{image}\n\n**{self.numbered(node)}.** {escape(picture.caption)} ({files})"

    def table(self, node: Node) -> str:
        table = node.detail
        rows = [
            [escape(column.heading) for column in table.columns],
            ["--:" if column.numeric else ":--" for column in table.columns],
            *([escape(cell) for cell in row] for row in table.rows),
        ]
        file = f" ([CSV]({table.csv}))" if table.csv else ""
        caption = f"**{self.numbered(node)}.** {escape(table.caption)}{file}"
        return caption + "\n\n" + "\n".join(f"| {' | '.join(row)} |" for row in rows)
