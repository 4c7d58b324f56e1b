"""`kernel.check[range](arguments)`: which runs it takes, and what it tells the user."""

from __future__ import annotations

import sys
import threading
from collections.abc import Sequence
from functools import partial
from typing import Any

from sycl_widgets._native.geometry import require_range
from sycl_widgets._native.memory import Local
from sycl_widgets.compiler.limits import limit
from sycl_widgets.compiler.worker import Worker, WorkerLost
from sycl_widgets.errors import BoundsError, DeviceNotFoundError, KernelError
from sycl_widgets.hardware import Device
from sycl_widgets.kernels.binding import binders_of
from sycl_widgets.kernels.checking import blame, trial
from sycl_widgets.kernels.checking.copies import regions_of
from sycl_widgets.kernels.checking.trial import Outcome, Placement
from sycl_widgets.kernels.definition import Definition
from sycl_widgets.kernels.description import Description

_UNHARMED = "The check ran on copies, so your arrays are unchanged."

_worker = Worker()
_one_at_a_time = threading.Lock()  # so that no check gets a process that another has spoiled


class CheckedKernel:
    """Launch it like the kernel. It runs on the CPU, on copies, and raises what goes wrong."""

    def __init__(self, kernel: Definition, sizes: object = None) -> None:
        self._kernel, self._sizes = kernel, sizes

    def __getitem__(self, sizes: Any) -> CheckedKernel:
        require_range(sizes)
        return CheckedKernel(self._kernel, sizes)

    def __call__(self, /, *arguments: Any, **named: Any) -> None:
        in_order = self._kernel.in_order(arguments, named)
        _Check(self._kernel, self._sizes, in_order).run()

    __iter__ = None

    def __repr__(self) -> str:
        sizes = "[range]" if self._sizes is None else f"[{self._sizes}]"
        name = self._kernel.signature.name
        return f"<{name}.check{sizes}: call it with its arguments to run it>"


class _Check:
    def __init__(self, kernel: Definition, sizes: object, arguments: Sequence[Any]) -> None:
        signature = kernel.signature_for(arguments)
        try:
            cpu = Device("cpu")
        except DeviceNotFoundError as error:
            raise DeviceNotFoundError(f"a check runs on the CPU device, but {error}") from None
        self.name, self.device_id = signature.name, cpu.id
        self.binders = binders_of(signature)
        description = Description(self.binders, arguments)
        self.regions = regions_of(description.operands)
        self.seconds = limit("SYCL_WIDGETS_CHECK_SECONDS")
        local = [value if type(value) is Local else None for value in arguments]
        self.trial = partial(
            trial.run, kernel, cpu.id, sizes, local, description.settled, self.regions
        )

    def run(self) -> None:
        # Against the fence, an array may be less aligned than a cast to a vector assumes.
        for alignment in (1, 16, 128):
            placement = Placement(at_end=True, alignment=alignment)
            outcome = self._attempt(placement)
            if not outcome.faults or any(address is not None for address, _ in outcome.faults):
                break
        if self.regions and outcome.finished and not outcome.faults and not outcome.error:
            placement = Placement(at_end=False)
            outcome = self._attempt(placement)
        sys.stdout.write(outcome.stdout)
        sys.stderr.write(outcome.stderr)
        also = f"\nAlso, {outcome.error}" if outcome.error else ""
        if outcome.faults:
            raise BoundsError(f"{self.name}: {self._blame(outcome, placement)} {_UNHARMED}{also}")
        if not outcome.finished:
            raise KernelError(self._too_slow() + also)
        if outcome.error:
            raise outcome.error
        print(self._all_clear())

    def _attempt(self, placement: Placement) -> Outcome:
        copied = sum(region.contents.size for region in self.regions)
        with _one_at_a_time:
            try:
                outcome = _worker.call(
                    self.trial,
                    placement,
                    self.seconds,
                    seconds=self.seconds + 2 * limit("SYCL_WIDGETS_COMPILE_SECONDS"),
                    memory=limit("SYCL_WIDGETS_COMPILE_MIB") * 2**20 + 4 * copied,
                )
            except WorkerLost as lost:
                raise KernelError(self._lost(lost)) from None
            if outcome.faults or not outcome.finished:
                _worker.stop()
        return outcome

    def _blame(self, outcome: Outcome, placement: Placement) -> str:
        overrun = blame.near_overrun(outcome, self.regions)
        address, is_write = outcome.faults[0]
        is_certain = overrun is not None and overrun.distance < blame.SAME_PLACE
        if not is_certain and address is not None and self.regions:
            again = self._attempt(Placement(placement.at_end, placement.alignment, shifted=True))
            overrun = blame.far_overrun(outcome, again) or overrun
        if overrun is None:
            return blame.describe_wild(address, is_write)
        return blame.describe(overrun, self.regions, self.binders)

    def _too_slow(self) -> str:
        return (
            f"{self.name} was stopped at the limit of {self.seconds:g} s for a check. Look for a "
            "loop that never ends, check a smaller problem, or raise SYCL_WIDGETS_CHECK_SECONDS. "
            + _UNHARMED
        )

    def _lost(self, lost: WorkerLost) -> str:
        if lost.cause == "time":
            return self._too_slow()
        ending = lost.detail or "it took too much memory"
        return (
            f"{self.name} ended the process that checked it. Look for an overrun of a local or "
            f"private array, and for a pointer that is unset. {_UNHARMED}\n{ending}"
        )

    def _all_clear(self) -> str:
        positions = sorted(window.position for r in self.regions for window in r.windows)
        arrays = ", ".join(self.binders[position].name for position in positions)
        unguarded = ", ".join(
            binder.name
            for binder in self.binders
            if binder.parameter.local and binder.parameter.kind == "pointer"
        )
        return (
            f"{self.name}: no faults on {self.device_id}"
            + (f", and every access stayed inside {arrays}." if arrays else ".")
            + (f" Pointers to local memory cannot be checked: {unguarded}." if unguarded else "")
        )
