"""Waiting for queued work, on all devices at once."""

from __future__ import annotations

from collections.abc import Callable, Sequence

from sycl_widgets import reports
from sycl_widgets._native.launcher import Fault, untold_faults
from sycl_widgets._native.stream import Stream, streams, wait_quietly
from sycl_widgets.errors import SyclError
from sycl_widgets.hardware import Device


def wait() -> None:
    """Wait for all queued kernels, show what they printed, and raise what went wrong in them.

    A fault of another thread or task is left to it, unless that has ended.
    """
    if not wait_quietly():
        wait_for(streams(), _finish_abandoned_too)


def wait_for_everyone() -> None:
    """As `wait`, but it takes every fault that nobody has heard of, and leaves a stuck device."""
    __tracebackhide__ = True
    waited = [stream for stream in streams() if not stream.interrupted]
    wait_for(waited, _finish_for_everyone)


def finish_own(stream: Stream) -> list[SyclError]:
    stream.finish_own()
    return []


def finish_cell(stream: Stream, start: float) -> list[SyclError]:
    """Its own faults, and those that its threads and tasks left. Any others are only shown."""
    untold, own = _untold_on(stream), stream.take_own_fault()
    errors: list[SyclError] = []
    for fault in untold:
        launcher = fault.launcher
        if fault is own or (launcher.finished and launcher.origin >= start):
            errors.append(fault.tell())
        else:
            reports.show(fault.tell(), launcher.name)
    return errors


def _finish_abandoned_too(stream: Stream) -> list[SyclError]:
    untold, own = _untold_on(stream), stream.take_own_fault()
    abandoned = [fault for fault in untold if fault is not own and fault.launcher.finished]
    return [fault.tell() for fault in filter(None, [own, *abandoned])]


def _finish_for_everyone(stream: Stream) -> list[SyclError]:
    untold = _untold_on(stream)
    stream.take_own_fault()
    return [fault.tell() for fault in untold]


def _untold_on(stream: Stream) -> list[Fault]:
    stream.drain()
    stream.collect()
    return [fault for fault in untold_faults() if fault.stream is stream]


def wait_for(waited: Sequence[Stream], finish: Callable[[Stream], Sequence[SyclError]]) -> None:
    """Raise as one the errors that `finish` returns or raises for each of the streams."""
    __tracebackhide__ = True
    if len(waited) > 1:
        for stream in waited:
            if stream.busy:
                stream.queue.start_waiting()
    errors: list[SyclError] = []
    for stream in waited:
        try:
            errors += finish(stream)
        except SyclError as error:
            errors.append(error)
    if errors:
        others = dict.fromkeys(str(error) for error in errors)
        raise type(errors[0])("\nAlso, ".join(list(others)[:4]))


def recent_launches(device: Device) -> list[dict[str, object]]:
    """The last few runs of launches there, the newest first."""
    return [
        {"kernel": launches.kernel, "range": list(launches.range), "count": launches.count}
        for stream in streams()
        if stream.device is device
        for launches in reversed(list(stream.recent))
    ]
