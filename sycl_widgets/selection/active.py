"""The process-wide selection, its observers, and the private override of `using`."""

from __future__ import annotations

import os
import threading
import warnings
from collections.abc import Iterator
from contextlib import contextmanager

from sycl_widgets.backends import inheritance
from sycl_widgets.errors import SyclError, SyclWarning
from sycl_widgets.hardware import Device
from sycl_widgets.hardware.observers import Observers
from sycl_widgets.selection import children
from sycl_widgets.selection.current import override, process_wide

_TOO_LATE_TO_INHERIT = (
    "another library listed the devices first, so this process sees only the device that its "
    "parent selected, whole and under a new id. Call sw.devices() before using that library."
)

_selected: Device | None = None
_started = False
_observers = Observers("the selection")  # and of the pending click
observe, notify_observers = _observers.add, _observers.notify

_lock = threading.RLock()
# A child forked while another thread held the lock would wait for it for ever.
os.register_at_fork(
    before=_lock.acquire, after_in_parent=_lock.release, after_in_child=_lock.release
)


def active_device() -> Device:
    """The device that a kernel launched from here runs on."""
    block = override.get()
    if block is not None:
        return block[0]
    return process_wide[0] or _find_active()


def selected() -> Device | None:
    """The process-wide choice, or None while the default device is in use."""
    if not _started:
        _start_on_inherited()
    return _selected


def chosen() -> Device | None:
    """The active device if `select` or `using` chose it, and None if it is merely the default."""
    block = override.get()
    return selected() if block is None else block[0]


def select(device: Device | str | None) -> None:
    """Make a device the active one for all threads, and for child processes started from now on.

    None returns to the default device and restores the environment. A selector that is malformed
    or matches nothing raises, and leaves the selection as it was.
    """
    found = None if device is None else Device(device)
    switch_to(found)
    if found is not None and (caveat := children.take_caveat(found)):
        warnings.warn(caveat, SyclWarning, stacklevel=2)


class using:
    """`with sw.using(device):` makes a device active for this thread or task alone."""

    __slots__ = ("_device",)

    def __init__(self, device: Device | str | None) -> None:
        self._device = Device(device)

    def __enter__(self) -> Device:
        override.set((self._device, override.get()))
        return self._device

    def __exit__(self, *exception: object) -> None:
        block = override.get()
        override.set(block and block[1])


@contextmanager
def swapped(device: Device) -> Iterator[None]:
    """Select a device process-wide, and put the previous selection back whatever happens."""
    previous = selected()
    try:
        switch_to(device)
        yield
    finally:
        switch_to(previous)


def switch_to(device: Device | None) -> None:
    """`select` for a device already found, leaving it to the caller to pass on any caveat."""
    global _selected
    with _lock:
        changed = device is not selected()
        children.export(device)
        _selected = process_wide[0] = device
    if changed and _observers.callbacks:
        notify_observers()


def _find_active() -> Device:
    with _lock:
        if selected() is None:
            process_wide[0] = Device(None)
        assert process_wide[0] is not None
        return process_wide[0]


def _start_on_inherited() -> None:
    global _started, _selected
    with _lock:
        if _started:
            return
        start = inheritance.start()
        if (inherited_id := start.inherited_id) is not None:
            # From here on the selection is this process's own, to change or to reset.
            inheritance.write_variables({**start.undo_narrowing, inheritance.RECORD_VARIABLE: None})
            try:
                _selected = process_wide[0] = Device(inherited_id)
            except SyclError as error:
                message = f"the parent process selected {inherited_id}, but here {error}"
                warnings.warn(message, SyclWarning, stacklevel=2)
            children.export(_selected)
        elif start.too_late_to_inherit:
            warnings.warn(_TOO_LATE_TO_INHERIT, SyclWarning, stacklevel=2)
        _started = True
