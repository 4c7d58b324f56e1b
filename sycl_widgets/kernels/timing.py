"""Times code that launches kernels, by the host's clock and by the devices' own."""

from __future__ import annotations

import statistics
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from functools import partial

from sycl_widgets._native.queue import Queue
from sycl_widgets._native.stream import streams
from sycl_widgets.errors import SyclError
from sycl_widgets.hardware import Device
from sycl_widgets.kernels.hot import finish_builds, settle
from sycl_widgets.kernels.waiting import wait
from sycl_widgets.selection import using

# Runs the code that many times over.
Loop = Callable[[int], object]

_LEAST_RUN_SECONDS = 0.04
_SECONDS_FOR_ALL_RUNS = 1.5
_FEWEST_RUNS, _MOST_RUNS = 3, 7


@dataclass(frozen=True)
class Timing:
    """Seconds for one loop on one device, from each of several runs."""

    device: Device
    loops: int  # in a run
    host_times: tuple[float, ...]
    device_times: tuple[float, ...]  # empty if the code launched no kernel

    @property
    def host_time(self) -> float:
        """The median time by the wall clock, until all queued work was done."""
        return statistics.median(self.host_times)

    @property
    def device_time(self) -> float | None:
        """The median time that kernels ran for. Over several devices, that of the busiest."""
        return statistics.median(self.device_times) if self.device_times else None


def measure(
    prepare: Callable[[], Loop], device: Device, loops: int | None = None, runs: int | None = None
) -> Timing:
    """Time the loop that `prepare` returns, with that device active."""
    __tracebackhide__ = True
    with using(device):
        loop = prepare()
        # The first pass compiles the kernels and brings the arrays over.
        settle(partial(_host_seconds, loop, 1, device))
        if loops is None:
            loops, seconds = _enough_loops(loop, device)
        else:
            seconds = _host_seconds(loop, loops, device)
        finish_builds()  # for arguments that have turned out to change
        if runs is None:
            runs = max(_FEWEST_RUNS, min(_MOST_RUNS, int(_SECONDS_FOR_ALL_RUNS / seconds)))
        on_host, on_device = [seconds], [_device_seconds(loop, loops, device)]
        # Each clock has runs of its own, as the device's makes launches slower for the host.
        for _ in range(runs - 1):
            on_host.append(_host_seconds(loop, loops, device))
            if any(on_device):
                on_device.append(_device_seconds(loop, loops, device))
    return Timing(
        device,
        loops,
        tuple(seconds / loops for seconds in on_host),
        tuple(seconds / loops for seconds in on_device if any(on_device)),
    )


def compare(
    prepare: Callable[[], Loop],
    devices: Sequence[Device],
    loops: int | None = None,
    runs: int | None = None,
) -> Iterator[Timing | SyclError | MemoryError]:
    """For each device in turn its timing, or the error that the code met there."""
    __tracebackhide__ = True
    for device in devices:
        try:
            yield measure(prepare, device, loops, runs)
        except (SyclError, MemoryError) as error:
            yield error


def _enough_loops(loop: Loop, device: Device) -> tuple[int, float]:
    __tracebackhide__ = True
    scale = 1
    while True:
        for loops in (scale, 2 * scale, 5 * scale):
            if (seconds := _host_seconds(loop, loops, device)) >= _LEAST_RUN_SECONDS:
                return loops, seconds
        scale *= 10


def _host_seconds(loop: Loop, loops: int, device: Device) -> float:
    __tracebackhide__ = True
    start = time.perf_counter()
    loop(loops)
    wait()
    # dpnp and CuPy queue their work too, and would otherwise seem to take no time.
    if not device.unusable_reason:
        device.handle.bridge.wait_for_consumers(device, ())
    return time.perf_counter() - start


def _device_seconds(loop: Loop, loops: int, device: Device) -> float:
    __tracebackhide__ = True
    seconds = [0.0]

    def stop(queue: Queue) -> None:
        seconds.append(queue.stop_timing())

    with ExitStack() as timed:
        for stream in streams():
            stream.queue.start_timing()
            timed.callback(stop, stream.queue)
        _host_seconds(loop, loops, device)
    return max(seconds)
