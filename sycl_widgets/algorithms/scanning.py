"""`sw.cumsum`."""

from __future__ import annotations

from typing import Any

import numpy as np

from sycl_widgets._native.launch import run_on
from sycl_widgets.algorithms import inputs, library, teams
from sycl_widgets.arrays import Array

# By lanes: the most shares for each compute unit, and the shortest share.
_SHARES = {1: (4, 1 << 15), 32: (48, 1024)}


def cumsum(x: Any, axis: int | None = None, **options: object) -> Array:
    """The running sums of all elements, in C order. Small integers add up in 64 bits."""
    x = inputs.on_one_device("sw.cumsum", x)
    inputs.refuse_options("sw.cumsum", x.ndim, {"axis": axis, **options})
    device, size, dtype = x.device, x.size, inputs.sum_dtype(x.dtype)
    out = inputs.new(device, (size,), dtype)
    if not size:
        return out
    lanes = teams.lanes_on(device)
    # Unsigned sums wrap around.
    adding = np.promote_types(dtype, np.float32) if dtype.kind == "f" else inputs.UNSIGNED[8]
    kernels = library.kernels(
        "cumsum", device, ELEMENT=x.dtype, SUM=adding, RESULT=dtype, SW_LANES=lanes
    )
    per_unit, shortest = _SHARES[lanes]
    number, length = teams.share_out(size, per_unit * device.queue.compute_units, shortest)
    totals = None
    if number > 1:
        totals = inputs.new(device, (number - 1,), adding)
        sizes = teams.in_teams((number - 1) * lanes, lanes)
        run_on(device, kernels["add_shares"], sizes, x, size, length, totals)
    sizes = teams.in_teams(number * lanes, lanes)
    run_on(device, kernels["scan_shares"], sizes, x, size, length, totals, out)
    return out
