"""Where each region of a checked launch lies, and how a message names its elements."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from sycl_widgets._native.memory import Span
from sycl_widgets._native.races import RaceFinder
from sycl_widgets.kernels.aliasing import aliased, offsets_in_a_copy
from sycl_widgets.kernels.description import Description
from sycl_widgets.kernels.operands import DeviceOperand
from sycl_widgets.reports.legend import Legend, Region


class Element(NamedTuple):
    array: str  # its name, as a message says it
    flat: int
    count: int  # type: ignore[assignment]
    shape: tuple[int, ...]  # of a view with several dimensions
    is_local: bool

    def index_at(self, flat: int) -> str:
        return str(tuple(map(int, np.unravel_index(flat, self.shape))) if self.shape else flat)

    def __str__(self) -> str:
        return f"element {self.index_at(self.flat)} of {self.array}"


class _Window(NamedTuple):
    """As in src_native/races.pyx."""

    space: int = 0
    start: int = 0
    size: int = 0
    is_local: bool = False
    is_blank: bool = False


class Spaces:
    """Arguments that overlap share a space. What is never written to needs none."""

    def __init__(self, legend: Legend, description: Description, arguments: tuple[object, ...]):
        self._regions, self._description = legend.regions, description
        self._global_sizes: list[int] = []
        self._local_sizes: list[int] = []
        self._windows = [_Window()] * len(legend.regions)
        by_position = self._place_arguments()
        for number in sorted({n for access in legend.watched.accesses for n in access.regions}):
            region = legend.regions[number]
            is_local = number in legend.watched.local_regions
            if region.position is None:
                self._windows[number] = self._own_space(region.size, is_local)
            elif is_local:
                size = getattr(arguments[region.position], "nbytes", 0)
                self._windows[number] = self._own_space(size, is_local)
            else:
                self._windows[number] = by_position.get(region.position, _Window())

    def finder(self, focus: tuple[int, int, int] | None = None) -> RaceFinder:
        windows = [window._asdict() for window in self._windows]
        return RaceFinder(windows, self._global_sizes, self._local_sizes, focus)

    def element(self, number: int, offset: int, size: int) -> Element:
        """The one at that offset in the region's space. `size` is that of the access."""
        region, window = self._regions[number], self._windows[number]
        # A block of bytes has no elements of its own.
        item = size or 1 if region.item == 1 and region.position is None else region.item
        flat, count = (offset - window.start) // item, window.size // item
        return Element(region.name, flat, count, self._shape(region), window.is_local)

    def _shape(self, region: Region) -> tuple[int, ...]:
        if region.rank < 2 or region.position is None:
            return ()
        span = self._description.settled.get(region.position)
        operands = self._description.operands
        return span.shape if isinstance(span, Span) else operands[region.position].extents

    def _own_space(self, size: int, is_local: bool) -> _Window:
        sizes = self._local_sizes if is_local else self._global_sizes
        sizes.append(size)
        return _Window(len(sizes) - 1, 0, size, is_local, is_local)

    def _place_arguments(self) -> dict[int, _Window]:
        windows = {}
        for group in aliased(self._description.operands):
            is_blank = all(
                isinstance(operand, DeviceOperand) and operand.buffer.block.is_blank
                for operand in group.values()
            )
            if is_blank or any(operand.binder.writes for operand in group.values()):
                space, starts = len(self._global_sizes), offsets_in_a_copy(group)
                self._global_sizes.append(max(starts[n] + o.nbytes for n, o in group.items()))
                for position, operand in group.items():
                    start, size = starts[position], operand.nbytes
                    windows[position] = _Window(space, start, size, False, is_blank)
        return windows
