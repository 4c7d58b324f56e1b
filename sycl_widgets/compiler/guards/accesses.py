"""Guards each step that can fault: accesses to memory, divisions, assertions."""

from __future__ import annotations

from collections.abc import Collection
from functools import partial
from math import gcd

from sycl_widgets.compiler.guards.draft import Draft
from sycl_widgets.compiler.guards.faults import Faults
from sycl_widgets.compiler.guards.origins import Condition, Origin, Origins, in_units
from sycl_widgets.compiler.guards.regions import Memory, Regions, is_reachable
from sycl_widgets.compiler.guards.relations import DIVISIONS
from sycl_widgets.compiler.guards.touches import ATOMICS, Touch, touches
from sycl_widgets.compiler.spirv.cursor import Cursor, Rewrite
from sycl_widgets.compiler.spirv.functions import Step
from sycl_widgets.spirv.codes import Access, Decoration, Op, Storage

_SIGNED = {Op.S_DIV, Op.S_REM, Op.S_MOD}
_SHIFTS = {Op.SHIFT_LEFT, Op.SHIFT_RIGHT_LOGICAL, Op.SHIFT_RIGHT_ARITHMETIC}
_HUGE = 1 << 31


class Accesses:
    """`varying` are the values that differ between the lanes of a CPU's vector."""

    def __init__(
        self,
        draft: Draft,
        regions: Regions,
        origins: Origins,
        faults: Faults,
        varying: Collection[int],
    ) -> None:
        self._draft, self._regions, self._origins = draft, regions, origins
        self._faults, self._varying = faults, varying
        self._writer = draft.writer
        self._limits: dict[tuple[Memory, int, int], int] = {}

    def rewrites(self) -> dict[Step, Rewrite]:
        found: dict[Step, Rewrite] = {}
        for step in self._draft.function.steps():
            if step.op in DIVISIONS:
                if not self._writer.number(step.args[1]):
                    found[step] = self._divide
                elif self._writer.number(step.args[1]) == -1 and step.op in _SIGNED:
                    found[step] = self._divide_by_minus_one
            elif step.op in _SHIFTS:
                found[step] = self._shift
            elif touched := touches(self._draft, step):
                found[step] = partial(self._access, touched)
        return found

    def mark_steady_loads(self) -> None:
        """Those from arguments that the kernel never writes to. The arguments must lie apart."""
        steps = list(self._draft.function.steps())
        steady = {memory for memory in self._regions.arguments if memory.storage == Storage.GLOBAL}
        for touch in (each for step in steps for each in touches(self._draft, step) if each.writes):
            steady.difference_update(self._origins[touch.pointer].memories)
        for step in steps:
            is_plain = step.op == Op.LOAD and not sum(step.args[1:2]) & Access.VOLATILE
            if is_plain and steady.issuperset(self._origins[step.args[0]].memories):
                self._writer.decorate(step.result, Decoration.CONSTANT)

    def room(self, cursor: Cursor, pointer: int) -> int:
        """The bytes from a pointer to the end of its region; none if it lies outside."""
        origin = self._origins[pointer]
        offset = in_units(cursor, origin.offset, 1)
        sizes = {memory: self._regions.count(memory) for memory in origin.memories}
        size = self._choose(cursor, origin, sizes)
        is_inside = cursor.test(Op.U_LESS_THAN, offset, size)
        return cursor.select(is_inside, cursor.compute(Op.I_SUB, size, offset), cursor.u64(0))

    def _divide(self, cursor: Cursor, step: Step) -> None:
        writer, divisor = self._writer, step.args[1]
        part, lanes = self._draft.sizes.lanes(step.type)
        one, truth = writer.constant(part, 1), writer.bool
        if lanes > 1:
            one = writer.declare(Op.CONSTANT_COMPOSITE, (step.type,), [one] * lanes)
            truth = writer.type(Op.TYPE_VECTOR, truth, lanes)
        is_zero = cursor.value(Op.I_EQUAL, truth, divisor, writer.null(step.type))
        holds = cursor.test(Op.LOGICAL_NOT, cursor.test(Op.ANY, is_zero) if lanes > 1 else is_zero)
        site = self._faults.site("division", step.line)
        self._faults.require(cursor, [Condition(holds, site, cursor.u64(0))])
        step.args[1] = cursor.select(is_zero, one, divisor)
        cursor.put(step)

    def _divide_by_minus_one(self, cursor: Cursor, step: Step) -> None:
        """Given the least integer too, a driver would drop the whole kernel as undefined."""
        factor = step.args[1] if step.op == Op.S_DIV else self._writer.null(step.type)
        cursor.value(Op.I_MUL, step.type, step.args[0], factor, result=step.result)

    def _shift(self, cursor: Cursor, step: Step) -> None:
        """One that is too wide has no value, and a driver may drop the guards that depend on it."""
        writer, kind = self._writer, self._writer.types[step.args[1]]
        part, lanes = self._draft.sizes.lanes(kind)
        bits = writer.declared[self._draft.sizes.lanes(step.type)[0]].operands[1]
        if bits.bit_count() == 1 and writer.number(step.args[1]) not in range(bits):
            mask = writer.constant(part, bits - 1)
            if lanes > 1:
                mask = writer.declare(Op.CONSTANT_COMPOSITE, (kind,), [mask] * lanes)
            step.args[1] = cursor.compute(Op.BITWISE_AND, step.args[1], mask)
        cursor.put(step)

    def _access(self, touched: list[Touch], cursor: Cursor, step: Step) -> None:
        conditions = [c for touch in touched for c in self._conditions(cursor, step, touch)]
        if step.op == Op.GROUP_ASYNC_COPY:
            self._copy_together(cursor, step, conditions)
            return
        is_seen = any(
            touch.writes and memory.storage != Storage.PRIVATE
            for touch in touched
            for memory in self._origins[touch.pointer].memories
        )
        is_own = any(touch.pointer in self._varying for touch in touched)
        self._faults.guard(cursor, step, conditions, is_seen=is_seen, is_own=is_own)

    def _copy_together(self, cursor: Cursor, step: Step, conditions: list[Condition]) -> None:
        """A ghost must take part, and so copies nothing instead."""
        self._faults.require(cursor, conditions)
        holds = cursor.all_of(*(condition.holds for condition in conditions))
        nothing = self._writer.null(self._writer.types[step.args[3]])
        step.args[3] = cursor.select(holds, step.args[3], nothing)
        cursor.put(step)

    def _conditions(self, cursor: Cursor, step: Step, touch: Touch) -> list[Condition]:
        origin = self._origins[touch.pointer]
        origin = origin._replace(offset=origin.offset.plus(touch.beyond))
        storage, is_atomic = self._draft.sizes.storage(touch.pointer), step.op in ATOMICS
        allowed = [
            memory
            for memory in origin.memories
            if is_reachable(memory, storage)
            and (memory.region.writable or not touch.writes)
            and not (is_atomic and memory.storage == Storage.PRIVATE and not self._draft.target.cpu)
        ]
        aligned = self._aligned(cursor, step, touch, origin)
        is_fixed = not touch.times and len(allowed) == len(origin.memories) == 1
        if is_fixed and not origin.offset.terms and not origin.axes:
            size = self._writer.number(self._regions.count(allowed[0])) or 0
            if 0 <= origin.offset.constant <= size - touch.size:
                return aligned
        unit = 1 if touch.times else gcd(origin.offset.unit, touch.size) or 1
        site = self._faults.site(
            "write" if touch.writes else "read",
            step.line,
            unit=unit,
            size=0 if touch.times else touch.size,
            detail="atomic" * is_atomic,
        )
        code = cursor.compute(Op.BITWISE_OR, site, self._origins.code(origin))
        conditions = [
            axis._replace(code=cursor.compute(Op.BITWISE_OR, code, axis.code))
            for axis in origin.axes
        ]
        is_element = is_fixed and origin.inner + touch.size <= allowed[0].region.item
        if not (origin.axes_suffice and is_element and not touch.beyond.terms):
            offset = in_units(cursor, origin.offset, unit)
            if touch.times:
                holds = self._holds_all(cursor, touch, origin, allowed, offset)
            else:
                limits = {memory: self._limit(memory, unit, touch.size) for memory in allowed}
                holds = cursor.test(Op.U_LESS_THAN, offset, self._choose(cursor, origin, limits))
            conditions.append(Condition(holds, code, offset))
        return conditions + aligned

    def _choose(self, cursor: Cursor, origin: Origin, values: dict[Memory, int]) -> int:
        """The value for the region that it points into, or zero."""
        if not origin.code:
            return values.get(origin.memories[0], cursor.u64(0))
        chosen = cursor.u64(0)
        for memory, value in values.items():
            is_it = cursor.test(Op.I_EQUAL, origin.code, self._regions.code(memory))
            chosen = cursor.select(is_it, value, chosen)
        return chosen

    def _limit(self, memory: Memory, unit: int, size: int) -> int:
        """The first offset, in units, at which that many bytes no longer fit."""
        if (memory, unit, size) not in self._limits:
            once, limit = self._draft.once, self._regions.count(memory, unit)
            if (more := size // unit - 1) > 0:
                is_enough = once.test(Op.U_GREATER_THAN, limit, once.u64(more))
                limit = once.select(is_enough, once.plus(limit, -more), once.u64(0))
            self._limits[memory, unit, size] = limit
        return self._limits[memory, unit, size]

    def _holds_all(
        self, cursor: Cursor, touch: Touch, origin: Origin, allowed: list[Memory], offset: int
    ) -> int:
        """For a number of elements that is known only as the kernel runs."""
        size = self._choose(cursor, origin, {m: self._regions.count(m) for m in allowed})
        reach = count = cursor.as_long(touch.times, Op.U_CONVERT)
        tests = [cursor.test(Op.U_LESS_THAN_EQUAL, offset, size)]
        if touch.stride:
            stride = cursor.as_long(touch.stride, Op.U_CONVERT)
            tests += [cursor.test(Op.U_LESS_THAN, n, cursor.u64(_HUGE)) for n in (count, stride)]
            reach = cursor.plus(cursor.compute(Op.I_MUL, cursor.plus(count, -1), stride), 1)
        room = cursor.compute(
            Op.U_DIV, cursor.compute(Op.I_SUB, size, offset), cursor.u64(touch.size)
        )
        tests.append(cursor.test(Op.U_LESS_THAN_EQUAL, reach, room))
        return cursor.test(Op.LOGICAL_OR, cursor.is_zero(count), cursor.all_of(*tests))

    def _aligned(self, cursor: Cursor, step: Step, touch: Touch, origin: Origin) -> list[Condition]:
        """A misaligned access ends a GPU's context. A CPU is instead told not to count on it."""
        start = min((memory.alignment for memory in origin.memories if memory.base), default=0)
        known = gcd(start, origin.offset.unit)
        if known % touch.alignment == 0:
            return []
        if self._draft.target.cpu and step.op not in ATOMICS:
            self._relax(step, touch, known)
            return []
        if start % touch.alignment == 0:
            address = in_units(cursor, origin.offset, 1)
        else:
            address = cursor.value(Op.CONVERT_PTR_TO_U, self._writer.long, touch.pointer)
        excess = cursor.compute(Op.BITWISE_AND, address, cursor.u64(touch.alignment - 1))
        site = self._faults.site("alignment", step.line, size=touch.alignment)
        code = cursor.compute(Op.BITWISE_OR, site, self._origins.code(origin))
        return [Condition(cursor.is_zero(excess), code, excess)]

    def _relax(self, step: Step, touch: Touch, known: int) -> None:
        """Down to a single number's alignment, without which the driver makes no vector code."""
        first = {Op.LOAD: 1, Op.STORE: 2, Op.COPY_MEMORY: 2, Op.COPY_MEMORY_SIZED: 3}.get(
            Op(step.op)
        )
        if first is None:
            return
        sizes = self._draft.sizes
        part = sizes.layout(sizes.lanes(sizes.pointee(touch.pointer))[0])
        alignment = min(touch.alignment, max(known & -known, min(part.alignment, 8)))
        if step.op in (Op.COPY_MEMORY, Op.COPY_MEMORY_SIZED):
            alignment = 1
        is_volatile = step.args[first] & Access.VOLATILE if step.args[first:] else 0
        step.args[first:] = [is_volatile | Access.ALIGNED, alignment]
