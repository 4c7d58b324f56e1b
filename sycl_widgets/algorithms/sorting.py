"""`sw.sort` and `sw.argsort`."""

from __future__ import annotations

import functools
from typing import Any

import numpy as np

from sycl_widgets._native.launch import run_on
from sycl_widgets._native.memory import view_of
from sycl_widgets.algorithms import inputs, library, teams
from sycl_widgets.arrays import Array
from sycl_widgets.hardware import Device
from sycl_widgets.kernels import Kernel

_DIGITS, _BUNCH = 256, 32
_SHORTEST_ON_CPU = 1 << 14
_TEAMS_PER_UNIT = {1: 4, 32: 16}  # by lanes


def sort(x: Any, **options: object) -> Array:
    """A sorted copy of a row of numbers, with NaNs last."""
    return _sorted("sw.sort", x, options, gives_indices=False)


def argsort(x: Any, **options: object) -> Array:
    """The indices that sort a row of numbers. Equal ones keep their order."""
    return _sorted("sw.argsort", x, options, gives_indices=True)


def _sorted(name: str, given: Any, options: dict[str, object], *, gives_indices: bool) -> Array:
    x = inputs.row_of_numbers(name, given)
    # A stable sort will do for every kind.
    inputs.refuse_options(name, 1, options | {"kind": None, "stable": None})
    device, size, passes = x.device, x.size, x.dtype.itemsize
    result = inputs.new(device, x.shape, inputs.INT64 if gives_indices else x.dtype)
    if not size:
        return result
    lanes, index = teams.lanes_on(device), inputs.UNSIGNED[4 if size < 1 << 32 else 8]
    count, move, shortest = _kernels(device, lanes, x.dtype, index, gives_indices)
    most = max(_TEAMS_PER_UNIT[lanes] * device.queue.compute_units, size >> 31)
    number, length = teams.share_out(size, most, shortest)
    sizes = teams.in_teams(number * teams.team_size(lanes), lanes)
    counts = inputs.new(device, (number, _DIGITS), index)
    sums = inputs.new(device, (passes, -(-number // _BUNCH) * _DIGITS), index)
    sums.block.zero()

    # Passes write to each of two arrays in turn. The last one writes the result.
    numbers, positions = inputs.as_unsigned(x), None
    spares = [inputs.new(device, x.shape, numbers.dtype) for _ in range(1 + gives_indices)]
    if not gives_indices:
        spares.insert(0, inputs.as_unsigned(result))
    spare_positions = [inputs.new(device, x.shape, index) if gives_indices else None for _ in "ab"]
    for byte in range(passes):
        left = passes - 1 - byte
        out, positions_out = spares[left % 2], spare_positions[left % 2]
        order = result if gives_indices and not left else None
        own_sums = view_of(sums, byte * sums.nbytes // passes, sums.shape[1:], None, index)
        shared = (size, length, 8 * byte, counts, own_sums)
        run_on(device, count, sizes, numbers, *shared)
        run_on(device, move, sizes, numbers, positions, *shared, out, positions_out, order)
        numbers, positions = out, positions_out
    return result


@functools.cache
def _kernels(
    device: Device, lanes: int, dtype: np.dtype[Any], index: np.dtype[Any], gives_indices: bool
) -> tuple[Kernel, Kernel, int]:
    """With the shortest share."""
    word = inputs.UNSIGNED[dtype.itemsize]
    tile = 4096 if dtype.itemsize + gives_indices * index.itemsize <= 8 else 2048
    built = library.kernels(
        "sort",
        device,
        WORD=word,
        SIGNED=int(dtype.kind == "i"),
        INFINITE=int(np.array(np.inf, dtype).view(word)) if dtype.kind == "f" else 0,
        INDEX=index,
        INDICES=int(gives_indices),
        TILE=tile,
        BUNCH=_BUNCH,
        SW_LANES=lanes,
    )
    return built["count"], built["move"], _SHORTEST_ON_CPU if lanes == 1 else tile
