"""A launch's operands in a form that another process can take, with their aliasing kept."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from sycl_widgets.arrays.layout import raw_bytes
from sycl_widgets.kernels.aliasing import Group, aliased, offsets_in_a_copy
from sycl_widgets.kernels.operands import Operand, plain_copy


@dataclass(frozen=True)
class Window:
    """The part of a region that one argument sees."""

    position: int
    offset: int
    size: int
    extents: tuple[int, ...]
    dtype: np.dtype[Any]


@dataclass(frozen=True)
class Region:
    """The memory of one array, or of several that overlap."""

    contents: NDArray[np.uint8]
    windows: tuple[Window, ...]
    alignment: int
    phase: int  # its address, modulo `alignment`


def regions_of(operands: Mapping[int, Operand[Any]]) -> list[Region]:
    for operand in operands.values():
        operand.wait()
    return [_region(group) for group in aliased(operands)]


def _region(group: Group) -> Region:
    offsets = offsets_in_a_copy(group)
    windows = tuple(
        Window(position, offsets[position], operand.nbytes, operand.extents, operand.dtype)
        for position, operand in group.items()
    )
    contents = np.zeros(max(window.offset + window.size for window in windows), np.uint8)
    for window in windows:
        operand = group[window.position]
        host = operand.to_host()
        plain = host if operand.is_plain else plain_copy(host)
        contents[window.offset :][: window.size] = raw_bytes(plain)
    alignment = max(operand.binder.alignment for operand in group.values())
    start = min(operand.address for operand in group.values()) if any(offsets.values()) else 0
    return Region(contents, windows, alignment, start % alignment)
