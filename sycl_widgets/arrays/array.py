"""`sw.Array`: device memory that follows the active device."""

from __future__ import annotations

import math
import sys
import threading
from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

from sycl_widgets._native.memory import Block, DeviceArray
from sycl_widgets.arrays.layout import raw_bytes
from sycl_widgets.errors import KernelError
from sycl_widgets.hardware import Device
from sycl_widgets.interop import dlpack, usm_interface
from sycl_widgets.interop.exports import Exports, Lease
from sycl_widgets.selection import active_device

# Held from before a launch brings its arrays to a device until it is queued there.
moving = threading.RLock()

_PIECE = 64 << 20


class Array(DeviceArray):
    """An array in a device's memory, in C order. Made by `sw.asarray`, `sw.empty` and `sw.zeros`.

    A kernel that runs on another device takes the array along, with its contents.
    """

    __slots__ = ("__weakref__", "_exports")
    _exports: Exports  # set while its block is exported

    def __init__(self, *_: object, **__: object) -> None:
        raise TypeError("make an array with sw.asarray(data), sw.empty(shape) or sw.zeros(shape)")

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

    @property
    def ndim(self) -> int:
        return len(self.shape)

    @property
    def size(self) -> int:
        return math.prod(self.shape)

    @property
    def nbytes(self) -> int:
        return self.block.size

    def __len__(self) -> int:
        if not self.shape:
            raise TypeError("an array with no dimensions has no len()")
        return self.shape[0]

    def numpy(self, *, wait: bool = True) -> NDArray[Any]:
        """A copy on the host. It waits for queued kernels, and raises what went wrong in them.

        With `wait=False` it copies what is there now, even under a kernel that never ends.
        """
        if wait:
            self._await_consumers()
        block = self.block
        if wait:
            block.settle()
        host = np.empty(self.shape, self.dtype)
        block.read(raw_bytes(host))
        return host

    def to(self, device: Device | str | None = None) -> Array:
        """A copy on that device, or on the active one. This array stays as it is."""
        target = active_device() if device is None else Device(device)
        self._await_consumers()
        return Array._wrap(_copy(self.block, target), self.shape, self.dtype)

    def _bring_to(self, device: Device) -> Block:
        """Move there, leaving nothing behind. The caller holds `moving`."""
        block = self.block
        if block.stream.device is device:
            return block
        if self._await_consumers(search=True):
            cure = "Pass" if self._exports.unknown_readers else "Delete its views there, or pass"
            raise KernelError(
                f"this array cannot move from {block.stream.device.id} to {device.id}, because "
                f"another library can see its memory. {cure} a copy: array.to({device.id!r})"
            )
        self._block = None  # sends other threads' launches to wait for `moving`
        try:
            block = _copy(block, device)
        finally:
            self._block = block
        return block

    def _export(self) -> tuple[Lease, Exports]:
        """Pin the memory for another library, and wait until its contents are final."""
        with moving:
            block, lease = self.block, Lease(self)
            if not block.exported:
                self._exports, block.exported = Exports(), True
            exports = self._exports
            exports.leases.add(lease)
        block.settle()
        return lease, exports

    def _await_consumers(self, *, search: bool = False) -> bool:
        """Wait for what other libraries have queued on it. True if one can still see it."""
        if not self.block.exported:
            return False
        with moving:
            block = self.block
            if block.exported and self._exports.catch_up(self, search=search):
                block.exported = False
            return block.exported

    @property
    def __sycl_usm_array_interface__(self) -> dict[str, Any]:
        return usm_interface.describe(self)

    @property
    def __usm_ndarray__(self) -> Any:
        return usm_interface.view_for_dpnp(self)

    def __dlpack_device__(self) -> tuple[int, int]:
        return dlpack.device_of(self.device)

    def __dlpack__(
        self,
        *,
        stream: Any = None,
        max_version: tuple[int, int] | None = None,
        dl_device: tuple[int, int] | None = None,
        copy: bool | None = None,
    ) -> object:
        # dpnp asks just as NumPy does, and would answer host memory with a NumPy array.
        for_sycl = sys._getframe(1).f_globals.get("__name__", "").startswith("dpnp.")
        return dlpack.export(self, stream, max_version, dl_device, copy, for_sycl=for_sycl)

    def __array__(self, dtype: DTypeLike | None = None, copy: bool | None = None) -> NDArray[Any]:
        if copy is False:
            raise ValueError("a sw.Array reaches NumPy only as a copy: use .numpy()")
        return np.asarray(self.numpy(), dtype)

    def __getitem__(self, index: Any) -> Any:
        raise TypeError("a sw.Array is indexed in kernels. On the host, use array.numpy()[...]")

    def __copy__(self) -> Array:
        return self.to(self.device)

    def __deepcopy__(self, _: object) -> Array:
        return self.to(self.device)

    def __reduce__(self) -> tuple[object, ...]:
        return upload, (self.numpy(),)

    def __repr__(self) -> str:
        return f"<sw.Array {self.shape} {self.dtype} on {self.device.id}>"


def upload(host: NDArray[Any], device: Device | None = None) -> Array:
    """A copy of a C-contiguous array in native byte order."""
    block = Block(device or active_device(), host.nbytes)
    block.write(raw_bytes(host))
    return Array._wrap(block, host.shape, host.dtype)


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
    return target
