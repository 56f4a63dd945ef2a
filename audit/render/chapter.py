"""What a methods text needs beyond a datasheet: formulas, and references to its own figures and tables."""

from collections import Counter
from collections.abc import Callable, Mapping
from typing import Any

from ccaudit_audit.render.composer import Composer
from ccaudit_audit.render.document import Node
from ccaudit_audit.render.writers.latex import LatexWriter
from ccaudit_audit.render.writers.markdown import MarkdownWriter


def float_name(node: Node) -> str:
    """As `tables/yields`: its file in the kit, without the ending."""
    return f"{node.kind}s/{node.detail.name}"


def chapter_helpers(composer: Composer, floats: Mapping[str, Node]) -> dict[str, Callable[..., Any]]:
    """For templates. `floats` are the datasheet's figures and tables; one that it lacks prints as nothing.

    The TeX of a formula is written as it stands, so it must come from a template and never from a value.
    """
    return {
        "math": lambda tex: composer.placed(Node("math", text=tex)),
        "formula": lambda tex: composer.placed(Node("formula", text=tex)),
        "inset": lambda name: composer.placed(floats[name]) if name in floats else "",
        "see": lambda name: composer.placed(Node("pointer", text=name)),
    }


class _Pointing:
    """Knows the numbers of one document's figures and tables. A pointer to any other prints as nothing."""

    def __init__(self, document: Node) -> None:
        super().__init__()
        counts: Counter[str] = Counter()
        self._numbers = {}
        for node in document.walk("table", "figure"):
            counts[node.kind] += 1
            self._numbers[float_name(node)] = node.kind, counts[node.kind]


class LatexChapter(_Pointing, LatexWriter):
    def math(self, node: Node) -> str:
        return f"${node.text}$"

    def formula(self, node: Node) -> str:
        return f"\\begin{{equation}}\n{node.text}\n\\end{{equation}}"

    def pointer(self, node: Node) -> str:
        if node.text not in self._numbers:
            return ""
        kind, name = self._numbers[node.text][0], node.text.partition("/")[2]
        return f" ({kind.capitalize()}~\\ref{{{kind[:3]}:ccaudit:{name}}})"

    def document(self, node: Node) -> str:
        """A formula belongs to the paragraph around it."""
        text = super().document(node).replace("\n\n\\begin{equation}", "\n\\begin{equation}")
        return text.replace("\\end{equation}\n\nwhere", "\\end{equation}\nwhere")


class MarkdownChapter(_Pointing, MarkdownWriter):
    def math(self, node: Node) -> str:
        return f"${node.text}$"

    def formula(self, node: Node) -> str:
        return f"$$\n{node.text}\n$$"

    def pointer(self, node: Node) -> str:
        kind, number = self._numbers.get(node.text, ("", 0))
        return f" ({kind.capitalize()} {number})" if kind else ""

    def figure(self, node: Node) -> str:
        """The kit is one folder below the datasheet."""
        return super().figure(node).replace("](figures/", "](../figures/")

    def table(self, node: Node) -> str:
        return super().table(node).replace("[CSV](tables/", "[CSV](../tables/")
