"""Tells views that a device has been split in a new way."""

from __future__ import annotations

import warnings
from collections.abc import Callable

from sycl_widgets.errors import SyclWarning

_callbacks: dict[object, Callable[[], object]] = {}


def observe_partitions(callback: Callable[[], object]) -> Callable[[], None]:
    """Call `callback()` after each request that made new splits. Returns the way to stop."""
    key = object()
    _callbacks[key] = callback

    def unsubscribe() -> None:
        _callbacks.pop(key, None)

    return unsubscribe


def announce_partitions() -> None:
    for callback in list(_callbacks.values()):
        try:
            callback()
        except Exception as error:  # a broken view must not undo the user's split
            warnings.warn(f"a view failed to show a new split: {error!r}", SyclWarning, 2)
