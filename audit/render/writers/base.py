"""What the writers share: the walk over the tree, and the numbers of tables and figures."""

from collections import Counter

from audit.render.document import Node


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

    def numbered(self, node: Node) -> str:
        """As "Table 3". Every format numbers alike."""
        self._seen[node.kind] += 1
        return f"{node.kind.capitalize()} {self._seen[node.kind]}"
