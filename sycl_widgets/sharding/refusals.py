"""The launches that would give another answer on sharded arrays than on one device, and why."""

from __future__ import annotations

import re
import weakref
from collections.abc import Sequence
from typing import Any

from sycl_widgets._native.memory import Local
from sycl_widgets.compiler.lexing import code_only
from sycl_widgets.errors import KernelError
from sycl_widgets.kernels.binding import Binder
from sycl_widgets.kernels.definition import Definition
from sycl_widgets.kernels.operands import Operand
from sycl_widgets.sharding.shards import Shards

# These ask the device for the work-item's place, and a device knows only its own segment.
_PLACE_QUERY = re.compile(r"\b(this_work_item|this_nd_item|this_item|this_id|this_group)\b")
_SEGMENTS_NAMED = 4

_accepted: weakref.WeakSet[Definition] = weakref.WeakSet()


def check_kernel(kernel: Definition, arguments: Sequence[Any]) -> None:
    """What can be refused before a build."""
    signature = kernel.signature
    if kernel not in _accepted:
        if reason := _unshardable(kernel):
            raise KernelError(f"{signature.name} cannot take sharded arrays: {reason}.")
        _accepted.add(kernel)
    for position, parameter in enumerate(signature.parameters):
        if parameter.local or type(arguments[position]) is Local:
            raise KernelError(
                f"{Binder(signature, position).label} is in local memory, which belongs to "
                "work-groups that cannot span devices."
            )


def _unshardable(kernel: Definition) -> str | None:
    signature, source = kernel.signature, kernel.program.source
    rewrite = "Write it in SYCL with a sycl::id or sycl::item parameter, or pass it array.gather()"
    if source.lang != "sycl":
        return f"OpenCL C and SPIR-V have no views to tell a segment which rows it has. {rewrite}"
    if signature.dimensions == 0:
        return f"it is a single task, with no range to share out. {rewrite}"
    if not signature.padded:
        return f"it works in work-groups (nd_item), which cannot span devices. {rewrite}"
    if not source.checked:
        return (
            "it is unchecked, so nothing would stop it at the end of a segment. Compile "
            "it without --unchecked or checked=False"
        )
    for text in (str(source.text), *filter(None, source.headers.values())):
        if query := _PLACE_QUERY.search(code_only(text)):
            return (
                f"its source uses {query[0]}, which counts from the start of each segment. Use "
                "the kernel's index parameter; if only another kernel needs it, compile them apart"
            )
    return None


def check_operands(sharded: Sequence[Operand[Shards]], whole: Sequence[Operand[Any]]) -> None:
    for operand in whole:
        if operand.binder.writes:
            raise KernelError(
                f"{operand.binder.label} is not sharded, and several devices cannot write to one "
                "array. Scatter it over the same group, or make the parameter const if the kernel "
                "only reads it."
            )
    first = sharded[0]
    for operand in sharded:
        array = operand.buffer
        if operand.binder.parameter.kind == "pointer":
            raise KernelError(
                f"{operand.binder.label} is a raw pointer, which cannot know which rows a segment "
                "has. Declare it as a sw::view to take a sharded array."
            )
        if (len(array), array.group) != (len(first.buffer), first.buffer.group):
            raise KernelError(
                f"{operand.binder.label} is sharded as {_sharding(array)}, but {first.binder.name} "
                f"as {_sharding(first.buffer)}. Scatter arrays of as many rows over the same "
                "group, or pass one that is only read unsharded."
            )


def _sharding(array: Shards) -> str:
    named = [f"{len(s.rows)} on {s.device.id}" for s in array.segments[:_SEGMENTS_NAMED]]
    if more := len(array.segments) - len(named):
        named.append(f"and {more} more")
    return f"{len(array)} rows ({', '.join(named)})"
