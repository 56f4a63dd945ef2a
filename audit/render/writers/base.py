"""What the writers share: the walk over the tree, and the numbers of tables and figures."""

import re
from collections import Counter

from ccaudit_audit.render.document import Node

# A typesetter cannot break a long address, hash or pattern by itself.
_LONG_RUN = re.compile(r"\S{25,}")
_PIECE = re.compile(r"[^/._|-]{0,16}[/._|-]|.{8}")


def pieces_between_breaks(text: str) -> list[str]:
    """The text, cut wherever a long run without spaces may end a printed line."""
    cuts = [
        piece.end()
        for run in _LONG_RUN.finditer(text)
        for piece in _PIECE.finditer(text, run.start(), run.end() - 3)
    ]
    return [text[start:end] for start, end in zip([0, *cuts], [*cuts, len(text)], strict=True)]


class Writer:
    """A subclass has one method for each kind of node, and writes one document."""

    def __init__(self) -> None:
        self._seen: Counter[str] = Counter()

    def write(self, node: Node) -> str:
        written: str = getattr(self, node.kind)(node)
        return written

    def inline(self, node: Node) -> str:
        return "".join(map(self.write, node.children)).strip()

    def blocks(self, node: Node) -> str:
        return "\n\n".join(map(self.write, node.children))

    def document(self, node: Node) -> str:
        return self.blocks(node) + "\n"

    def list_item(self, node: Node) -> str:
        return self.blocks(node)

    def contents(self, node: Node) -> str:
        return self.blocks(node)

    def bibliography(self, node: Node) -> str:
        return self.blocks(node)

    def details(self, node: Node) -> str:
        return self.blocks(node)

    def key_figures(self, node: Node) -> str:
        return self.blocks(node)

    def numbered(self, node: Node) -> str:
        """As "Table 3". Every format numbers alike."""
        self._seen[node.kind] += 1
        return f"{node.kind.capitalize()} {self._seen[node.kind]}"
