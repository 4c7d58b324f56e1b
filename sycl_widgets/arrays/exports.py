"""Keeps account of who can see an array's memory, so that it moves only once nobody can."""

from __future__ import annotations

import gc
import weakref
from collections.abc import Callable
from typing import Any

from sycl_widgets.hardware import Device


class Lease:
    """While it lives, so does the array, and that stays where it is."""

    def __init__(self, array: object) -> None:
        self.array = array


class Exports:
    """One array's exports. Callers hold `moving`."""

    def __init__(self, device: Device) -> None:
        self.device = device
        self.leases: weakref.WeakSet[Lease] = weakref.WeakSet()
        self.streams: set[Any] = set()
        # One entry for each reader of the bare address, who will never say when it is done.
        self.unknown_readers: set[object] = set()
        self._is_held: Callable[[object], bool] | None = None
        self._lent: weakref.WeakValueDictionary[int, object] = weakref.WeakValueDictionary()
        self._frozen_when_lent = 0

    def lend_without_lease(self, array: object, is_held: Callable[[object], bool]) -> None:
        """It or a slice, to a consumer whose views can only be looked for, by `is_held(array)`."""
        self._lent[id(array)] = array
        if self._is_held is None:
            self._is_held, self._frozen_when_lent = is_held, gc.get_freeze_count()

    def catch_up(self, *, search: bool) -> bool:
        """Wait for what the consumers have queued, and say whether they have all let go.

        `search` goes through all of Python's objects to find that out, which is slow.
        """
        is_over = self._is_over()
        # One that has let go may still have work queued, and queued work may be all that holds on.
        self.device.handle.bridge.wait_for_consumers(self.device, self.streams)
        if is_over or self.unknown_readers:
            return is_over
        if search:
            gc.collect()
            # What gc.freeze() has put away since, the search would miss.
            can_tell = self._frozen_when_lent == gc.get_freeze_count()
            if self._is_held and can_tell and not any(map(self._is_held, self._lent.values())):
                self._is_held = None
        return self._is_over() and self.catch_up(search=False)

    def _is_over(self) -> bool:
        return not self.leases and not self.unknown_readers and self._is_held is None
