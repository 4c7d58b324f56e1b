"""Turns each printf into a function that leaves a record in the report (reports/printf.py).

A driver prints to the process's own output, where no cell would show it and nothing limits it.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator

from sycl_widgets.compiler.guards.draft import Draft
from sycl_widgets.compiler.guards.faults import Faults
from sycl_widgets.compiler.packing import REPORT_AT
from sycl_widgets.compiler.spirv.cursor import Cursor
from sycl_widgets.compiler.spirv.functions import Step
from sycl_widgets.reports import layout
from sycl_widgets.spirv.codes import Access, Op, Scope, Storage

_ROOM = layout.SIZE - layout.PRINTED_AT
_LONGEST_TEXT = 4096
_RELAXED = 0

# The bytes that may be read from a pointer on.
Room = Callable[[Cursor, int], int]


def record_printf(draft: Draft, faults: Faults, room: Room, cursor: Cursor, call: Step) -> None:
    """Our own request gives a letter for each value. The library's printf gives none."""
    writer = draft.writer
    if draft.request(call):
        half = 1 + len(call.args) // 2
        letters = [chr(writer.binary.number(letter)) for letter in call.args[1:half]]
        values = call.args[half:]
    else:
        values = call.args[2:]
        is_text = [
            draft.sizes.is_pointer(value)
            and (not n or draft.sizes.storage(value) == Storage.CONSTANT)
            for n, value in enumerate(values)
        ]
        letters = ["s" if text else "q" for text in is_text]
    fields: list[tuple[str, int]] = []
    passed = [draft.word(REPORT_AT)]
    for letter, value in zip(letters, values, strict=True):
        if letter == "s":
            fields.append((letter, len(passed)))
            passed += [cursor.cast(value, writer.byte), room(cursor, value)]
        else:
            for own_letter, bits in _numbers(draft, cursor, letter, value):
                fields.append((own_letter, len(passed)))
                passed.append(bits)
    recorder = _write_recorder(draft, call.type, [writer.types[each] for each in passed], fields)
    recording = Step(Op.FUNCTION_CALL, call.type, call.result, [recorder, *passed])
    faults.guard(cursor, recording, [], is_seen=True, is_own=False)


def _numbers(draft: Draft, cursor: Cursor, letter: str, value: int) -> Iterator[tuple[str, int]]:
    """The letter and the 64 bits of a number, or of each part of a vector."""
    writer = draft.writer
    op, (kind, *details) = writer.declared[writer.types[value]]
    if op == Op.TYPE_VECTOR:
        for lane in range(details[1]):
            part = cursor.value(Op.COMPOSITE_EXTRACT, details[0], value, lane)
            yield from _numbers(draft, cursor, letter, part)
    elif op == Op.TYPE_INT:
        yield letter, cursor.as_long(value)
    elif op != Op.TYPE_FLOAT:
        yield "Q", cursor.value(Op.CONVERT_PTR_TO_U, writer.long, value)
    elif details[0] == 64:
        yield "d", cursor.value(Op.BITCAST, writer.long, value)
    else:
        single = writer.type(Op.TYPE_FLOAT, 32)
        value = value if kind == single else cursor.value(Op.F_CONVERT, single, value)
        yield "f", cursor.as_long(cursor.value(Op.BITCAST, writer.int, value), Op.U_CONVERT)


def _write_recorder(
    draft: Draft, result_type: int, types: list[int], fields: list[tuple[str, int]]
) -> int:
    """Each field has its letter, and its place among the parameters."""
    writer = draft.writer
    function = writer.new_function(result_type, types)
    given = [parameter.result for parameter in function.parameters]
    cursor = Cursor(writer, function)

    def put(address: int, value: int) -> None:
        cursor.emit(Op.STORE, cursor.at(address, writer.types[value]), value, Access.ALIGNED, 1)

    def byte(letter: str) -> int:
        return writer.constant(writer.byte, ord(letter))

    lengths = {n: _measure(cursor, *given[n : n + 2]) for letter, n in fields if letter == "s"}
    size = cursor.u64(1 + sum(2 if letter == "s" else 9 for letter, _ in fields))
    for length in lengths.values():
        size = cursor.compute(Op.I_ADD, size, length)
    dropped = writer.new_id()
    at = _claim(cursor, given[0], size, dropped)
    for letter, place in fields:
        put(at, byte(letter))
        at = cursor.plus(at, 1)
        if letter == "s":
            cursor.emit(
                Op.COPY_MEMORY_SIZED, cursor.at(at, writer.byte), given[place], lengths[place]
            )
            at = cursor.compute(Op.I_ADD, at, lengths[place])
        put(at, byte("\0") if letter == "s" else given[place])
        at = cursor.plus(at, 1 if letter == "s" else 8)
    put(at, byte("."))
    cursor.emit(Op.RETURN_VALUE, writer.constant(result_type, 0))
    cursor.go_on_in(dropped)
    cursor.emit(Op.RETURN_VALUE, writer.constant(result_type, -1))
    return function.header.result


def _measure(cursor: Cursor, text: int, room: int) -> int:
    """The length of a string, as far as it may be read."""
    writer = cursor.writer
    before, start, after = cursor.block.label, writer.new_id(), writer.new_id()
    cursor.jump(start)
    length = cursor.value(Op.PHI, writer.long, cursor.u64(0), before)
    phi = cursor.block.end
    limits = (cursor.test(Op.U_LESS_THAN, length, n) for n in (room, cursor.u64(_LONGEST_TEXT)))
    cursor.require(cursor.all_of(*limits), after)
    place = cursor.value(Op.PTR_ACCESS_CHAIN, writer.types[text], text, length)
    # Volatile, or the driver would call the host's strlen.
    goes_on = cursor.is_set(cursor.load(place, volatile=True))
    phi.args += [cursor.plus(length, 1), cursor.block.label]
    cursor.emit(Op.BRANCH_CONDITIONAL, goes_on, start, after)
    cursor.go_on_in(after)
    return length


def _claim(cursor: Cursor, report: int, size: int, dropped: int) -> int:
    """The address of `size` bytes in the report. Looking first stops the count wrapping."""
    writer = cursor.writer

    def require_room(end: int) -> None:
        cursor.require(cursor.test(Op.U_LESS_THAN_EQUAL, end, cursor.u64(_ROOM)), dropped)

    counter = cursor.at(report, writer.int, layout.PRINTING_AT)
    require_room(cursor.as_long(cursor.load(counter, volatile=True), Op.U_CONVERT))
    order = cursor.u32(Scope.DEVICE), cursor.u32(_RELAXED)
    amount = cursor.value(Op.U_CONVERT, writer.int, size)
    claimed = cursor.value(Op.ATOMIC_I_ADD, writer.int, counter, *order, amount)
    start = cursor.as_long(claimed, Op.U_CONVERT)
    require_room(cursor.compute(Op.I_ADD, start, size))
    return cursor.plus(cursor.compute(Op.I_ADD, report, start), layout.PRINTED_AT)
