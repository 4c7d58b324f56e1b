"""Has a kernel count its own bytes and operations, on any device (reports/tallies.py)."""

from __future__ import annotations

from collections import Counter
from functools import partial, reduce

from sycl_widgets.compiler.guards.touches import Touch
from sycl_widgets.compiler.guards.watching.watch import Watch
from sycl_widgets.compiler.spirv.cursor import Cursor, Rewrite
from sycl_widgets.compiler.spirv.functions import Step
from sycl_widgets.reports import tallies
from sycl_widgets.spirv.codes import BuiltIn, Capability, Op, Scope

# FAdd, FSub, FMul, FDiv, FRem, FMod and VectorTimesScalar; and sums, products and extremes by
# atomics and over groups.
_ONE_OPERATION = {129, 131, 133, 136, 140, 141, 142, 265, 266, 269, 350, 352, 355, 358, 6402}
_ONE_OPERATION |= {Op.ATOMIC_F_ADD, Op.ATOMIC_F_MIN, Op.ATOMIC_F_MAX}
_DOT = 148
# Of OpenCL.std: fma and mad, and where its functions of numbers end.
_MULTIPLY_ADDS, _FIRST_LOAD = (26, 42), 171
_RELAXED = 0


class Tallies(Watch):
    """Each work-item counts in private variables, and adds them up as it ends."""

    def insert(self, last: Step) -> None:
        draft, once, long = self._draft, self._draft.once, self._writer.long
        self._writer.require(Capability.INT64_ATOMICS)
        self._layout, count = tallies.layout_of(draft.watched), len(draft.watched.accesses)
        self._counters = [once.variable(long) for _ in range(tallies.BYTES_AT + count)]
        self._samples = [once.variable(long) for _ in range(count)]
        self._clear(once)
        rewrites: dict[Step, Rewrite] = dict.fromkeys(self._touches, self._access)
        draft.rewrite(rewrites | {last: self._add_up})
        own, rewrites = set(self._steps), {}
        for block in draft.function.blocks.values():
            steps = [step for step in block.steps if step in own and self._operations(step)]
            if steps:
                sums = sum(map(self._operations, steps), Counter[int]())
                rewrites[steps[0]] = partial(self._compute, sums)
        draft.rewrite(rewrites)

    def _clear(self, cursor: Cursor) -> None:
        for variable in (*self._counters, *self._samples):
            cursor.store(variable, cursor.u64(0))

    def _add(self, cursor: Cursor, counter: int, amount: int) -> None:
        variable = self._counters[counter]
        amount = cursor.select(self._faults.is_alive(cursor), amount, cursor.u64(0))
        cursor.store(variable, cursor.compute(Op.I_ADD, cursor.load(variable), amount))

    def _operations(self, step: Step) -> Counter[int]:
        """What it adds to each counter."""
        if not step.type:
            return Counter()
        kind = self._writer.types[step.args[0]] if step.op == _DOT else step.type
        part, lanes = self._draft.sizes.lanes(kind)
        op, (_, *details) = self._writer.declared[part]
        called = self._draft.library_call(step)
        if op != Op.TYPE_FLOAT:
            return Counter()
        if step.op == _DOT or called in _MULTIPLY_ADDS:
            count = 2 * lanes - (step.op == _DOT)
        else:
            count = lanes * (step.op in _ONE_OPERATION if called is None else called < _FIRST_LOAD)
        on_doubles = count * (details[0] == 64)
        return +Counter({tallies.OPERATIONS_AT: count, tallies.ON_DOUBLES_AT: on_doubles})

    def _compute(self, sums: Counter[int], cursor: Cursor, step: Step) -> None:
        for counter, amount in sums.items():
            self._add(cursor, counter, cursor.u64(amount))
        cursor.put(step)

    def _access(self, cursor: Cursor, step: Step) -> None:
        for number, touch in self._touches[step]:
            region, pieces = self._region(cursor, touch), self._pieces(cursor, step, touch)
            offset, size, count, _ = pieces
            self._add(cursor, tallies.BYTES_AT + number, cursor.compute(Op.I_MUL, size, count))
            low = cursor.compute(Op.BITWISE_AND, offset, cursor.u64(2**tallies.ALONG_SHIFT - 1))
            sample = cursor.compute(Op.I_ADD, cursor.times(region, 2**tallies.REGION_SHIFT), low)
            old = cursor.load(self._samples[number])
            cursor.store(self._samples[number], cursor.select(cursor.is_zero(old), sample, old))
            regions = self._draft.watched.accesses[number].regions
            if not self._draft.watched.local_regions.issuperset(regions):
                self._mark(cursor, touch, region, pieces)
        cursor.put(step)

    def _mark(
        self, cursor: Cursor, touch: Touch, region: int, pieces: tuple[int, int, int, int]
    ) -> None:
        offset, size, count, stride = pieces
        piece, place = self._layout.piece, cursor.times(region, 16)
        table = cursor.compute(Op.I_ADD, self._address, place)
        marks = cursor.load(cursor.at(table, self._writer.long, 8 * touch.writes))

        def mark(offset: int) -> None:
            number = cursor.compute(Op.U_DIV, offset, cursor.u64(piece))
            self._set_once(cursor, cursor.compute(Op.I_ADD, marks, number), self._one)

        with cursor.rarely(cursor.is_set(marks)):
            if not touch.times and touch.size == piece:
                mark(offset)
                return
            variable, head, done = cursor.variable(self._writer.long), *self._labels(2)
            cursor.store(variable, cursor.u64(0))
            cursor.jump(head)
            turn, total = cursor.load(variable), cursor.compute(Op.I_MUL, size, count)
            cursor.require(cursor.test(Op.U_LESS_THAN, turn, total), done)
            start = cursor.compute(Op.I_MUL, cursor.compute(Op.U_DIV, turn, size), stride)
            within = cursor.compute(Op.U_MOD, turn, size)
            mark(reduce(partial(cursor.compute, Op.I_ADD), (offset, start, within)))
            cursor.store(variable, cursor.plus(turn, piece))
            cursor.emit(Op.BRANCH, head)
            cursor.go_on_in(done)

    @property
    def _one(self) -> int:
        return self._writer.constant(self._writer.byte, 1)

    def _labels(self, count: int) -> list[int]:
        return [self._writer.new_id() for _ in range(count)]

    def _set_once(self, cursor: Cursor, address: int, value: int) -> None:
        """Looking first lets all compute units keep that word in their caches."""
        pointer = cursor.at(address, self._writer.types[value])
        with cursor.rarely(cursor.is_zero(cursor.load(pointer))):
            cursor.store(pointer, value)

    def _add_up(self, cursor: Cursor, last: Step) -> None:
        layout, long, add = self._layout, self._writer.long, partial(cursor.compute, Op.I_ADD)

        def low(value: int, count: int) -> int:
            return cursor.compute(Op.BITWISE_AND, value, cursor.u64(count - 1))

        group = add(cursor.built_in(BuiltIn.GROUP_ID, 0), cursor.built_in(BuiltIn.GROUP_ID, 1))
        row = add(self._address, cursor.times(low(group, tallies.STRIPES), 8 * layout.row))
        order = cursor.u32(Scope.DEVICE), cursor.u32(_RELAXED)
        for number, variable in enumerate(self._counters):
            with cursor.rarely(cursor.is_set(amount := cursor.load(variable))):
                counter = cursor.at(row, long, 8 * (layout.counters_at + number))
                cursor.value(Op.ATOMIC_I_ADD, long, counter, *order, amount)
        along, across, beyond = (cursor.built_in(BuiltIn.GLOBAL_ID, axis) for axis in range(3))
        across = add(across, cursor.times(beyond, 3 * tallies.SAMPLED_ROW))
        slot = low(along, tallies.SAMPLES)
        if self._draft.signature.dimensions != 1:
            rows = cursor.times(low(across, tallies.SAMPLED_ROW), tallies.SAMPLED_ROW)
            slot = add(rows, low(along, tallies.SAMPLED_ROW))
        place = add(
            cursor.times(low(along, 2**tallies.PLACE_BITS), 2**tallies.ALONG_SHIFT),
            cursor.times(low(across, 2**tallies.PLACE_BITS), 2**tallies.ACROSS_SHIFT),
        )
        first = add(self._address, cursor.times(cursor.plus(slot, layout.samples_at), 8))
        for number, variable in enumerate(self._samples):
            with cursor.rarely(cursor.is_set(sample := cursor.load(variable))):
                address = cursor.plus(first, 8 * tallies.SAMPLES * number)
                self._set_once(cursor, address, add(sample, place))
        self._clear(cursor)  # a GPU's thread goes on with another work-item
        cursor.put(last)
