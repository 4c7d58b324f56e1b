"""Answers the steps that say that something is wrong, or that print."""

from __future__ import annotations

from collections.abc import Collection
from functools import partial

from sycl_widgets.compiler.guards.draft import Draft
from sycl_widgets.compiler.guards.faults import Faults
from sycl_widgets.compiler.guards.printing import Room, record_printf
from sycl_widgets.compiler.spirv.cursor import Cursor, Rewrite
from sycl_widgets.compiler.spirv.functions import Step
from sycl_widgets.spirv import codes
from sycl_widgets.spirv.codes import Op


def settle_switches(draft: Draft) -> None:
    """A compiler sends the cases that cannot happen nowhere. Any real case will do for them."""
    blocks = draft.function.blocks
    for block in blocks.values():
        switch = block.end
        if switch.op == Op.SWITCH and blocks[switch.args[1]].steps[0].op == Op.UNREACHABLE:
            switch.args[1] = switch.args[-1]
    draft.function.tidy()


def answers(
    draft: Draft, faults: Faults, room: Room, subscripts: Collection[Step], *, checked: bool
) -> dict[Step, Rewrite]:
    """`subscripts` are those of the front end's checks that are to count."""

    def fail_subscript(cursor: Cursor, call: Step) -> None:
        if call in subscripts:
            faults.fail(cursor, faults.site("subscript", call.line))

    def fail_assertion(cursor: Cursor, call: Step) -> None:
        site = faults.site("assertion", call.line, detail=_literal(draft, call.args[1]))
        (faults.fail if checked else faults.note)(cursor, site)

    def fail_division(cursor: Cursor, call: Step) -> None:
        faults.fail(cursor, faults.site("division", call.line))

    def fail_undefined(cursor: Cursor, step: Step) -> None:
        faults.note(cursor, faults.site("undefined", step.line))
        cursor.emit(Op.BRANCH, faults.end)

    printf = partial(record_printf, draft, faults, room)
    by_request: dict[str, Rewrite] = {
        "fail_assertion": fail_assertion,
        "divrem": fail_division,
        "out_of_bounds": fail_subscript,
        "print": printf,
        "unshardable_pointer": lambda cursor, call: None,
    }
    found: dict[Step, Rewrite] = {}
    for step in draft.function.steps():
        if step.op == Op.UNREACHABLE:
            found[step] = fail_undefined
        elif draft.library_call(step) == codes.PRINTF:
            found[step] = printf
        elif (request := draft.request(step)) in by_request:
            found[step] = by_request[request]
    return found


def _literal(draft: Draft, pointer: int) -> str:
    """The text of a string that the source spelled out."""
    writer = draft.writer
    while pointer not in writer.declared:
        pointer = next(step.args[0] for step in draft.function.steps() if step.result == pointer)
    letters = writer.declared[writer.declared[pointer].operands[3]].operands[2:]
    return bytes(map(writer.binary.number, letters)).rstrip(b"\0").decode(errors="replace")
