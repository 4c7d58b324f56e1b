"""Works out the interval that each integer of a kernel lies in.

It follows the branches that lead to a value, and takes a loop until nothing grows. It counts on no
promise of the language: an integer may wrap around, and memory may hold anything.
"""

from __future__ import annotations

from collections.abc import Mapping

from sycl_widgets.compiler.guards import intervals
from sycl_widgets.compiler.guards.counting import Counted
from sycl_widgets.compiler.guards.draft import Draft
from sycl_widgets.compiler.guards.intervals import Interval, is_within, overlap, whole
from sycl_widgets.compiler.guards.places import place_interval
from sycl_widgets.compiler.spirv.functions import Block, Step
from sycl_widgets.compiler.spirv.graph import Graph
from sycl_widgets.spirv.codes import Decoration, Op

# What grows is taken to grow this far. Each leaves room to count on without wrapping around.
_REACHES = (0, 1 << 30, (1 << 31) - (1 << 21), 1 << 62)
_DEPTH = 8  # how far back a value is worked out anew under a branch
_NARROWING_ROUNDS = 2


class _Facts:
    """What the branches that lead somewhere say of some values, and what follows from that."""

    __slots__ = ("said", "worked_out")

    def __init__(self, said: dict[int, Interval]) -> None:
        self.said = said
        self.worked_out: dict[int, Interval] = {}


class Bounds:
    """`counters` has the loops that count until they equal a bound, by the value of that test."""

    def __init__(self, draft: Draft, counters: Mapping[int, Counted]) -> None:
        self._draft, self._writer, self._counters = draft, draft.writer, counters
        self._graph = Graph(draft.function)
        self._bits = {
            kind: 1 if op == Op.TYPE_BOOL else operands[1]
            for kind, (op, operands) in draft.writer.declared.items()
            if op in (Op.TYPE_BOOL, Op.TYPE_INT)
        }
        self._steps = {s.result: s for s in (*draft.once.block.steps, *draft.function.steps())}
        self._same: dict[int, int] = {}
        self._places: dict[int, Interval] = {}
        self._find_twins()
        self.known: dict[int, Interval] = {}  # where each is defined; none for code never reached
        self.unwrapped: set[int] = set()  # the results that never wrap around
        self._arriving: dict[tuple[int, int], Interval] = {}  # by phi, and the block it comes from
        self._edges: dict[tuple[int, int], _Facts] = {}  # those that can be taken
        while self._walk(widens=True):
            pass
        for _ in range(_NARROWING_ROUNDS if self._graph.loops else 0):
            self._walk(widens=False)

    def interval(self, value: int) -> Interval:
        return self._interval(value, _Facts({}), 0)

    def _find_twins(self) -> None:
        """A compiler asks anew for a work-item's id wherever it is used."""
        first: dict[tuple[int, int], int] = {}
        for result, step in self._steps.items():
            if step.op == Op.SELECT and self._constant(step.args[0]) == (1, 1):
                self._same[result] = self._same.get(step.args[1], step.args[1])
            elif step.op == Op.COMPOSITE_EXTRACT and (vector := self._steps.get(step.args[0])):
                if vector.op == Op.COMPOSITE_CONSTRUCT and len(vector.args) == 3:
                    if self._writer.number(vector.args[0]) is not None and step.args[1] < 3:
                        self._same[result] = vector.args[step.args[1]]
                elif vector.op == Op.LOAD:
                    for which in self._writer.decoration(vector.args[0], Decoration.BUILT_IN) or ():
                        self._same[result] = twin = first.setdefault((which, step.args[1]), result)
                        self._places[twin] = place_interval(self._draft, which, step.args[1])

    def _walk(self, *, widens: bool) -> bool:
        """Go through the kernel once. Returns whether it must be gone through again."""
        graph, earlier, has_grown = self._graph, self.known, False
        self.known, self.unwrapped = dict(self._places), set()
        facts = {self._draft.function.first.label: _Facts({})}
        self._take(self._draft.once.block.steps, _Facts({}))
        for label, block in self._draft.function.blocks.items():
            sources = [each for each in graph.sources[label] if (each, label) in self._edges]
            if len(graph.sources[label]) == 1 and sources:
                facts[label] = self._edges[sources[0], label]
            elif sources:
                facts[label] = facts.get(graph.dominator(label)) or _Facts({})
            if label not in facts:
                continue
            is_header = any(graph.rank[each] >= graph.rank[label] for each in graph.sources[label])
            for phi in block.phis:
                if phi.type in self._bits:
                    found = self._joined(phi, sources)
                    if widens and is_header:
                        found = self._widened(earlier.get(phi.result), found, self._bits[phi.type])
                        has_grown |= found != earlier.get(phi.result)
                    elif is_header:
                        found = self._on_its_stride(phi, found)
                    self.known[phi.result] = found
            self._take(block.steps, facts[label])
            has_grown |= self._leave(block, facts[label])
        return has_grown

    def _joined(self, phi: Step, sources: list[int]) -> Interval:
        lows, highs = zip(*(self._arriving[phi.result, each] for each in sources), strict=True)
        return min(lows), max(highs)

    def _widened(self, before: Interval | None, found: Interval, bits: int) -> Interval:
        if before is None:
            return found
        least, most = whole(bits)
        (low, high), reaches = before, [reach for reach in _REACHES if reach < most]
        if found[0] < low:
            low = next((-reach for reach in reaches if -reach <= found[0]), least)
        if found[1] > high:
            high = next((reach for reach in reaches if reach >= found[1]), most)
        return low, high

    def _on_its_stride(self, phi: Step, found: Interval) -> Interval:
        """A counter that goes from 0 in steps of 16, and stays below 512, ends at 496."""
        values = set(phi.args[::2])
        start = next((value for value in values if self._constant(value)), 0)
        sums = [self._steps.get(value) for value in values - {start}]
        if not start or len(sums) != 1 or not sums[0] or sums[0].op != Op.I_ADD:
            return found
        step = abs(self._writer.number(sums[0].args[1]) or 0)
        (low, high), first = found, self._writer.number(start) or 0
        never_wraps = is_within((low - step, high + step), whole(self._bits[phi.type]))
        if step and sums[0].args[0] == phi.result and never_wraps:
            return low + (first - low) % step, high - (high - first) % step
        return found

    def _take(self, steps: list[Step], facts: _Facts) -> None:
        for step in steps:
            if step.type in self._bits and step.op != Op.PHI and step.result not in self._places:
                bits = self._bits[step.type]
                exact = self._work_out(step, facts, _DEPTH)
                self.known[step.result] = intervals.wrapped(exact, bits) if exact else whole(bits)
                if exact and is_within(exact, whole(bits)):
                    self.unwrapped.add(step.result)

    def _leave(self, block: Block, facts: _Facts) -> bool:
        """Returns whether it has opened, or widened, a way back."""
        end, graph, has_grown = block.end, self._graph, False
        ways = dict.fromkeys(graph.targets[block.label], facts)
        if end.op == Op.BRANCH_CONDITIONAL and len(ways) == 2:
            low, high = self._interval(end.args[0], facts, _DEPTH)
            ways = {
                end.args[2 - truth]: self._where(facts, end.args[0], truth) for truth in {low, high}
            }
        for target, there in ways.items():
            is_back = graph.rank[target] <= graph.rank[block.label]
            has_grown |= is_back and (block.label, target) not in self._edges
            self._edges[block.label, target] = there
            for phi in self._draft.function.blocks[target].phis:
                if phi.type in self._bits:
                    value = phi.args[2 * phi.args[1::2].index(block.label)]
                    found = self._interval(value, there, _DEPTH)
                    self._arriving[phi.result, block.label] = found
                    held = self.known.get(phi.result)
                    has_grown |= is_back and not (held and is_within(found, held))
        return has_grown

    def _constant(self, value: int) -> Interval | None:
        definition = self._writer.declared.get(value)
        if definition and definition.op in (Op.CONSTANT_TRUE, Op.CONSTANT_FALSE):
            return (int(definition.op == Op.CONSTANT_TRUE),) * 2
        number = self._writer.number(value)
        return None if number is None else (number, number)

    def _bits_of(self, value: int) -> int:
        return self._bits.get(self._writer.types[value], 0)

    def _interval(self, value: int, facts: _Facts, depth: int) -> Interval:
        value = self._same.get(value, value)
        found = self.known.get(value)
        if found is None:
            return self._constant(value) or whole(self._bits_of(value))
        if not facts.said or found[0] == found[1]:
            return found
        if value not in facts.worked_out:
            step = self._steps[value]
            if depth and step.op != Op.PHI and (exact := self._work_out(step, facts, depth - 1)):
                found = overlap(found, intervals.wrapped(exact, self._bits[step.type]))
            facts.worked_out[value] = overlap(found, facts.said.get(value, found))
        return facts.worked_out[value]

    def _work_out(self, step: Step, facts: _Facts, depth: int) -> Interval | None:
        """Its result before that wraps around, if anything can be said of it."""
        op, args, bits = step.op, step.args, self._bits[step.type]

        def of(value: int) -> Interval:
            return self._interval(value, facts, depth)

        if step.result in self._same:
            return of(step.result) if self._same[step.result] != step.result else None
        if op in intervals.BINARY:
            return intervals.exact_result(op, of(args[0]), of(args[1]), bits)
        if op in intervals.RELATIONS and (size := self._bits_of(args[0])):
            return intervals.compared(*intervals.RELATIONS[op], of(args[0]), of(args[1]), size)
        if (
            op in intervals.CONVERSIONS
            and self._writer.decoration(step.result, Decoration.SATURATED) is None
        ):
            size = self._bits_of(args[0])
            is_extended = op == Op.U_CONVERT and size < bits
            return intervals.unsigned(of(args[0]), size) if is_extended else of(args[0])
        if op == Op.LOGICAL_NOT:
            return 1 - of(args[0])[1], 1 - of(args[0])[0]
        if op == Op.SELECT:
            one, *other = (
                self._interval(
                    args[2 - truth], self._where(facts, args[0], truth, depth), depth // 2
                )
                for truth in set(of(args[0]))
            )
            return intervals.union(one, *other) if other else one
        if (called := self._draft.library_call(step)) in intervals.LIBRARY:
            return intervals.library_result(called, list(map(of, args[2:])), bits)
        return None

    def _where(self, facts: _Facts, condition: int, truth: int, depth: int = _DEPTH) -> _Facts:
        """The facts where a condition is true (1) or false (0) as well."""
        said: dict[int, Interval] = {}
        self._learn(said, facts, condition, (truth, truth), depth)
        return _Facts(facts.said | said) if said else facts

    def _learn(
        self, said: dict[int, Interval], facts: _Facts, value: int, found: Interval, depth: int
    ) -> None:
        """Note that a value lies in an interval, and what that says of its operands."""
        value = self._same.get(value, value)
        if value not in self.known or not depth:
            return

        def of(operand: int) -> Interval:
            known = self._interval(operand, facts, depth - 1)
            return overlap(known, said.get(self._same.get(operand, operand), known))

        def learn(operand: int, interval: Interval) -> None:
            self._learn(said, facts, operand, interval, depth - 1)

        step = self._steps[value]
        op, args, bits = step.op, step.args, self._bits[step.type]
        if bits > 1:
            if is_within(before := of(value), found):
                return
            said[value] = found = overlap(before, found)
        if op == Op.LOGICAL_NOT:
            learn(args[0], (1 - found[0],) * 2)
        elif (op, found[0]) in ((Op.LOGICAL_AND, 1), (Op.LOGICAL_OR, 0)):
            for operand in args:
                learn(operand, found)
        elif op == Op.SELECT and bits == 1:
            # `a && b` is `a ? b : false`, and `a || b` is `a ? true : b`.
            for truth in (0, 1):
                if self._constant(args[1 + truth]) == (1 - found[0],) * 2:
                    learn(args[0], (truth, truth))
                    learn(args[2 - truth], found)
        elif op in intervals.RELATIONS and self._bits_of(args[0]):
            relation, is_signed = self._relation(step, found[0], facts)
            learn(args[0], intervals.given(relation, is_signed, of(args[0]), of(args[1])))
            mirrored = relation.translate(intervals.MIRRORED)
            learn(args[1], intervals.given(mirrored, is_signed, of(args[1]), of(args[0])))
        elif op == Op.I_ADD or op in intervals.CONVERSIONS:
            exact = self._work_out(step, facts, depth - 1)
            if exact and is_within(exact, whole(bits)):
                if op == Op.I_ADD:
                    for one, other in (args, args[::-1]):
                        learn(one, (found[0] - of(other)[1], found[1] - of(other)[0]))
                elif exact == self._interval(args[0], facts, depth - 1):
                    learn(args[0], found)

    def _relation(self, test: Step, truth: int, facts: _Facts) -> tuple[str, bool]:
        """A counter that starts short of its bound, and has not reached it, is still short."""
        relation, is_signed = intervals.RELATIONS[test.op]
        relation = relation if truth else intervals.OPPOSITE[relation]
        count = self._counters.get(test.result)
        if count is None or relation != "!=":
            return relation, is_signed
        start, bound = (
            self._interval(value, facts, _DEPTH) for value in (count.start, count.bound)
        )
        first = start[0] + count.lead, start[1] + count.lead
        is_short = first[1] <= bound[0] if count.step > 0 else first[0] >= bound[1]
        if not is_short or not is_within(first, whole(self._bits_of(count.bound))):
            return relation, is_signed
        return "<" if (count.step > 0) == (test.args[1] == count.bound) else ">", True
