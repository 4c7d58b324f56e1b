"""Draws the sketch of a kernel: its integers and branches, without the rest."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Mapping

from sycl_widgets.compiler.guards.counting import Counted
from sycl_widgets.compiler.guards.draft import Draft
from sycl_widgets.compiler.guards.relations import BINARY, CONVERSIONS, MIRRORED, RELATIONS
from sycl_widgets.compiler.packing import RANGE_AT, ROWS_AT, pinnable_words
from sycl_widgets.compiler.sketch import GLOBAL_SIZE_AT, LOCAL_SIZE_AT, Block, Node, Sketch
from sycl_widgets.compiler.spirv.functions import Step
from sycl_widgets.compiler.spirv.graph import Graph, reached
from sycl_widgets.spirv.codes import BuiltIn, Decoration, Op

_FORMS = {**BINARY, **CONVERSIONS, Op.SELECT: "select", Op.LOGICAL_NOT: "not"}
# By their numbers in the set OpenCL.std.
_LIBRARY = {141: "abs", 149: "clamp", 150: "uclamp"} | dict(
    enumerate(["max", "umax", "min", "umin"], 156)
)
_INT_LIMIT, _LARGEST_RANGE = 1 << 31, 1 << 62


def whole(bits: int) -> tuple[int, int]:
    return (0, 1) if bits == 1 else (-(1 << bits - 1), (1 << bits - 1) - 1)


class Sketcher:
    """`counters` has the loops that count until they equal a bound, by the value of that test."""

    def __init__(self, draft: Draft, counters: Mapping[int, Counted]) -> None:
        self._draft, self._writer, self._counters = draft, draft.writer, counters
        self._graph = Graph(draft.function)
        headers = (draft.function.blocks[loop.header] for loop in self._graph.loops)
        self.carried = {phi.result for block in headers for phi in block.phis}  # from turn to turn
        self._bits = {
            kind: 1 if op == Op.TYPE_BOOL else operands[1]
            for kind, (op, operands) in draft.writer.declared.items()
            if op == Op.TYPE_BOOL or (op == Op.TYPE_INT and operands[1] <= 64)
        }
        self.steps = {s.result: s for s in (*draft.once.block.steps, *draft.function.steps())}
        self.nodes: dict[int, Node] = {}
        self.inputs: dict[int, int] = {}  # the place of each value that a launch gives
        self._incoming: dict[int, dict[int, int]] = {}  # each phi's values, by their blocks
        self._same: dict[int, int] = {}
        self._before_all: dict[tuple[object, ...], Node] = {}
        pinnable = pinnable_words(draft.signature)
        for value, place in draft.words().items():
            if place in pinnable and (bits := self._bits.get(self._writer.types[value])):
                self._same[value] = self._input(place, bits, *whole(bits))
        for step in self.steps.values():
            if step.type in self._bits and (twin := self._twin(step)):
                self._same[step.result] = twin
        for step in self.steps.values():
            if step.type in self._bits and step.result not in self._same:
                self.nodes[step.result] = self._node(step)

    def node_of(self, value: int) -> int:
        """A compiler asks anew for a work-item's id wherever it is used, but it has one node."""
        if value not in self._same and value not in self.steps:
            writer = self._writer
            bits, number = self._bits[writer.types[value]], writer.number(value)
            op = writer.declared[value].op if value in writer.declared else None
            if op in (Op.CONSTANT_TRUE, Op.CONSTANT_FALSE):
                number = int(op == Op.CONSTANT_TRUE)
            if number is None:
                self._same[value] = self._first(("given", bits, 0, 0, 0, *whole(bits)), value)
            else:
                self._same[value] = self._constant(number, bits)
        return self._same.get(value, value)

    def operands(self, node: int) -> Iterable[int]:
        return filter(None, (*self.nodes[node][3:6], *self._incoming.get(node, {}).values()))

    def sketch(self, wanted: Collection[int] | None = None) -> Sketch:
        """With only what those values depend on, or with all."""
        blocks, graph = self._draft.function.blocks, self._graph
        if wanted is not None:
            homes = (n for n, b in blocks.items() if any(s.result in wanted for s in b.steps))
            before = reached([self._draft.function.first.label, *homes], graph.sources)
            blocks = {label: block for label, block in blocks.items() if label in before}
        rank = {label: place for place, label in enumerate(blocks)}
        conditions = {
            label: self.node_of(block.end.args[0])
            for label, block in blocks.items()
            if block.end.op == Op.BRANCH_CONDITIONAL and len(set(graph.targets[label])) == 2
        }
        kept: Collection[int] = self.nodes
        if wanted is not None:
            kept, unread = set(), [*wanted, *conditions.values()]
            while unread:
                if (node := unread.pop()) not in kept:
                    kept.add(node)
                    unread += self.operands(node)

        def nodes(values: Iterable[int]) -> tuple[Node, ...]:
            return tuple(self.nodes[value] for value in values if value in kept)

        def moves(source: int, target: int) -> tuple[tuple[int, int], ...]:
            phis = (phi.result for phi in blocks[target].phis if phi.result in kept)
            return tuple((phi, self._incoming[phi][source]) for phi in phis)

        start = nodes(node[0] for node in self._before_all.values())
        start += nodes(step.result for step in self._draft.once.block.steps)
        drawn: list[Block] = []
        for label, block in blocks.items():
            edges = tuple(
                (rank[target], 1 - n if label in conditions else -1, moves(label, target))
                for n, target in enumerate(dict.fromkeys(graph.targets[label]))
                if target in rank
            )
            own = start + nodes(step.result for step in block.steps)
            drawn.append((own, rank[graph.dominator(label)], conditions.get(label, 0), edges))
            start = ()
        return tuple(drawn)

    def _twin(self, step: Step) -> int:
        """The node that it shares with other steps, or 0."""
        if step.op == Op.COMPOSITE_EXTRACT:
            return self._built_in(step)
        if step.op == Op.SELECT and step.args[0] == self._writer.truth(True):
            return self.node_of(step.args[1])
        if step.op in CONVERSIONS and self._same.get(step.args[0]) in self.nodes:
            node = self._node(step)
            return self._first(node[1:]) if node[3] else 0
        return 0

    def _node(self, step: Step) -> Node:
        op, args, result, bits = step.op, step.args, step.result, self._bits[step.type]
        form = _FORMS.get(op)
        if op == Op.PHI:
            self._incoming[result] = {label: self.node_of(v) for v, label in step.incoming()}
            return (result, "phi", bits, *self._start_and_stride(step), 0, 0, 0)
        if op in RELATIONS and self._writer.types[args[0]] in self._bits:
            return self._comparison(step)
        if op == Op.LOAD and (width := self._draft.pins.width) > 1 and self._draft.target.cpu:
            which = self._writer.decoration(args[0], Decoration.BUILT_IN)
            if which == (BuiltIn.SUB_GROUP_LOCAL_ID,):
                return (result, "given", bits, 0, 0, 0, 0, width - 1)
        if called := self._draft.library_call(step):
            form, args = _LIBRARY.get(called), args[2:]
        elif (
            op in CONVERSIONS and self._writer.decoration(result, Decoration.SATURATED) is not None
        ):
            form = None
        if not form or not all(self._writer.types[value] in self._bits for value in args):
            return (result, "given", bits, 0, 0, 0, *whole(bits))
        a, b, c, *_ = (*map(self.node_of, args), 0, 0)
        return (result, form, bits, a, b, c, 0, 0)

    def _comparison(self, test: Step) -> Node:
        (relation, is_signed), (a, b) = RELATIONS[test.op], test.args
        count = self._counters.get(test.result) if relation in ("==", "!=") else None
        if relation[0] == ">" or (count and count.bound == a):
            a, b, relation = b, a, relation.translate(MIRRORED)
        c, lead, stride = (
            (self.node_of(count.start), count.lead, count.step) if count else (0, 0, 0)
        )
        form = relation if is_signed else f"u{relation}"
        return (test.result, form, 1, self.node_of(a), self.node_of(b), c, lead, stride)

    def _start_and_stride(self, phi: Step) -> tuple[int, int]:
        values = set(phi.args[::2])
        for value in values if len(values) == 2 else ():
            addition = self.steps.get(value)
            if addition and addition.op == Op.I_ADD and phi.result in addition.args:
                (start,) = values - {value}
                stride = addition.args[addition.args[0] == phi.result]
                return self.node_of(start), self.node_of(stride)
        return 0, 0

    def _first(self, node: tuple[str, int, int, int, int, int, int], mark: int = 0) -> int:
        """A node that comes before all blocks. Those that are alike are one, but for a `mark`."""
        if (*node, mark) not in self._before_all:
            value = self._writer.new_id()
            self.nodes[value] = self._before_all[*node, mark] = (value, *node)
        return self._before_all[*node, mark][0]

    def _constant(self, number: int, bits: int = 64) -> int:
        return self._first(("given", bits, 0, 0, 0, number, number))

    def _input(self, place: int, bits: int, low: int, high: int) -> int:
        value = self._first(("input", bits, 0, 0, 0, low, high), place)
        self.inputs[value] = place
        return value

    def _built_in(self, part: Step) -> int:
        """The node for a part of a vector that tells a work-item its place or its range, or 0."""
        load, axis = self.steps.get(part.args[0]), part.args[1]
        if not load or load.op != Op.LOAD or part.type != self._writer.long or axis > 2:
            return 0
        (which,) = self._writer.decoration(load.args[0], Decoration.BUILT_IN) or (None,)
        pins, signature = self._draft.pins, self._draft.signature
        if which is None:
            return 0
        size, group = (
            self._constant((*sizes, 1, 1)[axis])
            if sizes
            else self._input(places[axis], 64, 1, _LARGEST_RANGE)
            for sizes, places in (
                (pins.global_size, GLOBAL_SIZE_AT),
                (pins.local_size, LOCAL_SIZE_AT),
            )
        )
        if which == BuiltIn.GLOBAL_ID and signature.padded and not signature.format_1:
            # Whatever a GPU is given, its work-items are those of the range.
            rank = signature.dimensions or 1
            place = ROWS_AT if axis == rank - 1 else RANGE_AT + rank - 1 - axis
            pinned = dict(pins.words).get(place) if axis < rank else 1
            size = self._constant(pinned) if pinned else self._input(place, 64, *whole(64))
        beyond = self._first(("+", 64, size, group, 0, 0, 0))
        last = self._first(("-", 64, beyond, self._constant(1), 0, 0, 0))
        count = self._first(("u/", 64, last, group, 0, 0, 0))
        ends = {BuiltIn.GLOBAL_ID: size, BuiltIn.LOCAL_ID: group, BuiltIn.GROUP_ID: count}
        if which in ends:
            most = (_INT_LIMIT if signature.narrow else _LARGEST_RANGE) - 1
            return self._first(("below", 64, ends[BuiltIn(which)], 0, 0, 0, most), 3 * which + axis)
        sizes = {
            BuiltIn.GLOBAL_SIZE: size,
            BuiltIn.GROUP_SIZE: group,
            BuiltIn.ENQUEUED_GROUP_SIZE: group,
            BuiltIn.GROUP_COUNT: count,
            BuiltIn.GLOBAL_OFFSET: self._constant(0),
        }
        return sizes[BuiltIn(which)] if which in sizes and not signature.padded else 0
