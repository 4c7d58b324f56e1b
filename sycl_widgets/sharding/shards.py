"""The memory of a sharded array: its segments, and their halos."""

from __future__ import annotations

import math
import threading
from typing import Any

import numpy as np
from numpy.typing import NDArray

from sycl_widgets._native.memory import Span
from sycl_widgets._native.stream import Stream
from sycl_widgets.arrays import Array
from sycl_widgets.arrays.layout import layout
from sycl_widgets.hardware import DeviceGroup
from sycl_widgets.kernels.operands import Distributed
from sycl_widgets.kernels.waiting import wait_for
from sycl_widgets.sharding.halos import Halos
from sycl_widgets.sharding.rows import apportion, with_halo
from sycl_widgets.sharding.segment import Segment, settle


class Shards(Distributed):
    """Base of `ShardedArray`, with all that launching and drawing need of one."""

    def __init__(self, group: DeviceGroup, host: NDArray[Any], halo: int) -> None:
        self._group, self._halo = group, halo
        self._shape, self._dtype, _ = layout(host.shape, host.dtype)
        owned = apportion(len(host), [device.max_compute_units for device in group])
        self._segments = tuple(
            Segment(
                rank, device, rows, with_halo(rows, halo, len(host)), host.shape[1:], host.itemsize
            )
            for rank, (device, rows) in enumerate(zip(group, owned, strict=True))
        )
        self._halos = Halos(self._segments)
        self._layout = (self._shape, self._dtype, *group)  # what tells whether a launch can take it
        self._known_spans: dict[tuple[tuple[int, ...], bool], list[Span]] = {}
        # Held while a launch is being queued, so that other threads see all of it or none.
        self._lock = threading.RLock()
        self._fill(host)

    def _fill(self, host: NDArray[Any]) -> None:
        # A page lands on the NUMA node that first writes to it, which must not be this thread's.
        on_host = [s._block for s in self._segments if s.device.queue.is_cpu]
        for block in on_host:
            block.zero()
        wait_for(list({block.stream: None for block in on_host}), _drain)
        for segment in self._segments:
            first, stop = segment._stored.start, segment._stored.stop
            segment._write(first, np.ascontiguousarray(host[first:stop], self._dtype))

    def _spans(self, extents: tuple[int, ...], *, writable: bool) -> list[Span]:
        """What a view of that shape gets on each segment."""
        if (key := (extents, writable)) not in self._known_spans:
            self._known_spans[key] = [s._span(extents, writable=writable) for s in self._segments]
        return self._known_spans[key]

    @property
    def group(self) -> DeviceGroup:
        return self._group

    @property
    def segments(self) -> tuple[Segment, ...]:
        return self._segments

    @property
    def halo(self) -> int:
        """How many rows beyond its own, on each side, a segment can read."""
        return self._halo

    @property
    def halo_refreshes(self) -> int:
        """How often the halos have been copied anew since the array was scattered."""
        return self._halos.refreshes

    @property
    def shape(self) -> tuple[int, ...]:
        return self._shape

    @property
    def dtype(self) -> np.dtype[Any]:
        return self._dtype

    @property
    def ndim(self) -> int:
        return len(self._shape)

    @property
    def size(self) -> int:
        return math.prod(self._shape)

    @property
    def nbytes(self) -> int:
        return self.size * self._dtype.itemsize

    def __len__(self) -> int:
        return self._shape[0]

    def parts(self) -> dict[range, Array]:
        segments = [segment for segment in self._segments if segment.rows] or self._segments[:1]
        return {segment.rows: segment._own_rows(self._dtype) for segment in segments}

    def gather(self, *, wait: bool = True) -> NDArray[Any]:
        """A copy on the host. It waits for queued kernels, and raises what went wrong in them.

        With `wait=False` it copies what is there now, even under a kernel that never ends.
        """
        if wait:
            with self._lock:
                settle(self._segments)
                return self.gather(wait=False)
        host = np.empty(self._shape, self._dtype)
        for segment in self._segments:
            segment._read(segment.rows.start, host[segment.rows.start : segment.rows.stop])
        return host


def _drain(stream: Stream) -> tuple[()]:
    stream.drain()
    return ()
