"""Makes NumPy arrays reachable by a kernel, and brings back what it writes."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from sycl_widgets._native.memory import Block, Span
from sycl_widgets.arrays.layout import raw_bytes
from sycl_widgets.hardware import Device
from sycl_widgets.kernels.binding import Binder

_ALIGNMENT = 128


@dataclass
class HostArgument:
    binder: Binder
    array: NDArray[Any]
    shape: tuple[int, ...]  # in the parameter's elements
    span: Span | None = None

    @property
    def address(self) -> int:
        return self.array.ctypes.data

    @property
    def is_plain(self) -> bool:
        """Whether its bytes are already as the kernel wants them."""
        is_aligned = self.address % self.binder.alignment == 0
        return self.array.flags.c_contiguous and self.array.dtype.isnative and is_aligned


def stage(arguments: Sequence[HostArgument], device: Device) -> list[Callable[[], object]]:
    """Give each argument its span. Returns what to call, in order, once the kernel is done."""
    for argument in arguments:
        _require_writable(argument)
    return [step for group in aliased(arguments) for step in _stage_group(group, device)]


def _require_writable(argument: HostArgument) -> None:
    array, binder = argument.array, argument.binder
    if not binder.writes:
        return
    if not array.flags.writeable or _overlaps_itself(array):
        flaw = "repeats its elements" if array.flags.writeable else "is read-only"
        raise TypeError(
            f"{binder.label} may be written to, and this array {flaw}. Pass a .copy(), or make "
            "the parameter const if the kernel only reads it."
        )


def _overlaps_itself(array: NDArray[Any]) -> bool:
    reach = array.itemsize
    for stride, length in sorted(zip(map(abs, array.strides), array.shape, strict=True)):
        if length > 1 and stride < reach:
            return array.size > 0
        reach += stride * max(length - 1, 0)
    return False


def aliased(arguments: Sequence[HostArgument]) -> list[list[HostArgument]]:
    """Groups within which a write through one argument must show through the others."""
    groups: list[list[HostArgument]] = []
    for argument in arguments:
        joined, apart = [], []
        for group in groups:
            if any(_conflict(argument, other) for other in group):
                joined += group
            else:
                apart.append(group)
        groups = [*apart, [*joined, argument]]
    return groups


def _conflict(one: HostArgument, other: HostArgument) -> bool:
    if not (one.binder.writes or other.binder.writes):
        return False
    try:
        # NumPy's stubs leave out the limits on work that its documentation offers.
        return np.shares_memory(one.array, other.array, max_work=100_000)  # type: ignore[arg-type]
    except np.exceptions.TooHardError:
        return True


def _stage_group(group: list[HostArgument], device: Device) -> list[Callable[[], object]]:
    if all(argument.is_plain for argument in group):
        return _expose(group, [argument.array for argument in group], device)
    array = group[0].array
    for other in group[1:]:
        if not _same_view(array, other.array):
            raise TypeError(
                f"{group[0].binder.label} and {other.binder.name} overlap in memory, and one must "
                "be copied for the kernel as it is not contiguous, so a write could be lost. "
                "Pass a .copy() of the one that is only read."
            )
    plain = _aligned_like(array)
    plain[...] = array
    steps = _expose(group, [plain] * len(group), device)
    written = [argument.array for argument in group if argument.binder.writes]
    return [*steps, lambda: np.copyto(written[0], plain)] if written else steps


def _same_view(one: NDArray[Any], other: NDArray[Any]) -> bool:
    return (one.ctypes.data, one.shape, one.strides, one.dtype) == (
        other.ctypes.data,
        other.shape,
        other.strides,
        other.dtype,
    )


def _aligned_like(array: NDArray[Any]) -> NDArray[Any]:
    memory = np.zeros(array.nbytes + _ALIGNMENT, np.uint8)
    start = -memory.ctypes.data % _ALIGNMENT
    return np.ndarray(array.shape, array.dtype.newbyteorder("="), memory, start)


def _expose(
    group: list[HostArgument], arrays: list[NDArray[Any]], device: Device
) -> list[Callable[[], object]]:
    """`arrays` are plain, and overlap on the device just as they do on the host."""
    if device.queue.shares_host_memory:
        for argument, array in zip(group, arrays, strict=True):
            argument.span = Span(array.ctypes.data, argument.shape, array)
        return []
    start = min(array.ctypes.data for array in arrays)
    if len({array.ctypes.data for array in arrays}) > 1:
        start -= start % _ALIGNMENT
    block = Block(device, max(array.ctypes.data + array.nbytes for array in arrays) - start)
    steps: list[Callable[[], object]] = []
    for argument, array in zip(group, arrays, strict=True):
        offset = array.ctypes.data - start
        block.write(raw_bytes(array), offset)
        argument.span = Span(block.address + offset, argument.shape, block)
        if argument.binder.writes:
            steps.append(partial(block.read, raw_bytes(array), offset))
    return steps
