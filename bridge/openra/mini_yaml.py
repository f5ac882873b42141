"""MiniYaml, the format of OpenRA's maps and rules. It is a tree of `key: value` lines, and is not YAML."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

_LINE = re.compile(r"([\t ]*)([^:#]*):?((?:\\#|[^#])*)")


@dataclass
class Node:
    key: str
    value: str = ""
    children: list["Node"] = field(default_factory=list)

    def child(self, key: str) -> "Node":
        """The last child with that key, or an empty Node."""
        return next((each for each in reversed(self.children) if each.key == key), Node(key))


def parse(data: bytes) -> Node:
    """A Node whose children are the top-level lines. Comments are dropped."""
    root = Node("")
    parents = [(-1, root)]
    for line in data.decode("utf-8-sig", errors="replace").splitlines():
        indent, key, value = _LINE.findall(line)[0]
        if key.strip():
            depth = indent.count("\t") + indent.count(" ") // 4
            while parents[-1][0] >= depth:
                parents.pop()
            parents[-1][1].children.append(node := Node(key.strip(), value.strip()))
            parents.append((depth, node))
    return root


def write(root: Node) -> bytes:
    return "".join(_lines(root.children, "")).encode()


def _lines(nodes: Iterable[Node], indent: str) -> Iterator[str]:
    for node in nodes:
        yield f"{indent}{node.key}: {node.value}".rstrip() + "\n"
        yield from _lines(node.children, indent + "\t")
