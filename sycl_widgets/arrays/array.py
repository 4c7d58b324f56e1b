"""`sw.Array`: device memory that follows the active device."""

from __future__ import annotations

import inspect
import math
from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

from sycl_widgets._native.memory import Block, wrap
from sycl_widgets.arrays import dlpack, usm_interface
from sycl_widgets.arrays.layout import raw_bytes
from sycl_widgets.arrays.residence import Resident, copy_to, download
from sycl_widgets.hardware import Device
from sycl_widgets.selection import active_device


class Array(Resident):
    """An array in a device's memory, in C order. Made by `sw.asarray`, `sw.empty` and `sw.zeros`.

    A kernel that runs on another device takes the array along, with its contents.
    """

    __slots__ = ()

    def __init__(self, *_: object, **__: object) -> None:
        raise TypeError("make an array with sw.asarray(data), sw.empty(shape) or sw.zeros(shape)")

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
        return download(self, wait=wait)

    def to(self, device: Device | str | None = None) -> Array:
        """A copy on that device, or on the active one. This array stays as it is."""
        return copy_to(self, active_device() if device is None else Device(device))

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
        for_sycl = dlpack.is_called_by_dpnp(inspect.currentframe())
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
    """A copy of a C-contiguous array in native byte order. Stored pickles name this function."""
    block = Block(device or active_device(), host.nbytes)
    block.write(raw_bytes(host))
    return wrap(Array, block, host.shape, host.dtype)
