"""Hold back a click while a cell runs, so that no cell changes device halfway."""

from __future__ import annotations

import threading
from typing import TYPE_CHECKING

from sycl_widgets.hardware import Device
from sycl_widgets.selection.active import notify_observers, selected, switch_to

if TYPE_CHECKING:
    from IPython.core.interactiveshell import ExecutionInfo, ExecutionResult, InteractiveShell

_lock = threading.RLock()
_pending: Device | None = None
# The sources of the running cells, outermost first. Each subshell runs cells on its own thread.
_running: dict[int, list[str | None]] = {}


def request(device: Device | str) -> None:
    """Select a device for a click: now, or when the running cell ends."""
    global _pending
    chosen = Device(device)
    with _lock:
        if not _running:
            switch_to(chosen)
            return
        _pending = chosen
    notify_observers()


def pending() -> Device | None:
    """The device that was clicked during the running cell."""
    return _pending


def follow_cells(shell: InteractiveShell) -> None:
    """Learn from a shell when its cells start and end. Asking again changes nothing."""
    # Widget messages fire pre_execute and post_execute too, so those cannot tell a cell.
    if _cell_started in shell.events.callbacks["pre_run_cell"]:
        return
    shell.events.register("pre_run_cell", _cell_started)
    shell.events.register("post_run_cell", _cell_ended)
    # The cell that asks has started already. A silent one would end unannounced.
    running = shell.displayhook.exec_result
    if running is not None and not running.info.silent:
        _cell_started(running.info)


def stop_following_cells(shell: InteractiveShell) -> None:
    """Undo `follow_cells`, and forget a pending click."""
    global _pending
    if _cell_started not in shell.events.callbacks["pre_run_cell"]:
        return
    shell.events.unregister("pre_run_cell", _cell_started)
    shell.events.unregister("post_run_cell", _cell_ended)
    with _lock:
        _running.clear()
        forgotten, _pending = _pending, None
    if forgotten is not None:
        notify_observers()


def _cell_started(info: ExecutionInfo) -> None:
    with _lock:
        _running.setdefault(threading.get_ident(), []).append(info.raw_cell)


def _cell_ended(result: ExecutionResult | None) -> None:
    # The two events do not pair up: a blank cell only ends, a nested run_cell_async only starts,
    # and a cancelled `await` ends without a result.
    with _lock:
        cells = _running.get(threading.get_ident(), [])
        info = None if result is None else result.info
        if info is None:
            cells.clear()
        elif info.raw_cell in cells:
            while cells.pop() != info.raw_cell:
                pass
        if not cells:
            _running.pop(threading.get_ident(), None)
        if not _running:
            _apply_pending()


def _apply_pending() -> None:
    global _pending
    clicked, _pending = _pending, None
    if clicked is None:
        return
    if clicked is selected():
        notify_observers()
    else:
        switch_to(clicked)
