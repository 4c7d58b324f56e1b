"""One run of a kernel between pages that fault. This is what the other process does."""

from __future__ import annotations

import functools
import io
import mmap
import threading
import time
from collections.abc import Mapping, Sequence
from contextlib import redirect_stderr, redirect_stdout
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from sycl_widgets._native import trap
from sycl_widgets._native.memory import Local, Span
from sycl_widgets.compiler.source import Source
from sycl_widgets.errors import KernelError
from sycl_widgets.hardware import Device
from sycl_widgets.kernels.checking.copies import Region
from sycl_widgets.kernels.definition import Definition
from sycl_widgets.kernels.description import for_plan
from sycl_widgets.kernels.program import Program

# On each side of an array. It takes no memory, and no 32-bit index of a float4 reaches past it.
FENCE = 64 << 30
SHIFT = 1 << 30

# Far from all else in the process, and at no round distance from each other, so that a wild index
# is unlikely to land in memory that does not fault.
_MIDDLE = 0x3000_0000_0000
_SPACING = 0x35_9E37_7000

_CANARY = 0xA5
_POLL_SECONDS = 0.02

_kept_for_the_kernel: list[object] = []  # one that is still running


@dataclass(frozen=True)
class Placement:
    """Pages are protected whole, so an array can touch the fence with only one of its ends."""

    at_end: bool
    alignment: int = 1
    shifted: bool = False  # whether to put the arrays at other distances from each other


@dataclass
class Outcome:
    starts: list[int]  # each region's address
    faults: list[tuple[int | None, bool]] = field(default_factory=list)  # as `trap.faults` gives
    finished: bool = False
    error: Exception | None = None
    stdout: str = ""
    stderr: str = ""


class _Copy:
    def __init__(self, region: Region, placement: Placement, number: int) -> None:
        size, alignment = region.contents.size, max(region.alignment, placement.alignment)
        room = -(-(size + alignment) // mmap.PAGESIZE) * mmap.PAGESIZE if size else 0
        self._fenced = _fenced(room, _MIDDLE + number * (_SPACING + SHIFT * placement.shifted))
        offset = region.phase if size else 0
        if placement.at_end:
            offset += (room - size - offset) // alignment * alignment
        self.start = self._fenced.address + offset
        self._bytes = np.frombuffer(self._fenced.pages(), np.uint8)[offset:]
        self._bytes[:size] = region.contents
        # Alignment may leave a gap before the fence, where only a write can be noticed.
        self._size = size
        self._gap = self._bytes[size : None if placement.at_end else size]
        self._gap[:] = _CANARY
        self.spans = {
            window.position: Span(None, self.start + window.offset, window.size, window.extents)
            for window in region.windows
        }

    def trodden(self) -> list[tuple[int | None, bool]]:
        changed = np.flatnonzero(self._gap != _CANARY)
        return [(self.start + self._size + int(offset), True) for offset in changed[:1]]


def _fenced(size: int, wish: int) -> trap.Fenced:
    try:
        return trap.Fenced(size, FENCE, wish)
    except MemoryError:  # under a limit on address space, such as ulimit -v
        return trap.Fenced(size, FENCE >> 12, wish)


@functools.lru_cache(maxsize=4)
def _program(source: Source) -> Program:
    return Program(source)


def run(
    kernel: Definition,
    device_id: str,
    sizes: Any,
    local: Sequence[Local | None],
    settled: Mapping[int, bytes | Span],
    regions: Sequence[Region],
    placement: Placement,
    seconds: float,
) -> Outcome:
    kernel = replace(kernel, program=_program(kernel.program.source))
    copies = [_Copy(region, placement, number) for number, region in enumerate(regions, 1)]
    arguments = for_plan(settled, {n: span for copy in copies for n, span in copy.spans.items()})
    plan = kernel.plan(Device(device_id), sizes, local)  # building is not on the clock
    outcome = Outcome([copy.start for copy in copies])

    def launch() -> None:
        try:
            plan.launch(sizes, arguments)
            plan.stream.finish_own()
        except Exception as error:
            outcome.error = error

    # On a thread, so that this one is free to answer even if the kernel never ends.
    thread = threading.Thread(target=launch, daemon=True)
    trap.arm()
    with redirect_stdout(io.StringIO()) as stdout, redirect_stderr(io.StringIO()) as stderr:
        deadline = time.monotonic() + seconds
        thread.start()
        while thread.is_alive() and not trap.faults() and time.monotonic() < deadline:
            thread.join(_POLL_SECONDS)
        thread.join(_POLL_SECONDS)  # other work-items may be about to fault nearer to the array
        outcome.finished = not thread.is_alive()
        if not outcome.finished:
            _kept_for_the_kernel.append(copies)
            try:
                trap.deliver_unfinished(plan.stream)
            except KernelError as error:
                outcome.error = error
    outcome.faults = trap.faults() or [fault for copy in copies for fault in copy.trodden()]
    outcome.stdout, outcome.stderr = stdout.getvalue(), stderr.getvalue()
    return outcome
