"""Waiting for queued work, on all devices at once."""

from __future__ import annotations

from collections.abc import Callable, Sequence

from sycl_widgets._native.stream import Stream, streams, wait_if_alone
from sycl_widgets.errors import SyclError
from sycl_widgets.hardware import Device


def wait() -> None:
    """Wait for all queued kernels, show what they printed, and raise what went wrong in them."""
    if not wait_if_alone():
        wait_for(streams())


def wait_for(
    waited: Sequence[Stream], finish: Callable[[Stream], Sequence[SyclError]] = Stream.finish
) -> None:
    """Raise as one the errors that `finish` returns or raises for each of the streams."""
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
