"""Keeps each segment's copies of its neighbours' rows up to date."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from sycl_widgets.sharding.rows import halo_sources
from sycl_widgets.sharding.segment import Segment, settle


class Halos:
    def __init__(self, segments: Sequence[Segment]) -> None:
        self.stale = False
        self.refreshes = 0
        self._segments = segments
        self._within_device: list[tuple[Segment, Segment, range]] = []
        self._across_devices: list[tuple[Segment, Segment, range]] = []
        owned, stored = [s.rows for s in segments], [s._stored for s in segments]
        for source, target, rows in halo_sources(owned, stored):
            is_near = segments[source].device is segments[target].device
            copies = self._within_device if is_near else self._across_devices
            copies.append((segments[source], segments[target], rows))

    def refresh(self) -> None:
        """Copy the rows over if a kernel may have written to them since the last time."""
        if not self.stale or not (self._across_devices or self._within_device):
            return
        if self._across_devices:
            # Devices share no context, so these rows go through the host, with all at rest.
            settle(self._segments)
        for source, target, rows in self._across_devices:
            staging = np.empty(len(rows) * source._row_bytes, np.uint8)
            source._read(rows.start, staging)
            target._write(rows.start, staging)
        for source, target, rows in self._within_device:
            target._block.copy_from(
                source._block,
                target._offset(rows.start),
                source._offset(rows.start),
                len(rows) * source._row_bytes,
            )
        self.stale = False
        self.refreshes += 1
