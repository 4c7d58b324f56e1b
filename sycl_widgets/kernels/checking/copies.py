"""A launch's arguments in a form that another process can take, with their aliasing kept."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from sycl_widgets._native.memory import Local
from sycl_widgets.arrays.layout import raw_bytes
from sycl_widgets.hardware import Device
from sycl_widgets.interop.bridges import borrow
from sycl_widgets.kernels import marshal, staging
from sycl_widgets.kernels.binding import Binder


@dataclass(frozen=True)
class Window:
    """The part of a region that one argument sees."""

    position: int
    offset: int
    size: int
    shape: tuple[int, ...]
    dtype: np.dtype[Any]


@dataclass(frozen=True)
class Region:
    """The memory of one array, or of several that overlap."""

    contents: NDArray[np.uint8]
    windows: tuple[Window, ...]
    alignment: int
    phase: int  # its address, modulo `alignment`


def split_arguments(
    binders: Sequence[Binder], arguments: Sequence[Any], cpu: Device
) -> tuple[list[Any], list[Region]]:
    """The arguments with None for each array, and the arrays. Refuses what a launch would."""
    plain = list(arguments)
    arrays: dict[int, staging.HostArgument] = {}
    fetched: dict[int, Any] = {}
    for position, (binder, value) in enumerate(zip(binders, arguments, strict=True)):
        if binder.parameter.kind == "value":
            binder.pack(value)
        elif not isinstance(value, Local):
            if id(value) not in fetched:
                fetched[id(value)] = _on_host(value)
            array = marshal.host_array(binder, fetched[id(value)])
            shape = binder.shape_of(array.dtype, array.shape)
            arrays[position], plain[position] = staging.HostArgument(binder, array, shape), None
    # On a CPU this only makes them contiguous. Its steps that would write back are left undone.
    staging.stage(list(arrays.values()), cpu)
    positions = {id(argument): position for position, argument in arrays.items()}
    return plain, [
        _region({positions[id(argument)]: argument for argument in group})
        for group in staging.aliased(list(arrays.values()))
    ]


def _on_host(value: Any) -> Any:
    # A sw.Array and a sharded one are copied by NumPy.
    if type(value).__module__.startswith("sycl_widgets.") and hasattr(value, "__array__"):
        return np.asarray(value)
    foreign = borrow(value)
    if foreign is None:
        return value
    foreign.wait()
    return foreign.to_host()


def _region(group: dict[int, staging.HostArgument]) -> Region:
    arrays = {position: np.asarray(a.span.owner) for position, a in group.items() if a.span}
    start = min(array.ctypes.data for array in arrays.values())
    windows = tuple(
        Window(position, array.ctypes.data - start, array.nbytes, array.shape, array.dtype)
        for position, array in arrays.items()
    )
    if len(windows) == 1:
        contents = raw_bytes(*arrays.values())
    else:
        contents = np.zeros(max(window.offset + window.size for window in windows), np.uint8)
        for window in windows:
            contents[window.offset :][: window.size] = raw_bytes(arrays[window.position])
    alignment = max(argument.binder.alignment for argument in group.values())
    return Region(contents, windows, alignment, start % alignment)
