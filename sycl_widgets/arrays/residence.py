"""Where an array's memory is: it moves between devices, unless another library can see it."""

from __future__ import annotations

import threading
from typing import Any, Self, TypeVar

import numpy as np
from numpy.typing import NDArray

from sycl_widgets import handovers
from sycl_widgets._native.memory import Block, DeviceArray, wrap
from sycl_widgets.arrays.exports import Exports, Lease
from sycl_widgets.arrays.layout import raw_bytes
from sycl_widgets.arrays.views import reach_of
from sycl_widgets.errors import KernelError
from sycl_widgets.hardware import Device

# Held from before a launch brings its arrays to a device until it is queued there.
moving = threading.RLock()

_PIECE = 64 << 20
# A strided view is read with its gaps, unless they are more than this and than its elements.
_MOST_GAP_BYTES = 1 << 20


class Resident(DeviceArray):
    """Base of `sw.Array`, with what moving and lending need of one."""

    __slots__ = ("__weakref__", "_exports")
    _exports: Exports  # a whole array's, while its block is exported

    @property
    def whole(self) -> Self:
        """The array that it is a view of, or itself. That one moves, and its views follow."""
        return self if self._base is None else self._base

    @property
    def block(self) -> Block:
        """Its memory, once any move is over."""
        block = self._block
        if block is None:
            if self._base is not None:
                return self._base.block
            with moving:
                return self.block
        return block

    @property
    def _address(self) -> int:
        """Of its first element."""
        return self.block.address + self.byte_offset

    @property
    def device(self) -> Device:
        return self.block.stream.device


AnyResident = TypeVar("AnyResident", bound=Resident)


def bring_to(array: Resident, device: Device) -> Block:
    """Move it there, leaving nothing behind. The caller holds `moving`."""
    block = array.block
    if block.stream.device is device:
        return block
    array = array.whole
    if await_consumers(array, search=True):
        cure = "Pass" if array._exports.unknown_readers else "Delete its views there, or pass"
        raise KernelError(
            f"this array cannot move from {block.stream.device.id} to {device.id}, because "
            f"another library can see its memory. {cure} a copy: array.to({device.id!r})"
        )
    array._block = None  # sends other threads' launches to wait for `moving`
    try:
        block = _copy(block, 0, block.size, device)
    finally:
        array._block = block
    return block


def copy_to(array: AnyResident, device: Device) -> AnyResident:
    """The copy is in C order."""
    await_consumers(array)
    if array.view_strides is not None:
        packed = wrap(type(array), Block(array.device, array.nbytes), array.shape, array.dtype)
        handovers.assign(packed, array)
        if packed.device is device:
            return packed
        array = packed
    block = _copy(array.block, array.byte_offset, array.nbytes, device)
    return wrap(type(array), block, array.shape, array.dtype)


def download(array: Resident, *, wait: bool = True) -> NDArray[Any]:
    if wait:
        await_consumers(array)
    block = array.block
    if wait:
        block.settle()
    if array.view_strides is None:
        host = np.empty(array.shape, array.dtype)
        block.read(raw_bytes(host), array.byte_offset)
        return host
    reach = reach_of(array)
    if wait and len(reach) - array.nbytes > max(array.nbytes, _MOST_GAP_BYTES):
        return download(copy_to(array, array.device))
    with_gaps = np.empty(len(reach), np.uint8)
    block.read(with_gaps, reach.start)
    start = array.byte_offset - reach.start
    return np.ndarray(array.shape, array.dtype, with_gaps, start, array.view_strides).copy()


def export(array: Resident) -> tuple[Lease, Exports]:
    """Pin the memory for another library, and wait until its contents are final."""
    with moving:
        block, lease = array.block, Lease(array)
        if not block.exported:
            array.whole._exports, block.exported = Exports(block.stream.device), True
        exports, block.has_contents = array.whole._exports, True
        exports.leases.add(lease)
    block.settle()
    return lease, exports


def await_consumers(array: Resident, *, search: bool = False) -> bool:
    """Wait for what other libraries have queued on it. True if one can still see it."""
    if not array.block.exported:
        return False
    with moving:
        block = array.block
        if block.exported and array.whole._exports.catch_up(search=search):
            block.exported = False
        return block.exported


def _copy(source: Block, start: int, size: int, device: Device) -> Block:
    target = Block(device, size)
    if target.stream is source.stream:
        target.copy_from(source, 0, start, size)
        if source.exported:  # another library may write to it as soon as this returns
            target.settle()
        return target
    source.settle()
    staging = np.empty(min(size, _PIECE), np.uint8)
    for offset in range(0, size, _PIECE):
        piece = staging[: size - offset]
        source.read(piece, start + offset)
        target.write(piece, offset)
    target.has_contents = not source.is_blank
    return target
