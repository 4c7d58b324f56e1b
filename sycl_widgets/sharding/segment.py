"""One device's part of a sharded array."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from sycl_widgets._native.memory import Block, Span, view_of, wrap
from sycl_widgets._native.stream import Stream
from sycl_widgets.arrays import Array
from sycl_widgets.arrays.layout import raw_bytes
from sycl_widgets.hardware import Device
from sycl_widgets.kernels.waiting import wait_for


class Segment:
    """The `rows` of a sharded array that lie on `device`. `size` counts their elements."""

    def __init__(
        self,
        rank: int,
        device: Device,
        rows: range,
        stored: range,
        row_shape: tuple[int, ...],
        itemsize: int,
    ) -> None:
        self._rank, self._rows, self._row_shape = rank, rows, row_shape
        self._stored = stored  # its own rows and its halo
        self._row_bytes = math.prod(row_shape) * itemsize
        self._block = Block(device, len(stored) * self._row_bytes)

    @property
    def rank(self) -> int:
        return self._rank

    @property
    def device(self) -> Device:
        return self._block.stream.device

    @property
    def rows(self) -> range:
        return self._rows

    @property
    def shape(self) -> tuple[int, ...]:
        return (len(self._rows), *self._row_shape)

    @property
    def size(self) -> int:
        return math.prod(self.shape)

    def _offset(self, row: int) -> int:
        return (row - self._stored.start) * self._row_bytes

    def _span(self, shape: tuple[int, ...], *, writable: bool) -> Span:
        """A write to the halo would be lost, so a view that can write does not reach it."""
        rows = self._rows if writable else self._stored
        address = self._block.address + self._offset(rows.start)
        return Span(self._block, address, len(rows) * self._row_bytes, shape, rows.start, len(rows))

    def _own_rows(self, dtype: np.dtype[Any]) -> Array:
        stored = wrap(Array, self._block, (len(self._stored), *self._row_shape), dtype)
        return view_of(stored, self._offset(self._rows.start), self.shape, None, dtype)

    def _read(self, first_row: int, into: NDArray[Any]) -> None:
        self._block.read(raw_bytes(into), self._offset(first_row))

    def _write(self, first_row: int, data: NDArray[Any]) -> None:
        self._block.write(raw_bytes(data), self._offset(first_row))

    def __repr__(self) -> str:
        return (
            f"<Segment {self._rank}: rows {self._rows.start}:{self._rows.stop}, "
            f"size {self.size}, on {self.device.id}>"
        )


def settle(segments: Sequence[Segment]) -> None:
    """Wait until their contents are final, and raise together what went wrong in any of them."""
    blocks: dict[Stream, list[Block]] = {}
    for segment in segments:
        blocks.setdefault(segment._block.stream, []).append(segment._block)

    def settle_blocks(stream: Stream) -> tuple[()]:
        for block in blocks[stream]:
            block.settle()
        return ()

    wait_for(list(blocks), settle_blocks)
