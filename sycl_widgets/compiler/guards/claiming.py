"""What a build knows of its integers, and what it claims: that is, leaves each launch to prove."""

from __future__ import annotations

from collections.abc import Collection

from sycl_widgets._native.bounds import Bounds
from sycl_widgets.compiler.guards.sketching import Sketcher, whole
from sycl_widgets.compiler.sketch import Claim, Claims

_COMPARISONS = {"==", "!=", "<", "<=", "u<", "u<="}
_COUNTING = {"+", "-", "<<", ">>", "u>>", "/", "sext", "zext"}
_LOW_HALF = 2**32 - 1


class Knowledge:
    """`guards` are the conditions that may be claimed, but for those with topics among `doubts`.

    A topic is a line of the source, for its guards or for its arithmetic.
    """

    def __init__(
        self, sketcher: Sketcher, guards: Collection[int], doubts: Collection[int]
    ) -> None:
        self._sketcher, self._doubts = sketcher, doubts
        self._found = Bounds(sketcher.sketch()).findings()
        self._claims: dict[Claim, None] = {}
        self._claimable = _claimable(sketcher, guards) if guards else set()

    def truth(self, condition: int) -> bool | None:
        """None unless it is decided with no claim."""
        low, high, _ = self._found.get(self._sketcher.node_of(condition), (0, 1, False))
        return bool(low) if low == high else None

    def form(self, value: int) -> str:
        return self._sketcher.nodes[self._sketcher.node_of(value)][1]

    def interval(self, value: int) -> tuple[int, int]:
        """With no claim."""
        found = self._found.get(self._sketcher.node_of(value))
        return found[:2] if found else whole(64)

    def never_wraps(self, value: int) -> bool:
        bits = self._sketcher.nodes[self._sketcher.node_of(value)][2]
        return self.lies_within(value, *whole(bits), is_exact=True)

    def lies_within(self, value: int, least: int, most: int, *, is_exact: bool = False) -> bool:
        """If that is not known but can be claimed, it now is."""
        node = self._sketcher.node_of(value)
        if node not in self._found:
            return False
        low, high, was_exact = self._found[node]
        if least <= low and high <= most and was_exact >= is_exact:
            return True
        step = self._sketcher.steps.get(value)
        line = step.line.number if step and step.line else 0
        topic = 2 * line + (self._sketcher.nodes[node][2] == 1)
        if node not in self._claimable or topic in self._doubts or low > most or high < least:
            return False
        self._claims[node, least, most, is_exact, topic] = None
        return True

    def claims(self) -> Claims | None:
        if not self._claims:
            return None
        sketch = self._sketcher.sketch({claim[0] for claim in self._claims})
        places = self._sketcher.inputs
        inputs = ((n[0], places[n[0]]) for n in sketch[0][0] if n[0] in places)
        return Claims(sketch, tuple(inputs), tuple(self._claims))


def _claimable(sketcher: Sketcher, guards: Collection[int]) -> set[int]:
    """Guards that a launch is likely to prove, and the arithmetic whose wrapping would spoil it."""
    nodes, foreseeable = sketcher.nodes, _foreseeable(sketcher, guards)
    found = foreseeable.intersection(guards)
    unread = [operand for guard in found for operand in sketcher.operands(guard)]
    while unread:
        node, form, bits, _, b, *_ = nodes[unread.pop()]
        if node in foreseeable and node not in found and bits > 1:
            found.add(node)
            # A compiler widens an int by a mask, or by two shifts.
            widens = (form, nodes[b][6]) in (("&", _LOW_HALF), (">>", 32)) if b else False
            if widens or form in ("+", "-", "*", "<<", "sext", "zext", "phi", "select"):
                unread += sketcher.operands(node)
    return found


def _foreseeable(sketcher: Sketcher, guards: Collection[int]) -> set[int]:
    """The values that a launch's inputs are likely to bound. A wrong guess only costs a build."""
    nodes = sketcher.nodes
    limits: dict[int, list[int]] = {}  # what the kernel itself compares each value with
    for node, form, _, a, b, *_ in nodes.values():
        if form in _COMPARISONS and node not in guards:
            for value, limit in ((a, b), (b, a)):
                while True:
                    limits.setdefault(value, []).append(limit)
                    if nodes[value][1] not in _COUNTING:
                        break
                    value = nodes[value][3]
    found = {node for node, form, *_, low, high in nodes.values() if form != "given" or low == high}
    size = -1
    while size != len(found):
        size = len(found)
        for node, form, _, _, b, c, *_ in nodes.values():
            is_limited = form in ("select", "clamp", "uclamp", "umin", "u%")
            needed = filter(None, (b, c)) if is_limited else sketcher.operands(node)
            is_unbounded = node in sketcher.carried and found.isdisjoint(limits.get(node, ()))
            if is_unbounded or not found.issuperset(needed):
                found.discard(node)
    return found
