"""An array's repr. Of a large one, only the elements that are shown leave the device."""

from __future__ import annotations

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

from sycl_widgets.arrays.residence import Resident, await_consumers, download
from sycl_widgets.arrays.views import indexed
from sycl_widgets.errors import SyclError


def shown(array: Resident) -> str:
    facts = f"<sw.Array {array.shape} {array.dtype} on {array.device.id}"
    stream, options = array.block.stream, np.get_printoptions()
    try:
        stream.require_ready()
        await_consumers(array)
        stream.drain()  # a fault stays for the next wait: a debugger or %whos would swallow it
    except SyclError:
        return f"{facts}>"
    if math.prod(array.shape) <= options["threshold"]:
        values = np.array2string(download(array, wait=False), separator=", ")
    else:
        values = np.array2string(_edges(array, options["edgeitems"]), separator=", ", threshold=0)
    return f"{facts}:\n{values}>" if "\n" in values else f"{facts}: {values}>"


def _edges(array: Resident, count: int) -> NDArray[Any]:
    """The first and last few along each axis, around one that NumPy will leave out."""
    long = next((axis for axis, n in enumerate(array.shape) if n > 2 * count + 1), None)
    if long is None and array.view_strides is not None:
        return np.stack([_edges(indexed(array, row), count) for row in range(array.shape[0])])
    if long is None:
        return download(array, wait=False)
    ends = slice(count + 1), slice(array.shape[long] - count, None)
    parts = (indexed(array, (*[slice(None)] * long, end)) for end in ends)
    return np.concatenate([_edges(part, count) for part in parts], long)
