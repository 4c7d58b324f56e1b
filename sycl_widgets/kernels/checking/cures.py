"""The likely cure for a race, by who touches the element and how."""

from __future__ import annotations

from typing import NamedTuple

from sycl_widgets.compiler.signature import Signature
from sycl_widgets.kernels.checking.findings import READS, WRITES, Finding, Kind, Touchers
from sycl_widgets.kernels.elements import CPP_NAMES, dtype_of


class _Spelling(NamedTuple):
    barrier: str
    fence: str
    atomic: str
    device_scope: str


_SYCL = _Spelling(
    "sycl::group_barrier(item.get_group())",
    "sycl::group_barrier(item.get_group()), which orders both",
    "sycl::atomic_ref",
    "sycl::memory_scope::device",
)
_OPENCL = _Spelling(
    "barrier(CLK_{}_MEM_FENCE)",
    "barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE)",
    "an atomic function such as atomic_add",
    "memory_scope_device",
)


def barrier_in(signature: Signature, *, is_local: bool) -> str:
    return _spelling(signature).barrier.format("LOCAL" if is_local else "GLOBAL")


def cure_for(finding: Finding, touchers: Touchers, signature: Signature) -> str:
    first, second, spelling = finding.first, finding.second, _spelling(signature)
    element = first.element
    barrier = barrier_in(signature, is_local=element.is_local)
    can_meet = first.group == second.group and not signature.padded
    atomics = [party for party in (first, second) if party.site.detail]
    if finding.kind == Kind.UNFENCED:
        other = "global" if element.is_local else "local"
        return f"The barrier between them orders only {other} memory. Use {spelling.fence}."
    if len(atomics) == 2:
        return f"An atomic's scope does not reach the other work-item. Use {spelling.device_scope}."
    if atomics and can_meet:
        return f"Only one of them is atomic. Put {barrier} between them."
    if atomics:
        return (
            "Only one of them is atomic. Move the other to a launch of its own, as by starting "
            "from sw.zeros, or make it atomic too."
        )
    if first.element.array != second.element.array:
        return (
            f"{first.element.array} and {second.element.array} are the same memory in this "
            "launch. Pass a second array for the results."
        )
    does = [touchers.get(party.who, 0) for party in (first, second)]
    is_one_line = len(finding.lines) == 1
    if all(each & READS and each & WRITES for each in does) and (is_one_line or not can_meet):
        return _for_updates(finding, signature)
    if first.site.kind == second.site.kind and (is_one_line or not can_meet):
        return (
            "Whichever comes last wins. Give each work-item an element of its own (is the index "
            f"right?), let just one of them write, or combine the values with {spelling.atomic}."
        )
    if not can_meet:
        apart = "" if signature.padded else "No barrier reaches another work-group. "
        return (
            f"{apart}Read from one array and write to a second array, or split the kernel into "
            "two launches."
        )
    if is_one_line:
        return (
            f"That line needs {barrier} between one work-item's write and another's read: at the "
            "end of each turn, if it is in a loop. If they meet in one turn, read into a "
            "variable, wait at a barrier, and then write."
        )
    return (
        f"Put {barrier} between the two, where every work-item of the group reaches it. A loop "
        "needs one after the writes, and one more before the next turn's."
    )


def _for_updates(finding: Finding, signature: Signature) -> str:
    element, atomic = finding.first.element, _spelling(signature).atomic
    said = "Each reads it and writes it back, so updates get lost."
    for parameter in signature.parameters:
        is_total = element.array == f"'{parameter.name}'" and element.count == 1
        if is_total and signature.packed and not element.is_local:
            kind = CPP_NAMES.get(dtype_of(parameter.element).name) if parameter.element else None
            declared = f"sw::reducer<{kind or 'T'}> {parameter.name}"
            return f"{said} Declare the parameter as {declared}, or use {atomic}."
    return f"{said} Update it with {atomic}."


def _spelling(signature: Signature) -> _Spelling:
    return _OPENCL if signature.first_axis_fastest else _SYCL
