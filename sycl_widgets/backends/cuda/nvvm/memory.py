"""Variables, addresses, loads, stores and copies."""

from __future__ import annotations

import functools

from sycl_widgets.backends.cuda.nvvm.code import Value
from sycl_widgets.backends.cuda.nvvm.conversions import rounded
from sycl_widgets.backends.cuda.nvvm.step import Handler, Step
from sycl_widgets.backends.cuda.nvvm.types import BOOL, HALF, I32, I64, VOID, Type
from sycl_widgets.spirv.codes import Decoration

_VOLATILE, _ALIGNED = 1, 2


def copy(target: Value, source: Value, size: Value, alignment: int, volatile: bool = False) -> None:
    code = target.code
    name = f"llvm.memcpy.p{target.type.space}i8.p{source.type.space}i8.i64"
    code.symbols[name] = f"declare void @{name}({target.type}, {source.type}, i64, i1)"
    ends = ", ".join(f"{end.type} align {alignment} {end.text}" for end in (target, source))
    code.emit(
        VOID, f"call void @{name}({ends}, {size.resized(I64)}, {code.number(BOOL, volatile)})"
    )


def _access(step: Step, position: int) -> tuple[int, bool]:
    """The alignment, or zero, and whether it is volatile."""
    flags, alignment, *_ = *step.operands[position:], 0, 0
    return alignment if flags & _ALIGNED else 0, bool(flags & _VOLATILE)


def _variable(step: Step) -> Value:
    place = step.code.allocate(
        step.module.type(step.type.pointee), step.module.alignment(step.result)
    )
    for first in step.values(1):
        place.store(first)
    return place


def _load(step: Step) -> Value:
    alignment, volatile = _access(step, 1)
    is_steady = step.has(Decoration.CONSTANT)
    return step.value(0).load(step.type, alignment, volatile=volatile, steady=is_steady)


def _store(step: Step) -> None:
    alignment, volatile = _access(step, 2)
    step.value(0).store(step.value(1), alignment, volatile=volatile)


def _copy_memory(sized: bool, step: Step) -> None:
    target, source = step.values(0, 2)
    size = step.value(2) if sized else step.code.number(I64, step.pointee(target).size)
    alignment, volatile = _access(step, 2 + sized)
    second = 2 + sized + 1 + bool(alignment)  # the source may have flags of its own
    if len(step.operands) > second:
        alignment = min(alignment, _access(step, second)[0])
    copy(target, source, size, alignment or 1, volatile)


def _access_chain(from_element: bool, inside: bool, step: Step) -> Value:
    base = step.value(0)
    reached = item = step.pointee(base)
    indices = [step.value(1) if from_element else step.code.number(I64, 0)]
    for position in range(1 + from_element, len(step.operands)):
        member = step.known(position, 0)
        is_struct = reached.kind == "struct"
        indices.append(step.code.number(I32, member) if is_struct else step.value(position))
        reached = reached.member(member)
    return base.advanced(item, *indices, inside=inside)


def _difference(step: Step) -> Value:
    a, b = (each.cast("ptrtoint", I64) for each in step.values())
    size = a.like(step.pointee(step.value(0)).size)
    return step.code.binary("sdiv exact", a - b, size).resized(step.type)


def _lane_addresses(
    base: Value, offset: Value, item: Type, length: int, padded: bool
) -> list[Value]:
    first = offset * (4 if padded and length == 3 else length or 1)
    return [base.advanced(item, first + lane, inside=True) for lane in range(length or 1)]


def _vector_load(halves: bool, padded: bool, step: Step) -> Value:
    offset, base = step.values(0, 2)
    item = HALF if halves else step.type.scalar
    addresses = _lane_addresses(base, offset, item, step.type.length, padded)
    lanes = [address.load(item).resized(step.type.scalar) for address in addresses]
    return step.code.assembled(step.type, lanes)


def _vector_store(halves: bool, padded: bool, step: Step) -> None:
    data, offset, base = step.values(0, 3)
    item, rounding = HALF if halves else data.type.scalar, sum(step.operands[3:])
    addresses = _lane_addresses(base, offset, item, data.type.length, padded)
    for address, lane in zip(addresses, data.lanes(), strict=True):
        address.store(rounded(lane, item, rounding))


HANDLERS: dict[str, Handler] = {
    "Variable": _variable,
    "Load": _load,
    "Store": _store,
    "CopyMemory": functools.partial(_copy_memory, False),
    "CopyMemorySized": functools.partial(_copy_memory, True),
    "AccessChain": functools.partial(_access_chain, False, False),
    "InBoundsAccessChain": functools.partial(_access_chain, False, True),
    "PtrAccessChain": functools.partial(_access_chain, True, False),
    "InBoundsPtrAccessChain": functools.partial(_access_chain, True, True),
    "PtrDiff": _difference,
    **{
        name: functools.partial(_vector_load, "half" in name, "a_" in name)
        for name in ("vloadn", "vload_half", "vload_halfn", "vloada_halfn")
    },
    **{
        name + suffix: functools.partial(_vector_store, "half" in name, "a_" in name)
        for name in ("vstoren", "vstore_half", "vstore_halfn", "vstorea_halfn")
        for suffix in ("", "_r")
    },
    **dict.fromkeys(("LifetimeStart", "LifetimeStop", "prefetch"), lambda _: None),
}
