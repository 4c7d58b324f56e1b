"""Keeps each segment's copies of its neighbours' rows up to date."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from sycl_widgets._native.exchange import Exchange
from sycl_widgets.sharding.rows import halo_sources
from sycl_widgets.sharding.segment import Segment, settle


class Halos:
    def __init__(self, segments: Sequence[Segment]) -> None:
        self.stale = False
        self.refreshes = 0
        self._direct = Exchange()
        self._through_host: list[tuple[Segment, Segment, range]] = []
        owned, stored = [s.rows for s in segments], [s._stored for s in segments]
        runs = [(segments[s], segments[t], rows) for s, t, rows in halo_sources(owned, stored)]
        self._has_rows = bool(runs)
        for source, target, rows in runs:
            into, out_of = target._offset(rows.start), source._offset(rows.start)
            size = len(rows) * source._row_bytes
            if not self._direct.add(target._block, into, source._block, out_of, size):
                self._through_host.append((source, target, rows))

    def refresh(self) -> None:
        """Copy the rows over if a kernel may have written to them since the last time."""
        if not (self.stale and self._has_rows):
            return
        if self._through_host:
            settle([segment for *pair, _ in self._through_host for segment in pair])
        for source, target, rows in self._through_host:
            staging = np.empty(len(rows) * source._row_bytes, np.uint8)
            source._read(rows.start, staging)
            target._write(rows.start, staging)
        self._direct.run()
        self.stale = False
        self.refreshes += 1

    def note_reads(self) -> None:
        """After a launch that may read them, which the next refresh must not overtake."""
        self._direct.note_reads()
