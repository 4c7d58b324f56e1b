"""Sends a module's printf calls to our report, in the records that reports/printf.py reads.

A driver prints to the process's own output, where no cell would show it and nothing limits it.
Here each call becomes a function, and whatever leads to one takes the report as a last parameter.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence

from sycl_widgets import reports
from sycl_widgets.compiler.spirv.writer import Writer
from sycl_widgets.spirv import codes
from sycl_widgets.spirv.binary import Binary, Instruction
from sycl_widgets.spirv.codes import Capability, Op, Storage

_COUNTER_AT = 4
_ROOM = reports.SIZE - reports.PRINTED_AT
_LONGEST_TEXT = 4096
_VOLATILE, _ALIGNED = 1, 2
_DEVICE_SCOPE, _RELAXED = 1, 0


def redirect_printf(module: Binary) -> tuple[Binary, set[int]]:
    """The module with no printf left, and the functions that now take the report."""
    sets = module.instruction_sets("OpenCL.std")
    calls = {
        i
        for i in module
        if i.op == Op.EXT_INST and i.operands[2] in sets and i.operands[3] == codes.PRINTF
    }
    if not calls:
        return module, set()
    printing = _leading_to(module, calls)
    writer = Writer(module, (Capability.INT8, Capability.INT64))
    for target, function in module.functions.items():
        if target in printing:
            function = list(_with_report(writer, function, calls, printing))
        writer.code += function
    return writer.finish(), printing


def _leading_to(module: Binary, calls: set[Instruction]) -> set[int]:
    found = {target for target, part in module.functions.items() if not calls.isdisjoint(part)}
    callees = {
        target: {i.operands[2] for i in part if i.op == Op.FUNCTION_CALL}
        for target, part in module.functions.items()
    }
    while callers := {target for target in callees if callees[target] & found} - found:
        found |= callers
    return found


def _with_report(
    writer: Writer, function: Sequence[Instruction], calls: set[Instruction], printing: set[int]
) -> list[Instruction]:
    definitions = writer.module.definitions
    report, report_type = writer.new_id(), writer.pointer(Storage.GLOBAL, writer.integer(8))
    *start, old_type = function[0].operands
    signature = definitions[old_type].operands[1:]
    start[2] &= ~0b1100  # no longer "pure" or "const"
    changed = [
        Instruction(Op.FUNCTION, (*start, writer.type(Op.TYPE_FUNCTION, *signature, report_type))),
        *function[1 : len(signature)],
        Instruction(Op.FUNCTION_PARAMETER, (report_type, report)),
    ]
    widened = set()
    for instruction in function[len(signature) :]:
        op, operands = instruction
        if instruction in calls:
            values = [_before_widening(writer.module, value) for value in operands[4:]]
            widened |= set(operands[4:]) - set(values)
            recorder, passed = _Recorder(writer, operands[0]).write(values)
            instruction = Instruction(Op.FUNCTION_CALL, (*operands[:2], recorder, *passed, report))
        elif op == Op.FUNCTION_CALL and operands[2] in printing:
            instruction = Instruction(op, (*operands, report))
        changed.append(instruction)
    mentions = Counter(word for instruction in changed for word in instruction.ids)
    return [i for i in changed if i.result not in widened or mentions[i.operands[1]] > 1]


def _before_widening(module: Binary, value: int) -> int:
    """C passes a float to printf as a double, which would ask fp64 of the device."""
    op, operands = module.definitions[value]
    if op == Op.F_CONVERT and module.definitions[operands[0]].operands[1:] == (64,):
        return operands[2]
    return value


class _Recorder:
    """Writes the function that stands for one call of printf."""

    def __init__(self, writer: Writer, result_type: int) -> None:
        self.writer, self.result_type = writer, result_type
        self.byte, self.int, self.long = map(writer.integer, (8, 32, 64))
        self.bool = writer.type(Op.TYPE_BOOL)

    def write(self, values: Sequence[int]) -> tuple[int, list[int]]:
        """Returns the function, and those of the values that it must be passed."""
        writer, definitions = self.writer, self.writer.module.definitions
        passed = [value for value in values if definitions[value].op != Op.CONSTANT]
        types = [definitions[value].operands[0] for value in passed]
        report_type = writer.pointer(Storage.GLOBAL, self.byte)
        function, parameters = writer.begin_function(self.result_type, [*types, report_type])
        renamed = dict(zip(passed, parameters, strict=False))
        fields = [
            field
            for position, value in enumerate(values)
            for field in self._fields(renamed.get(value), definitions[value], position == 0)
        ]
        size = writer.constant(self.long, 1)
        for _, _, length in fields:
            size = self._plus(self._add(size, length), 1)
        dropped = writer.new_id()
        at = self._claim(
            writer.value(Op.CONVERT_PTR_TO_U, self.long, parameters[-1]), size, dropped
        )
        for letter, data, length in fields:
            self._store(at, self.byte, writer.constant(self.byte, ord(letter)))
            at = self._plus(at, 1)
            if letter == "s":
                writer.emit(Op.COPY_MEMORY_SIZED, self._pointer(at, self.byte), data, length)
                self._store(self._plus(self._add(at, length), -1), self.byte, self._zero)
            else:
                self._store(at, self.long, data)
            at = self._add(at, length)
        self._store(at, self.byte, writer.constant(self.byte, ord(".")))
        writer.emit(Op.RETURN_VALUE, writer.constant(self.result_type, 0))
        writer.begin_block(dropped)
        writer.emit(Op.RETURN_VALUE, writer.constant(self.result_type, -1))
        writer.emit(Op.FUNCTION_END)
        return function, passed

    @property
    def _zero(self) -> int:
        return self.writer.constant(self.byte, 0)

    def _fields(
        self, value: int | None, origin: Instruction, is_format: bool
    ) -> Iterator[tuple[str, int, int]]:
        """The letter, the data and the data's size for a value, or for each part of a vector."""
        writer, definitions = self.writer, self.writer.module.definitions
        op, (_, *details) = definitions[origin.operands[0]]
        eight = writer.constant(self.long, 8)
        if value is None and details == [64] and op == Op.TYPE_FLOAT:
            yield "d", writer.constant(self.long, writer.module.number(origin.operands[1])), eight
            return
        value = origin.operands[1] if value is None else value
        if op == Op.TYPE_VECTOR:
            for part in range(details[1]):
                number = writer.value(Op.COMPOSITE_EXTRACT, details[0], value, part)
                yield *self._bits(number, definitions[details[0]]), eight
        elif op in (Op.TYPE_INT, Op.TYPE_FLOAT):
            yield *self._bits(value, definitions[origin.operands[0]]), eight
        elif is_format or details[0] == Storage.CONSTANT:
            text_type = writer.pointer(details[0], self.byte)
            text = writer.value(Op.BITCAST, text_type, value)
            yield "s", text, self._measure(text, text_type)
        else:
            yield "Q", writer.value(Op.CONVERT_PTR_TO_U, self.long, value), eight

    def _bits(self, number: int, kind: Instruction) -> tuple[str, int]:
        value, width = self.writer.value, kind.operands[1]
        if kind.op == Op.TYPE_INT:
            return "q", number if width == 64 else value(Op.S_CONVERT, self.long, number)
        if width == 64:
            return "d", value(Op.BITCAST, self.long, number)
        if width == 16:
            number = value(Op.F_CONVERT, self.writer.type(Op.TYPE_FLOAT, 32), number)
        return "f", value(Op.U_CONVERT, self.long, value(Op.BITCAST, self.int, number))

    def _measure(self, text: int, text_type: int) -> int:
        """The size of a string with its final zero."""
        writer = self.writer
        before, loop, after, size = writer.block, *(writer.new_id() for _ in range(3))
        writer.emit(Op.BRANCH, loop)
        writer.begin_block(loop)
        index = writer.value(Op.PHI, self.long, writer.constant(self.long, 0), before, size, loop)
        writer.emit(Op.I_ADD, self.long, size, index, writer.constant(self.long, 1))
        place = writer.value(Op.PTR_ACCESS_CHAIN, text_type, text, index)
        letter = writer.value(Op.LOAD, self.byte, place, _VOLATILE)
        goes_on = writer.value(Op.I_NOT_EQUAL, self.bool, letter, self._zero)
        again = writer.value(Op.LOGICAL_AND, self.bool, goes_on, self._within(size, _LONGEST_TEXT))
        writer.emit(Op.BRANCH_CONDITIONAL, again, loop, after)
        writer.begin_block(after)
        return size

    def _claim(self, report: int, size: int, dropped: int) -> int:
        """The address of `size` bytes in the report. Looking first stops the count wrapping."""
        writer = self.writer
        counter = self._pointer(self._plus(report, _COUNTER_AT), self.int)
        used = writer.value(Op.LOAD, self.int, counter, _VOLATILE)
        self._require(self._within(writer.value(Op.U_CONVERT, self.long, used), _ROOM), dropped)
        order = (writer.constant(self.int, _DEVICE_SCOPE), writer.constant(self.int, _RELAXED))
        amount = writer.value(Op.U_CONVERT, self.int, size)
        claimed = writer.value(Op.ATOMIC_I_ADD, self.int, counter, *order, amount)
        start = writer.value(Op.U_CONVERT, self.long, claimed)
        self._require(self._within(self._add(start, size), _ROOM), dropped)
        return self._plus(self._add(report, start), reports.PRINTED_AT)

    def _require(self, condition: int, otherwise: int) -> None:
        then = self.writer.new_id()
        self.writer.emit(Op.BRANCH_CONDITIONAL, condition, then, otherwise)
        self.writer.begin_block(then)

    def _within(self, number: int, most: int) -> int:
        limit = self.writer.constant(self.long, most)
        return self.writer.value(Op.U_LESS_THAN_EQUAL, self.bool, number, limit)

    def _add(self, one: int, other: int) -> int:
        return self.writer.value(Op.I_ADD, self.long, one, other)

    def _plus(self, number: int, amount: int) -> int:
        return self._add(number, self.writer.constant(self.long, amount))

    def _pointer(self, address: int, pointee: int) -> int:
        kind = self.writer.pointer(Storage.GLOBAL, pointee)
        return self.writer.value(Op.CONVERT_U_TO_PTR, kind, address)

    def _store(self, address: int, kind: int, value: int) -> None:
        self.writer.emit(Op.STORE, self._pointer(address, kind), value, _ALIGNED, 1)
