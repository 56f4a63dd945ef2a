"""What a methods text needs beyond a datasheet: formulas, and references to its own figures and tables."""

from collections.abc import Mapping
from typing import Any

from ccaudit_audit.render.composer import Composer
from ccaudit_audit.render.document import Node
from ccaudit_audit.render.writers.base import Writer
from ccaudit_audit.render.writers.latex import LatexWriter, escape, float_label
from ccaudit_audit.render.writers.markdown import MarkdownWriter


def float_name(node: Node) -> str:
    """As `tables/yields`: its file in the kit, without the ending."""
    return f"{node.kind}s/{node.detail.name}"


def chapter_helpers(composer: Composer, floats: Mapping[str, Node]) -> dict[str, Any]:
    """For templates. `floats` are the datasheet's figures and tables; one that it lacks is a placeholder."""
    return {
        "inset": lambda name: composer.tickets.issue(floats.get(name) or Node("placeholder", text=name)),
        "see": lambda name: composer.tickets.place("pointer", name, " ({})"),
        "shown_in": lambda name: composer.tickets.place("pointer", name, "{} shows the estimates."),
        "floats": floats,
    }


def _lack(kind: str) -> str:
    return f"No {kind}: this run has too little data for it, or did not measure it."


class _Chapter(Writer):
    """Knows the numbers of its document's figures and tables. A pointer to any other prints as nothing."""

    def document(self, node: Node) -> str:
        counting = Writer()
        self._numbers = {float_name(each): counting.numbered(each) for each in node.walk("table", "figure")}
        return super().document(node)

    def math(self, node: Node) -> str:
        return f"${node.text}$"

    def in_symbols(self, node: Node) -> str:
        return self.blocks(node)


class LatexChapter(_Chapter, LatexWriter):
    def formula(self, node: Node) -> str:
        return f"\\begin{{equation}}\n{node.text}\n\\end{{equation}}"

    def placeholder(self, node: Node) -> str:
        kind, _, name = node.text.partition("s/")
        title, label = escape(name.replace("_", " ").capitalize()), float_label(kind, name)
        parts = [f"\\fbox{{{_lack(kind)}}}", f"\\caption{{{title}.}}\\label{{{label}}}"]
        inside = "\n".join(parts if kind == "figure" else parts[::-1])
        return f"\\begin{{{kind}}}[htbp]\n\\centering\n{inside}\n\\end{{{kind}}}"

    def pointer(self, node: Node) -> str:
        kind, _, name = node.text.partition("s/")
        reference = f"{kind.capitalize()}~\\ref{{{float_label(kind, name)}}}"
        return node.detail.format(reference) if node.text in self._numbers else ""

    def document(self, node: Node) -> str:
        """A formula belongs to the paragraph around it."""
        text = super().document(node).replace("\n\n\\begin{equation}", "\n\\begin{equation}")
        return text.replace("\\end{equation}\n\nwhere", "\\end{equation}\nwhere")


class MarkdownChapter(_Chapter, MarkdownWriter):
    def formula(self, node: Node) -> str:
        return f"$$\n{node.text}\n$$"

    def placeholder(self, node: Node) -> str:
        return f"*{_lack(node.text.partition('s/')[0])}*"

    def pointer(self, node: Node) -> str:
        return node.detail.format(self._numbers[node.text]) if node.text in self._numbers else ""

    def figure(self, node: Node) -> str:
        """The kit is one folder below the datasheet."""
        return super().figure(node).replace("](figures/", "](../figures/")

    def table(self, node: Node) -> str:
        return super().table(node).replace("[CSV](tables/", "[CSV](../tables/")
