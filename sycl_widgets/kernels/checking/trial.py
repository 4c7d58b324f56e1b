"""One checked launch: runs it under the race finder, with progress shown and a limit on time."""

from __future__ import annotations

import io
import math
import sys
import time
from collections.abc import Sequence
from contextlib import redirect_stdout, suppress
from typing import Any

from sycl_widgets._native.memory import Span
from sycl_widgets._native.races import RaceFinder
from sycl_widgets.compiler.limits import limit
from sycl_widgets.errors import KernelError
from sycl_widgets.hardware import Device
from sycl_widgets.kernels.checking.findings import Finding, Grid, Kind, Touchers, findings_of
from sycl_widgets.kernels.checking.spaces import Spaces
from sycl_widgets.kernels.copies import Copies
from sycl_widgets.kernels.definition import Definition
from sycl_widgets.kernels.description import Description
from sycl_widgets.kernels.watched import launch_watched, watched

# Long enough for a wait to stop a launch that runs on after a fault.
_SECONDS_BETWEEN_LOOKS = 1.1


class Trial:
    """Making one refuses what a launch would refuse."""

    def __init__(self, kernel: Definition, sizes: object, arguments: Sequence[Any], cpu: Device):
        self.plan = plan = watched(kernel, "events").plan(cpu, sizes, arguments)
        self._sizes, self._items = sizes, math.prod(plan.check_range(sizes))
        self.description = Description(plan.binders[:-1], arguments)
        self._copies = Copies(self.description.operands, self.plan.stream.device)
        self._spaces = Spaces(plan.legend, self.description, tuple(arguments))
        self._limit = limit("SYCL_WIDGETS_CHECK_SECONDS")
        self.has_given_up = False

    @property
    def grid(self) -> Grid:
        return Grid.of(self.plan, self._sizes)

    def find(self) -> list[Finding]:
        """Raises a fault. A long launch is cut short once it has shown a race."""
        name, finder = self.plan.signature.name, self._spaces.finder()
        self._launch(finder)
        is_whole = self._wait(finder)
        found = findings_of(finder, self.plan, self._spaces)
        self.has_given_up = finder.has_given_up
        if finder.lacks_memory:
            raise MemoryError(f"{name}: there is too little memory to check arrays of this size.")
        if not is_whole and not any(finding.kind < Kind.SAME_VALUE for finding in found):
            raise KernelError(
                f"{name} was stopped at the limit of {self._limit:g} s for a check. Look for a "
                "loop that never ends, check a smaller problem, or raise "
                "SYCL_WIDGETS_CHECK_SECONDS."
            )
        return found

    def touchers(self, finding: Finding) -> Touchers:
        """Runs it again. Racing work-items may go another way this time, and even go wrong."""
        finder, stream = self._spaces.finder(finding.focus), self.plan.stream
        self._copies = Copies(self.description.operands, self.plan.stream.device)
        self._launch(finder)
        with suppress(KernelError), redirect_stdout(io.StringIO()):
            if not stream.drain(_SECONDS_BETWEEN_LOOKS):
                stream.stop_own()
            stream.finish_own()
        return finder.touchers()

    def _launch(self, finder: RaceFinder) -> None:
        watcher = Span(finder, finder.address, 0, ())
        launch_watched(self.plan, self._sizes, self.description, self._copies.spans, watcher)

    def _wait(self, finder: RaceFinder) -> bool:
        """False if it had to be stopped."""
        stream, end, shown = self.plan.stream, time.monotonic() + self._limit, ""
        try:
            while not (done := stream.drain(min(_SECONDS_BETWEEN_LOOKS, end - time.monotonic()))):
                if finder.has_race or finder.lacks_memory or time.monotonic() >= end:
                    finder.is_deaf = True
                    stream.stop_own()
                    break
                share = f"{finder.ended / self._items:.0%} of {self._items:,} work-items"
                shown = f"Checking {self.plan.signature.name}: {share}"
                print(f"\r{shown}", end="", file=sys.stderr, flush=True)
        finally:
            if shown:
                print(f"\r{' ' * len(shown)}\r", end="", file=sys.stderr, flush=True)
        stream.finish_own()
        return bool(done)
