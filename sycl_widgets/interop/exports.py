"""Keeps account of who can see an array's memory, so that it moves only once nobody can."""

from __future__ import annotations

import gc
import weakref
from typing import TYPE_CHECKING, Any

from sycl_widgets.interop.bridges import bridge_for

if TYPE_CHECKING:
    from sycl_widgets.arrays.array import Array


class Lease:
    """While it lives, so does the array, and that stays where it is."""

    def __init__(self, array: Array) -> None:
        self.array = array


class Exports:
    """One array's exports. Callers hold `moving`."""

    def __init__(self) -> None:
        self.leases: weakref.WeakSet[Lease] = weakref.WeakSet()
        self.streams: set[Any] = set()
        # One entry for each reader of the bare address, who will never say when it is done.
        self.unknown_readers: set[object] = set()
        self._frozen_when_lent: int | None = None

    def lend_to_dpctl(self) -> None:
        """dpctl takes no lease. Its memory objects refer to the array, and can be looked for."""
        if self._frozen_when_lent is None:
            self._frozen_when_lent = gc.get_freeze_count()

    def catch_up(self, array: Array, *, search: bool) -> bool:
        """Wait for what the consumers have queued, and say whether they have all let go.

        `search` goes through all of Python's objects to find that out, which is slow.
        """
        bridge = bridge_for(array.device)
        is_over = self._is_over()
        # One that has let go may still have work queued, and queued work may be all that holds on.
        bridge.wait_for_consumers(array.device, self.streams)
        if is_over or self.unknown_readers:
            return is_over
        if search:
            gc.collect()
            # What gc.freeze() has put away since, the search would miss.
            if self._frozen_when_lent == gc.get_freeze_count() and not _is_held_by_dpctl(array):
                self._frozen_when_lent = None
        return self._is_over() and self.catch_up(array, search=False)

    def _is_over(self) -> bool:
        return not self.leases and not self.unknown_readers and self._frozen_when_lent is None


def _is_held_by_dpctl(array: Array) -> bool:
    from sycl_widgets.interop.sycl_arrays import is_plain_memory

    return any(map(is_plain_memory, gc.get_referrers(array)))
