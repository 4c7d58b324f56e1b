"""The launches that would give another answer on sharded arrays than on one device, and why."""

from __future__ import annotations

import re
import weakref
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

from sycl_widgets._native.memory import Local
from sycl_widgets.compiler.lexing import code_only
from sycl_widgets.errors import KernelError
from sycl_widgets.kernels.binding import Binder
from sycl_widgets.kernels.kernel import Kernel

if TYPE_CHECKING:
    from sycl_widgets.sharding.array import ShardedArray

# These ask the device for the work-item's place, and a device knows only its own segment.
_PLACE_QUERY = re.compile(r"\b(this_work_item|this_nd_item|this_item|this_id|this_group)\b")
_SEGMENTS_NAMED = 4

_accepted: weakref.WeakSet[Kernel] = weakref.WeakSet()


def check_kernel(kernel: Kernel) -> None:
    if kernel not in _accepted:
        if reason := _unshardable(kernel):
            raise KernelError(f"{kernel.name} cannot take sharded arrays: {reason}.")
        _accepted.add(kernel)


def _unshardable(kernel: Kernel) -> str | None:
    signature, source = kernel._signature, kernel._program.source
    rewrite = (
        "Write it in SYCL with a sycl::id or sycl::item as its first parameter, or pass it "
        "array.gather()"
    )
    if source.lang != "sycl":
        return f"OpenCL C and SPIR-V have no views to tell a segment which rows it has. {rewrite}"
    if signature.dimensions == 0:
        return f"it is a single task, with no range to share out. {rewrite}"
    if not signature.padded:
        return f"it works in work-groups (nd_item), which cannot span devices. {rewrite}"
    if not source.checked:
        return (
            "its views are unchecked, so nothing would stop it at the end of a segment. Compile "
            "it without --unchecked or checked=False"
        )
    for text in (str(source.text), *(text for _, text in source.headers)):
        if query := _PLACE_QUERY.search(code_only(text)):
            return (
                f"its source uses {query[0]}, which counts from the start of each segment. Use "
                "the kernel's first parameter; if only another kernel needs it, compile them apart"
            )
    return None


def check_arguments(
    kernel: Kernel, arguments: Sequence[Any], sharded: Mapping[int, ShardedArray]
) -> None:
    signature = kernel._signature
    first = min(sharded)
    for position, (parameter, value) in enumerate(
        zip(signature.parameters, arguments, strict=True)
    ):
        if parameter.local or isinstance(value, Local):
            fault = "is in local memory, which belongs to work-groups that cannot span devices"
        elif parameter.kind == "value":
            continue
        elif position not in sharded:
            if parameter.const:
                continue
            fault = (
                "is not sharded, and several devices cannot write to one array. Scatter it over "
                "the same group, or make the parameter const if the kernel only reads it"
            )
        elif parameter.kind == "pointer":
            fault = (
                "is a raw pointer, which cannot know which rows a segment has. Declare it as a "
                "sw::view to take a sharded array"
            )
        elif (len(value), value.group) != (len(sharded[first]), sharded[first].group):
            fault = (
                f"is sharded as {_sharding(value)}, but {Binder(signature, first).name} as "
                f"{_sharding(sharded[first])}. Scatter arrays of as many rows over the same "
                "group, or pass one that is only read unsharded"
            )
        else:
            continue
        raise KernelError(f"{Binder(signature, position).label} {fault}.")


def _sharding(array: ShardedArray) -> str:
    named = [f"{len(s.rows)} on {s.device.id}" for s in array.segments[:_SEGMENTS_NAMED]]
    if more := len(array.segments) - len(named):
        named.append(f"and {more} more")
    return f"{len(array)} rows ({', '.join(named)})"
