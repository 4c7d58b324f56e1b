"""Shows what %sycl_timeit measures, as it comes, and returns the figures."""

from __future__ import annotations

import sys
from argparse import Namespace
from collections.abc import Callable, Sequence
from typing import Any

from IPython.core.getipython import get_ipython
from IPython.display import DisplayHandle, display

from sycl_widgets.errors import KernelError
from sycl_widgets.hardware import Device
from sycl_widgets.kernels.timing import Loop, Timing, compare, measure
from sycl_widgets.presentation.timings import timing_line, timings_html, timings_text


class _ShownOnce:
    """A result that the magic has dealt with, so it need not show again as the cell's value."""

    _cell: int

    def _ipython_display_(self) -> None:
        if self._cell != _cell_number():
            display(self._bundle(), raw=True)

    def _bundle(self) -> dict[str, str]:
        return {"text/plain": repr(self)}


class ShownTiming(_ShownOnce, Timing):
    def __repr__(self) -> str:
        return timing_line(self)


class Timings(_ShownOnce, list[Timing]):
    """One for each device that could run the code. Index it by position, device or id."""

    def __init__(self) -> None:
        self.notes: dict[str, str] = {}

    def __getitem__(self, key: Any) -> Any:
        if isinstance(key, Device | str):
            return {timing.device: timing for timing in self}[Device(key)]
        return super().__getitem__(key)

    def _bundle(self, progress: dict[str, str] | None = None) -> dict[str, str]:
        notes = {**self.notes, **(progress or {})}
        return {"text/plain": timings_text(self, notes), "text/html": timings_html(self, notes)}

    def __repr__(self) -> str:
        return timings_text(self, self.notes)


def time_one(code: Callable[[], Loop], device: Device, given: Namespace) -> Timing:
    __tracebackhide__ = True
    timing = ShownTiming(**vars(measure(code, device, given.loops, given.runs)))
    timing._cell = _cell_number()
    if not given.quiet:
        print(timing_line(timing))
    return timing


def time_each(code: Callable[[], Loop], devices: Sequence[Device], given: Namespace) -> Timings:
    """An error on one device does not keep the others from their turn, but it fails the cell."""
    __tracebackhide__ = True
    timings = Timings()
    timings._cell = _cell_number()
    timings.notes = {
        d.id: f"left out, as {d.unusable_reason}" for d in devices if d.unusable_reason
    }
    usable = [device for device in devices if not device.unusable_reason]
    if not usable:
        raise KernelError(f"none of these devices can run kernels.\n{timings!r}")
    errors = []
    outcomes = compare(code, usable, given.loops, given.runs)
    board = _Board(timings, given.quiet)
    try:
        for number, device in enumerate(usable, 1):
            board.show_progress(device, f"timing, {number} of {len(usable)}…")
            outcome = next(outcomes)
            if isinstance(outcome, Timing):
                timings.append(outcome)
            else:
                errors.append(outcome)
                timings.notes[device.id] = f"{type(outcome).__name__}: {outcome}"
    finally:
        board.show_results()
    if errors:
        raise errors[0]
    return timings


class _Board:
    """One output that is redrawn in a notebook. A terminal gets a line for each step."""

    def __init__(self, timings: Timings, is_quiet: bool) -> None:
        self._timings, self._is_quiet = timings, is_quiet
        self._handle: Any = None

    def show_progress(self, device: Device, step: str) -> None:
        if self._is_quiet:
            return
        if not hasattr(get_ipython(), "kernel"):
            print(f"{device.id}: {step}", file=sys.stderr)
        elif self._handle is None:
            self._handle = DisplayHandle()
            self._handle.display(self._timings._bundle({device.id: step}), raw=True)
        else:
            self._handle.update(self._timings._bundle({device.id: step}), raw=True)

    def show_results(self) -> None:
        if self._handle is not None:
            self._handle.update(self._timings._bundle(), raw=True)
        elif not self._is_quiet:
            print(repr(self._timings))


def _cell_number() -> int:
    shell: Any = get_ipython()
    return int(shell.execution_count)
