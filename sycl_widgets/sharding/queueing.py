"""Queues a sharded launch on all its devices, behind the halos that it reads."""

from __future__ import annotations

import operator
from collections.abc import Callable, Sequence
from contextlib import ExitStack

from sycl_widgets._native.stream import Stream
from sycl_widgets.errors import KernelError, SyclError
from sycl_widgets.sharding.shards import Shards

Use = tuple[Shards, bool]  # an argument, and whether the kernel may write to it


def queue(
    name: str,
    streams: Sequence[Stream],
    uses: Sequence[Use],
    launches: Sequence[Callable[[], None]],
) -> None:
    read = [array._halos for array, writes in uses if not writes]
    with ExitStack() as held:
        for array in sorted([array for array, _ in uses], key=id):
            held.enter_context(array._lock)
        for stream in streams:
            stream.require_ready()
        for halos in read:
            halos.refresh()
            held.callback(halos.note_reads)
        for array, writes in uses:
            array._halos.stale |= writes
        _queue_all(name, launches)
    if len(streams) > 1:
        for stream in streams:
            stream.queue.start_waiting()


def _queue_all(name: str, launches: Sequence[Callable[[], None]]) -> None:
    """Queue all or none, so that an interrupt leaves no array with only some rows updated."""
    queued: list[None] = []
    try:
        # With no Python code between a launch and its entry in the list, the count is exact.
        queued.extend(map(operator.call, launches))
    except BaseException:
        try:
            if queued:
                queued.extend(map(operator.call, launches[len(queued) :]))
        except SyclError as error:
            raise KernelError(
                f"{name} ran on only {len(queued)} of its {len(launches)} segments, so scatter "
                f"the arrays that it writes again. {error}"
            ) from None
        raise
