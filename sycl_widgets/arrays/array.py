"""`sw.Array`: device memory that follows the active device."""

from __future__ import annotations

import inspect
import math
from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

from sycl_widgets import handovers
from sycl_widgets._native.memory import Block, wrap
from sycl_widgets.arrays import dlpack, usm_interface
from sycl_widgets.arrays.layout import raw_bytes
from sycl_widgets.arrays.operators import Operators
from sycl_widgets.arrays.residence import Resident, copy_to, download
from sycl_widgets.arrays.showing import shown
from sycl_widgets.arrays.views import indexed, reshaped
from sycl_widgets.hardware import Device
from sycl_widgets.selection import active_device


class Array(Resident, Operators):
    """An array in a device's memory. Made by `sw.asarray`, `sw.empty`, `sw.zeros` and their like.

    A kernel that runs on another device takes the array along, with its contents and its views.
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

    def __len__(self) -> int:
        if not self.shape:
            raise TypeError("an array with no dimensions has no len()")
        return self.shape[0]

    def __iter__(self) -> Iterator[Array]:
        return map(self.__getitem__, range(len(self)))

    def __getitem__(self, index: Any) -> Array:
        return indexed(self, index)

    def __setitem__(self, index: Any, value: Any) -> None:
        handovers.assign(indexed(self, index), value)

    def fill(self, value: Any) -> None:
        """Set every element to that number, which may be a 0-d array."""
        if not isinstance(value, tuple if self.dtype.names else ()) and np.ndim(value):
            raise ValueError("fill takes one number. To copy several, write array[...] = values")
        handovers.assign(self, value)

    def reshape(self, *shape: Any) -> Array:
        """A view in that shape; or a copy, where a slice's elements lie too far apart for one."""
        view = reshaped(self, shape)
        return self.copy().reshape(*shape) if view is None else view

    def copy(self) -> Array:
        """A copy on the same device, in C order."""
        return copy_to(self, self.device)

    def item(self) -> Any:
        """Its one element as a Python number. It waits, as `numpy` does."""
        if self.size != 1:
            raise ValueError(
                f"an array of {self.size} elements is not one number, nor true or false. "
                "Index it, or reduce it with .sum(), .min() or .max()."
            )
        return download(self).item()

    def __bool__(self) -> bool:
        return bool(self.item())

    def __int__(self) -> int:
        return int(self._number())

    def __float__(self) -> float:
        return float(self._number())

    def __complex__(self) -> complex:
        return complex(self._number())

    def _number(self) -> Any:
        if self.size != 1:
            raise TypeError(f"an array of {self.size} elements cannot be converted to one number")
        return self.item()

    def __index__(self) -> int:
        if self.shape or self.dtype.kind not in "iu":
            raise TypeError(f"an array of shape {self.shape} and dtype {self.dtype} is no integer")
        return int(self)

    def __format__(self, specification: str) -> str:
        return format(self.numpy(), specification) if specification else str(self)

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

    def __copy__(self) -> Array:
        return self.copy()

    def __deepcopy__(self, _: object) -> Array:
        return self.copy()

    def __reduce__(self) -> tuple[object, ...]:
        return upload, (self.numpy(),)

    def __repr__(self) -> str:
        return shown(self)

    def __str__(self) -> str:
        return shown(self) if self.shape else str(self.numpy())


def upload(host: NDArray[Any], device: Device | None = None) -> Array:
    """A copy of a C-contiguous array in native byte order. Stored pickles name this function."""
    block = Block(device or active_device(), host.nbytes)
    block.write(raw_bytes(host))
    return wrap(Array, block, host.shape, host.dtype)
