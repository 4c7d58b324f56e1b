"""Where an array's memory is: it moves between devices, unless another library can see it."""

from __future__ import annotations

import threading
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from sycl_widgets._native.memory import Block, DeviceArray, wrap
from sycl_widgets.arrays.exports import Exports, Lease
from sycl_widgets.arrays.layout import raw_bytes
from sycl_widgets.errors import KernelError
from sycl_widgets.hardware import Device

# Held from before a launch brings its arrays to a device until it is queued there.
moving = threading.RLock()

_PIECE = 64 << 20


class Resident(DeviceArray):
    """Base of `sw.Array`, with what moving and lending need of one."""

    __slots__ = ("__weakref__", "_exports")
    _exports: Exports  # set while its block is exported

    @property
    def block(self) -> Block:
        """Its memory, once any move is over."""
        block = self._block
        if block is None:
            with moving:
                return self.block
        return block

    @property
    def device(self) -> Device:
        return self.block.stream.device


AnyResident = TypeVar("AnyResident", bound=Resident)


def bring_to(array: Resident, device: Device) -> Block:
    """Move it there, leaving nothing behind. The caller holds `moving`."""
    block = array.block
    if block.stream.device is device:
        return block
    if await_consumers(array, search=True):
        cure = "Pass" if array._exports.unknown_readers else "Delete its views there, or pass"
        raise KernelError(
            f"this array cannot move from {block.stream.device.id} to {device.id}, because "
            f"another library can see its memory. {cure} a copy: array.to({device.id!r})"
        )
    array._block = None  # sends other threads' launches to wait for `moving`
    try:
        block = _copy(block, device)
    finally:
        array._block = block
    return block


def copy_to(array: AnyResident, device: Device) -> AnyResident:
    await_consumers(array)
    return wrap(type(array), _copy(array.block, device), array.shape, array.dtype)


def download(array: Resident, *, wait: bool = True) -> NDArray[Any]:
    if wait:
        await_consumers(array)
    block = array.block
    if wait:
        block.settle()
    host = np.empty(array.shape, array.dtype)
    block.read(raw_bytes(host))
    return host


def export(array: Resident) -> tuple[Lease, Exports]:
    """Pin the memory for another library, and wait until its contents are final."""
    with moving:
        block, lease = array.block, Lease(array)
        if not block.exported:
            array._exports, block.exported = Exports(block.stream.device), True
        exports, block.has_contents = array._exports, True
        exports.leases.add(lease)
    block.settle()
    return lease, exports


def await_consumers(array: Resident, *, search: bool = False) -> bool:
    """Wait for what other libraries have queued on it. True if one can still see it."""
    if not array.block.exported:
        return False
    with moving:
        block = array.block
        if block.exported and array._exports.catch_up(array, search=search):
            block.exported = False
        return block.exported


def _copy(source: Block, device: Device) -> Block:
    target = Block(device, source.size)
    if target.stream is source.stream and not source.exported:
        target.copy_from(source, 0, 0, source.size)
        return target
    source.settle()
    staging = np.empty(min(source.size, _PIECE), np.uint8)
    for offset in range(0, source.size, _PIECE):
        piece = staging[: source.size - offset]
        source.read(piece, offset)
        target.write(piece, offset)
    target.has_contents = not source.is_blank
    return target
