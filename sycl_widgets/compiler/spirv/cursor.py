"""Writes steps into a function."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager

from sycl_widgets.compiler.spirv.functions import Block, Function, Line, Step
from sycl_widgets.compiler.spirv.writer import Writer
from sycl_widgets.spirv.codes import Access, BuiltIn, Op, Storage


class Cursor:
    """Appends to `block`. Methods that make a value return its id."""

    def __init__(self, writer: Writer, function: Function, block: Block | None = None) -> None:
        self.writer, self.function = writer, function
        self.block = block or function.add_block(writer.new_id())
        self.line: Line | None = None

    def put(self, step: Step) -> None:
        self.block.steps.append(step)

    def emit(self, op: int, *args: int) -> None:
        self.put(Step(op, 0, 0, list(args), self.line))

    def value(self, op: int, kind: int, *args: int, result: int = 0) -> int:
        result = result or self.writer.new_id(kind)
        self.put(Step(op, kind, result, list(args), self.line))
        return result

    def u32(self, number: int) -> int:
        return self.writer.constant(self.writer.int, number)

    def u64(self, number: int) -> int:
        return self.writer.constant(self.writer.long, number)

    def compute(self, op: Op, *operands: int) -> int:
        """An operation whose result has the type of its operands."""
        return self.value(op, self.writer.types[operands[0]], *operands)

    def test(self, op: Op, *operands: int) -> int:
        return self.value(op, self.writer.bool, *operands)

    def is_zero(self, integer: int) -> int:
        return self.test(Op.I_EQUAL, integer, self.writer.null(self.writer.types[integer]))

    def is_set(self, integer: int) -> int:
        return self.test(Op.I_NOT_EQUAL, integer, self.writer.null(self.writer.types[integer]))

    def all_of(self, first: int, *others: int) -> int:
        for other in others:
            first = self.test(Op.LOGICAL_AND, first, other)
        return first

    def select(self, condition: int, chosen: int, otherwise: int) -> int:
        if chosen == otherwise:
            return chosen
        return self.value(Op.SELECT, self.writer.types[chosen], condition, chosen, otherwise)

    def plus(self, integer: int, number: int) -> int:
        return self._with_number(Op.I_ADD, integer, number) if number else integer

    def times(self, integer: int, number: int) -> int:
        return self._with_number(Op.I_MUL, integer, number) if number != 1 else integer

    def _with_number(self, op: Op, integer: int, number: int) -> int:
        return self.compute(op, integer, self.writer.constant(self.writer.types[integer], number))

    def as_long(self, integer: int, widen: Op = Op.S_CONVERT) -> int:
        long = self.writer.long
        return integer if self.writer.types[integer] == long else self.value(widen, long, integer)

    def cast(self, pointer: int, pointee: int) -> int:
        """The same address in the same memory, as one of another type."""
        old = self.writer.types[pointer]
        new = self.writer.pointer(self.writer.declared[old].operands[1], pointee)
        return pointer if new == old else self.value(Op.BITCAST, new, pointer)

    def at(self, address: int, pointee: int, offset: int = 0) -> int:
        """A pointer into global memory, from a number."""
        kind = self.writer.pointer(Storage.GLOBAL, pointee)
        return self.value(Op.CONVERT_U_TO_PTR, kind, self.plus(address, offset))

    def variable(self, kind: int) -> int:
        """A private one, which the driver will keep in a register."""
        pointer = self.writer.pointer(Storage.PRIVATE, kind)
        result = self.writer.new_id(pointer)
        self.function.variables.append(Step(Op.VARIABLE, pointer, result, [Storage.PRIVATE]))
        return result

    def load(self, pointer: int, *, volatile: bool = False) -> int:
        kind = self.writer.declared[self.writer.types[pointer]].operands[2]
        return self.value(Op.LOAD, kind, pointer, *[Access.VOLATILE] * volatile)

    def store(self, pointer: int, value: int) -> None:
        self.emit(Op.STORE, pointer, value)

    def built_in(self, which: BuiltIn, axis: int) -> int:
        """Axis 0 is the one that varies fastest."""
        whole = self.load(self.writer.built_in(which))
        return self.value(Op.COMPOSITE_EXTRACT, self.writer.long, whole, axis)

    def linear(self, index: BuiltIn, extent: BuiltIn) -> int:
        """A built-in index as one number."""
        place = self.built_in(index, 2)
        for axis in (1, 0):
            place = self.compute(Op.I_MUL, place, self.built_in(extent, axis))
            place = self.compute(Op.I_ADD, place, self.built_in(index, axis))
        return place

    def go_on_in(self, label: int) -> None:
        self.block = self.function.add_block(label)

    def jump(self, label: int) -> None:
        """End this block with a branch to a new one, and go on there."""
        self.emit(Op.BRANCH, label)
        self.go_on_in(label)

    def require(self, condition: int, otherwise: int) -> None:
        """Go on if it holds, as it nearly always does, and else branch to that block."""
        then = self.writer.new_id()
        self.emit(Op.BRANCH_CONDITIONAL, condition, then, otherwise, 2000, 1)
        self.go_on_in(then)

    @contextmanager
    def rarely(self, condition: int) -> Iterator[int]:
        """What is written inside runs only if it holds. Gives the label of what comes after."""
        then, after = self.writer.new_id(), self.writer.new_id()
        self.emit(Op.BRANCH_CONDITIONAL, condition, then, after, 1, 2000)
        self.go_on_in(then)
        yield after
        self.jump(after)


# Writes what is to stand in place of a step.
Rewrite = Callable[[Cursor, Step], object]


def rewrite(writer: Writer, function: Function, rewrites: Mapping[Step, Rewrite]) -> None:
    """Each may leave its cursor in another block, and a block's end must then be written there."""
    moved = {}
    phis = [phi for block in function.blocks.values() for phi in block.phis]
    for block in list(function.blocks.values()):
        if not rewrites.keys().isdisjoint(block.steps):
            steps, block.steps = block.steps, []
            cursor = Cursor(writer, function, block)
            for step in steps:
                cursor.line = step.line
                rewrites.get(step, Cursor.put)(cursor, step)
            moved[block.label] = cursor.block.label
    for phi in phis:
        phi.rename_sources(moved)
