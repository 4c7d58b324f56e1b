"""Reads the trees that Clang prints for `#pragma clang __debug dump`."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

LOOKUP = "Lookup"  # the kind of the root over all that one name stands for

_PLACE = r"(?:(?:/[^\n]*?|<[\w -]+>|line):\d+:\d+|col:\d+|<invalid sloc>)"
_NODE = re.compile(
    r"^(?P<indent>[|` -]*)(?P<kind>lookup results|value:|\w+)(?: (?P<address>0x\w+))?"
    r"(?: parent (?P<parent>0x\w+))?(?: prev (?P<previous>0x\w+))?"
    rf"(?: <(?P<start>{_PLACE})(?:, (?P<end>{_PLACE}))?>(?: (?P<place>{_PLACE}))?)?(?P<rest>.*)",
    re.MULTILINE,
)
_BODY = re.compile(r"^(([| ]*)[|`]-CompoundStmt .*\n)((?:\2[| ] [|` ].*\n)+)", re.MULTILINE)


class Place(NamedTuple):
    path: str
    line: int
    column: int


@dataclass
class Node:
    kind: str
    address: str
    parent: str  # the address of its scope, if it is written outside that
    previous: str  # the address of an earlier declaration of the same thing
    place: Place
    rest: str  # flags, then a name, then a type in quotes, then more flags
    children: list[Node] = field(default_factory=list)

    @property
    def words(self) -> list[str]:
        """Those before its type."""
        return self.rest.partition("'")[0].split()

    @property
    def type(self) -> str:
        """As written, which holds in its own scope."""
        quoted = re.search(r"'(.*?)'(?=:'| [a-zA-Z]|$)", self.rest)
        return quoted[1] if quoted else ""

    def of_kind(self, *kinds: str) -> list[Node]:
        return [child for child in self.children if child.kind in kinds]

    def below(self) -> Iterator[Node]:
        for child in self.children:
            yield child
            yield from child.below()


def parse(dump: str) -> list[Node]:
    top = Node("", "", "", "", Place("", 0, 0), "")
    open_nodes = [top]
    path, line, column = "", "0", "0"
    for found in _NODE.finditer(_BODY.sub(_without_statements, dump)):
        indent, kind, address, parent, previous, *places, rest = found.groups("")
        # A place leaves out what it shares with the one before.
        for place in places:
            if place.startswith("col:"):
                column = place[4:]
            elif place[-1:].isdigit():
                file, line, column = place.rsplit(":", 2)
                path = path if file == "line" else file
        kind = LOOKUP if kind == "lookup results" else kind
        node = Node(kind, address, parent, previous, Place(path, int(line), int(column)), rest)
        depth = len(indent) // 2
        if kind != LOOKUP and top.children and top.children[-1].kind == LOOKUP:
            depth += bool(indent) or kind.endswith("Decl")
        del open_nodes[depth + 1 :]
        open_nodes[-1].children.append(node)
        open_nodes.append(node)
    return top.children


def _without_statements(body: re.Match[str]) -> str:
    """Of a function's body only the last file and line matter, to the places after it."""
    text = body[3]
    last = {
        max(text.rfind(f"<{start}"), text.rfind(f", {start}"), text.rfind(f"> {start}"))
        for start in ("/", "<scratch", "line:")
    }
    starts = sorted({text.rfind("\n", 0, at) + 1 for at in last if at >= 0})
    return body[1] + "".join(text[start : text.index("\n", start) + 1] for start in starts)
