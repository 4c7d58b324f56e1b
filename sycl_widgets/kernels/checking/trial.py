"""One run of a kernel between pages that fault. This is what the other process does."""

from __future__ import annotations

import functools
import io
import mmap
import threading
import time
from collections.abc import Sequence
from contextlib import redirect_stderr, redirect_stdout
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

import numpy as np

from sycl_widgets._native import trap
from sycl_widgets._native.stream import stream_of
from sycl_widgets.compiler.source import Source
from sycl_widgets.errors import KernelError
from sycl_widgets.hardware import Device
from sycl_widgets.kernels.checking.copies import Region
from sycl_widgets.kernels.program import Program
from sycl_widgets.selection import using

if TYPE_CHECKING:
    from sycl_widgets.kernels.kernel import Kernel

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
        self.arrays = {
            window.position: np.ndarray(window.shape, window.dtype, self._bytes, window.offset)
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
    kernel: Kernel,
    device_id: str,
    sizes: Any,
    arguments: list[Any],
    regions: Sequence[Region],
    placement: Placement,
    seconds: float,
) -> Outcome:
    device = Device(device_id)
    kernel._program = _program(kernel._program.source)
    copies = [_Copy(region, placement, number) for number, region in enumerate(regions, 1)]
    for copy in copies:
        for position, array in copy.arrays.items():
            arguments[position] = array
    kernel._plan(device, sizes, tuple(arguments))  # building is not on the clock
    outcome = Outcome([copy.start for copy in copies])

    def launch() -> None:
        try:
            with using(device):
                kernel[sizes](*arguments)
            stream_of(device).finish_own()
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
                trap.deliver_unfinished(stream_of(device))
            except KernelError as error:
                outcome.error = error
    outcome.faults = trap.faults() or [fault for copy in copies for fault in copy.trodden()]
    outcome.stdout, outcome.stderr = stdout.getvalue(), stderr.getvalue()
    return outcome
