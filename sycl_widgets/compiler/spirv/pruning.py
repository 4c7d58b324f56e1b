"""Cuts a module down to some of its kernels, as a driver builds all of a module or none."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Iterator

from sycl_widgets.spirv import codes
from sycl_widgets.spirv.binary import Binary, Instruction, text_operands
from sycl_widgets.spirv.codes import Capability, Decoration, Op, Storage

_OF_DOUBLES = {Capability.FLOAT64, Capability.ATOMIC_FLOAT64_ADD, Capability.ATOMIC_FLOAT64_MIN_MAX}
_REMOVABLE = {
    *range(Op.TYPE_VOID, Op.TYPE_PIPE + 1),
    *range(Op.CONSTANT_TRUE, Op.SPEC_CONSTANT_OP + 1),
    *(Op.UNDEF, Op.VARIABLE),
}


def reach(module: Binary, roots: Iterable[int]) -> set[int]:
    """The functions, variables, constants and types that these ids need, themselves included."""
    outer = {i.result: [i] for i in module.head} | module.functions
    found: set[int] = set()
    unread = set(roots)
    while unread:
        target = unread.pop()
        if target in outer and target not in found:
            found.add(target)
            for instruction in outer[target]:
                unread.update(instruction.ids)
            for op, operands in module.annotations[target]:
                if op in (Op.DECORATE_ID, Op.EXECUTION_MODE_ID):
                    unread.update(operands[2:])
    return found


def aspects(module: Binary, reached: Collection[int]) -> tuple[str, ...]:
    """What a device needs for that part of a module. Merely to store halves needs nothing."""
    halves = {i.result for i in module.declared(Op.TYPE_FLOAT) if i.operands[1] == 16}
    halves |= {i.result for i in module.declared(Op.TYPE_VECTOR) if i.operands[1] in halves}
    code = (i for target, part in module.functions.items() if target in reached for i in part)
    needs = {
        "fp16": any(i.result is not None and i.operands[0] in halves for i in code),
        "fp64": 64 in _widths(module, reached),
    }
    return tuple(aspect for aspect, is_needed in needs.items() if is_needed)


def shared_state(module: Binary, reached: Collection[int]) -> set[int]:
    """The variables among these that keep their values from one launch to the next."""
    return {
        variable
        for _, variable, storage, *_ in (i.operands for i in module.declared(Op.VARIABLE))
        if storage == Storage.GLOBAL
        and variable in reached
        and not module.settings(variable, Op.DECORATE, Decoration.CONSTANT)
    }


def prune(module: Binary, kernels: Collection[int]) -> Binary:
    known = _REMOVABLE | codes.NO_RESULT
    unknown = [word for i in module.head if i.op not in known for word in i.ids]
    reached = reach(module, [*kernels, *unknown])
    body = [i for target, part in module.functions.items() if target in reached for i in part]
    kept = reached | {result for i in body if (result := i.result) is not None}
    head = list(_head(module, kernels, kept))
    if "fp16" in aspects(module, reached):
        head.insert(0, Instruction(Op.CAPABILITY, (Capability.FLOAT16,)))
    return module.rewritten([*head, *body])


def _head(module: Binary, kernels: Collection[int], kept: set[int]) -> Iterator[Instruction]:
    widths = _widths(module, kept)
    for instruction in module.head:
        op, operands = instruction
        if op == Op.ENTRY_POINT:
            end_of_name = 2 + len(text_operands(instruction.text(2)))
            if operands[1] in kernels:
                variables = filter(kept.__contains__, operands[end_of_name:])
                yield Instruction(op, (*operands[:end_of_name], *variables))
        elif op == Op.GROUP_DECORATE:
            yield Instruction(op, tuple(filter(kept.__contains__, operands)))
        elif op == Op.CAPABILITY and operands[0] in _OF_DOUBLES:
            if 64 in widths:
                yield instruction
        elif op == Op.CAPABILITY and operands[0] == Capability.FLOAT16:
            if 16 in widths:
                yield Instruction(op, (Capability.FLOAT16_BUFFER,))
        elif op in codes.ANNOTATIONS:
            if operands[0] in kept:
                yield instruction
        elif op not in _REMOVABLE or instruction.result in kept:
            yield instruction


def _widths(module: Binary, reached: Collection[int]) -> set[int]:
    return {i.operands[1] for i in module.declared(Op.TYPE_FLOAT) if i.result in reached}
