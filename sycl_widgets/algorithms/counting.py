"""`sw.bincount`."""

from __future__ import annotations

import operator
from typing import Any

import numpy as np

from sycl_widgets._native.launch import run_on
from sycl_widgets.algorithms import inputs, library, teams
from sycl_widgets.algorithms.scanning import cumsum
from sycl_widgets.algorithms.sorting import argsort
from sycl_widgets.arrays import Array, zeros

# By lanes: the most teams for each compute unit, and the shortest share.
_SHARES = {1: (2, 1 << 15), 32: (6, 4096)}


def bincount(x: Any, weights: Any = None, minlength: int = 0) -> Array:
    """How often each of 0, 1, 2 and so on is in `x`; or the sum of the `weights` in those places.

    It waits for the largest element, which decides the length of the result.
    """
    x = inputs.row_of_numbers("sw.bincount", x)
    if x.dtype.kind == "f":
        raise TypeError(f"sw.bincount counts integers, not {x.dtype}: pass sw.asarray(x, int)")
    if operator.index(minlength) < 0:
        raise ValueError(f"minlength cannot be negative, as {minlength} is")
    if weights is not None:
        weights = inputs.row_of_numbers("sw.bincount", weights, x.device)
        if weights.shape != x.shape:
            raise ValueError(f"sw.bincount got {weights.size} weights for {x.size} elements")
    if not x.size:
        return zeros(minlength, np.int64 if weights is None else np.float64, device=x.device)
    numbers = inputs.as_unsigned(x)
    largest = numbers.max().item()
    if x.dtype.kind == "i" and largest >> 8 * x.dtype.itemsize - 1:
        raise ValueError(f"sw.bincount takes no negative numbers, such as {x.min().item()}")
    counts = _counts(numbers, max(largest + 1, operator.index(minlength)))
    return counts if weights is None else _weighed(numbers, weights, counts)


def _counts(x: Array, bins: int) -> Array:
    device, size = x.device, x.size
    lanes = teams.lanes_on(device)
    kernels = library.kernels("bincount", device, ELEMENT=x.dtype, SW_LANES=lanes)
    per_unit, shortest = _SHARES[lanes]
    most = per_unit * device.queue.compute_units
    if lanes == 1:  # a table must be worth clearing and merging
        most = max(1, min(most, size // (4 * bins)))
    number, length = teams.share_out(size, most, shortest)
    has_several = lanes == 1 and number > 1
    tables = zeros(number * bins if has_several else bins, inputs.INT64, device=device)
    sizes = teams.in_teams(number * teams.team_size(lanes), lanes)
    run_on(device, kernels["tally"], sizes, x, size, length, bins, tables)
    if not has_several:
        return tables
    counts = inputs.new(device, (bins,), inputs.INT64)
    run_on(device, kernels["merge"], bins, tables, number, counts)
    return counts


def _weighed(x: Array, weights: Array, counts: Array) -> Array:
    device, lanes = x.device, teams.lanes_on(x.device)
    kernel = library.kernels("weigh", device, ELEMENT=weights.dtype, SW_LANES=lanes)["weigh"]
    sums = inputs.new(device, counts.shape, np.dtype(np.float64))
    sizes = teams.in_teams(counts.size * lanes, lanes)
    run_on(device, kernel, sizes, weights, x.size, argsort(x), cumsum(counts), sums)
    return sums
