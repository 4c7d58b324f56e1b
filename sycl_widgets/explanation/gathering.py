"""Counts, times and examines one launch on the active device."""

from __future__ import annotations

import functools
import math
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

from sycl_widgets._native.plan import Plan
from sycl_widgets.backends.interface import CodeFacts
from sycl_widgets.compiler.build import examine
from sycl_widgets.compiler.packing import Pins
from sycl_widgets.compiler.signature import Signature
from sycl_widgets.errors import KernelError
from sycl_widgets.explanation.counting import Counts, count
from sycl_widgets.explorer.probes import PROBES
from sycl_widgets.hardware import Device
from sycl_widgets.kernels.copies import Copies
from sycl_widgets.kernels.definition import Definition
from sycl_widgets.kernels.description import Description, for_plan
from sycl_widgets.kernels.timing import measure
from sycl_widgets.kernels.watched import LoneProgram, watched
from sycl_widgets.reports.legend import Site
from sycl_widgets.selection import active_device

# A launch that takes this long to count is timed just once.
_LONG_SECONDS = 2


class Roof(NamedTuple):
    """What the explorer's Measure kernels reach, each second."""

    nbytes: float
    operations: float


@dataclass(frozen=True)
class Facts:
    """Sizes have the fastest axis first."""

    signature: Signature
    device: Device
    sizes: tuple[int, ...]
    group_size: tuple[int, ...]
    seconds: float
    counts: Counts
    roof: Roof
    code: CodeFacts
    local_bytes: int  # of a work-group
    private_bytes: int  # of a work-item
    guards: tuple[Site, ...] | None  # None if it is unchecked
    pins: Pins
    listing: Callable[[], str]

    @property
    def groups(self) -> int:
        return math.prod(-(-n // size) for n, size in zip(self.sizes, self.group_size, strict=True))


def gather(kernel: Definition, sizes: object, arguments: Sequence[Any]) -> Facts:
    device, source = active_device(), kernel.program.source
    counter = watched(kernel, "tallies").plan(device, sizes, arguments)
    asked = counter.check_range(sizes) or (1,)
    if 0 in asked:
        raise ValueError(f"the range {asked} is empty, so there is no launch to explain.")
    description = Description(counter.binders[:-1], arguments)
    copies = Copies(description.operands, device)
    counter.stream.finish_own()  # the faults of earlier launches are not this one's
    copies.restore()
    start = time.monotonic()
    try:
        counts = count(counter, sizes, description, copies.spans)
    except KernelError as error:
        raise type(error)(f"{error}\nThat was on copies, so your arrays are unchanged.") from None
    runs = 1 if time.monotonic() - start > _LONG_SECONDS else 3

    # A program of its own is hot for these very arguments, whatever the kernel has been through.
    program = LoneProgram(source, kernel.signature.name)
    plan = replace(kernel, program=program).plan(device, sizes, arguments)
    seconds = _time(plan, sizes, description, copies, runs)
    pinned = plan.pinning.builds[0] if plan.pinning and plan.pinning.builds else None
    build = pinned or plan
    pins = Pins(*build.legend.pins)
    group_size = pinned.launched[1] if pinned and pinned.pins_range else plan.group_size
    local_bytes = build.entry.fixed_local_bytes + sum(
        argument.nbytes
        for argument, parameter in zip(arguments, plan.signature.parameters, strict=True)
        if parameter.local
    )
    image = replace(program.image, kernels=(plan.signature,))
    ask = functools.partial(examine, image, device, source.checked, pins)
    return Facts(
        plan.signature,
        device,
        asked if plan.signature.first_axis_fastest else asked[::-1],
        group_size,
        seconds,
        counts,
        _roof(device),
        ask((math.prod(group_size), local_bytes)),
        local_bytes,
        build.entry.private_bytes,
        build.legend.guards if source.checked else None,
        pins,
        functools.partial(ask, None),
    )


def _time(plan: Plan, sizes: object, description: Description, copies: Copies, runs: int) -> float:
    """Each launch starts from the same arrays. The device's clock leaves out their restoring."""
    arguments = for_plan(description.settled, copies.spans)

    def loop(launches: int) -> None:
        for _ in range(launches):
            copies.restore()
            plan.launch(sizes, arguments)

    timing = measure(lambda: loop, plan.stream.device, runs=runs)
    return min(timing.device_times or timing.host_times)


@functools.cache
def _roof(device: Device) -> Roof:
    bandwidth, arithmetic, *_ = PROBES
    return Roof(bandwidth.run(device), arithmetic.run(device))
