"""Tells those who asked of a change: a new split of a device, or a new selection."""

from __future__ import annotations

import warnings
from collections.abc import Callable

from sycl_widgets.errors import SyclWarning


class Observers:
    def __init__(self, of_what: str) -> None:
        self._of_what = of_what
        self.callbacks: dict[object, Callable[[], object]] = {}

    def add(self, callback: Callable[[], object]) -> Callable[[], None]:
        """Call `callback()` after each change. Returns the way to stop."""
        key = object()
        self.callbacks[key] = callback

        def unsubscribe() -> None:
            self.callbacks.pop(key, None)

        return unsubscribe

    def notify(self) -> None:
        for callback in list(self.callbacks.values()):
            try:
                callback()
            except Exception as error:
                # The change has been made, and the other observers must still hear of it.
                warnings.warn(f"an observer of {self._of_what} failed: {error!r}", SyclWarning, 2)


_of_splits = Observers("new splits")
observe_partitions, announce_partitions = _of_splits.add, _of_splits.notify
