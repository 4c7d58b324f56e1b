"""`ShardedArray`, and `scatter`, which makes one."""

from __future__ import annotations

import operator
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, DTypeLike, NDArray

from sycl_widgets.arrays import Array
from sycl_widgets.arrays.layout import refuse_masked
from sycl_widgets.arrays.operators import Operators
from sycl_widgets.errors import DeviceNotFoundError
from sycl_widgets.hardware import DeviceGroup
from sycl_widgets.interop.borrowing import borrow
from sycl_widgets.kernels.definition import Definition
from sycl_widgets.sharding import drawing, launching
from sycl_widgets.sharding.shards import Shards


class ShardedArray(Shards, Operators):
    """An array cut along its first axis into a segment for each device. Made by `group.scatter`.

    A kernel that is given one runs on all those devices at once, whichever device is active.
    """

    def __launch__(self, kernel: Definition, sizes: object, arguments: tuple[Any, ...]) -> None:
        launching.launch(kernel, sizes, arguments, self)

    def __array__(self, dtype: DTypeLike | None = None, copy: bool | None = None) -> NDArray[Any]:
        if copy is False:
            raise ValueError("a sharded array reaches NumPy only as a copy: use .gather()")
        return np.asarray(self.gather(), dtype)

    def __getitem__(self, index: Any) -> Any:
        raise TypeError("a sharded array is indexed in kernels. On the host, use .gather()[...]")

    def __reduce__(self) -> tuple[object, ...]:
        return scatter, (self._group, self.gather(), self._halo)

    def __repr__(self) -> str:
        return drawing.as_text(self)

    def _repr_html_(self) -> str:
        return drawing.as_html(self)


def scatter(group: DeviceGroup, array: ArrayLike, halo: int = 0) -> ShardedArray:
    """A copy of `array` spread over `group`, each device's share sized by its compute units.

    Stored pickles name this function.
    """
    if not group:
        raise DeviceNotFoundError(
            "cannot scatter over a group of no devices. sw.devices() lists those that there are."
        )
    if isinstance(halo, bool) or not hasattr(halo, "__index__"):
        raise TypeError(f"halo is the number of rows to share on each side, not {halo!r}")
    if halo < 0:
        raise ValueError(f"halo is 0 or more rows, not {halo}")
    refuse_masked(array)
    if not isinstance(array, Array) and (foreign := borrow(array)):
        foreign.wait()
        array = foreign.to_host()
    host = np.asarray(array)
    if not host.ndim:
        raise TypeError(
            f"scatter cuts an array along its first axis, and this {type(array).__name__} has "
            "none. Pass a single number to the kernel as it is."
        )
    return ShardedArray(group, host, operator.index(halo))
