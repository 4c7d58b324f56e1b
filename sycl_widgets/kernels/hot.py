"""Makes pinned builds of hot kernels in the background. No launch waits for one."""

from __future__ import annotations

import atexit
import math
import os
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import partial
from typing import NamedTuple

from sycl_widgets._native.claims import Prover
from sycl_widgets._native.pinning import Pinned, Pinning, launches_in_tuning, set_eager
from sycl_widgets._native.queue import Entry
from sycl_widgets._native.stream import Stream, streams
from sycl_widgets.compiler.build import pinned_machine_code
from sycl_widgets.compiler.packing import Pins
from sycl_widgets.compiler.signature import Guarded, Image, Leeway
from sycl_widgets.errors import SyclError
from sycl_widgets.kernels.tuning import Trials, tune

# Is given the leeway of a build that has been loaded, or None if there is none to be had.
_Then = Callable[[Leeway | None], object]
_SETTLING_SECONDS = 1.5

_builders: set[threading.Thread] = set()
# A thread that is inside a driver when the process ends would crash it.
_loading = threading.RLock()
_owner = os.getpid()
atexit.register(lambda: os.getpid() == _owner and _loading.acquire(timeout=5))


class PinnedBuilder(NamedTuple):
    """For one plan. `image` has just its kernel."""

    image: Image
    stream: Stream
    checked: bool
    general: Entry  # its first build
    most_private_bytes: float

    def start(self, pinning: Pinning, pinned: Pinned) -> None:
        def offer(leeway: Leeway | None) -> None:
            # A kernel with reducers takes two launches, which cannot be timed as one.
            if leeway is not None and pinned.pins_range and not self.image.kernels[0].reduces:
                general, widen = pinned.through(*pinning.general), partial(self._widen, pinned)
                pinned.start_trials(tune(pinned, general, leeway, widen))
            pinning.offer(None if leeway is None else pinned)

        self._start(pinned, offer)

    def _widen(self, pinned: Pinned, widths: Sequence[int]) -> Trials[list[Pinned]]:
        """A GPU's bands come with work-groups to suit them, and so not where the user names one."""
        if not (pinned.queue.is_cpu or pinned.may_regroup):
            return []
        built: dict[Pinned, Leeway | None] = {}
        for way in map(pinned.widened, widths):
            self._start(way, partial(built.__setitem__, way))
        while len(built) < len(widths):
            yield None
        return [way for way, leeway in built.items() if leeway is not None]

    def _start(self, pinned: Pinned, then: _Then) -> None:
        builder = threading.Thread(
            target=self._build, args=(pinned, then), name="sycl_widgets pinning", daemon=True
        )
        _builders.add(builder)
        try:
            builder.start()
        except RuntimeError:  # the process is ending, or has all the threads that it may
            _builders.discard(builder)

    def _build(self, pinned: Pinned, then: _Then) -> None:
        pins = Pins(*(getattr(pinned, field) for field in Pins._fields))
        try:
            built = pinned_machine_code(self.image, self.stream.device, self.checked, pins)
            self.stream.keep_attempting(partial(self._load, built, pinned, then))
        except (SyclError, OSError):  # the build in use goes on serving
            then(None)
        finally:
            _builders.discard(threading.current_thread())

    def _load(self, built: Guarded, pinned: Pinned, then: _Then) -> bool:
        entry = None
        with _loading, suppress(SyclError):
            names = [self.image.kernels[0].entry]
            if not (loaded := self.stream.queue.load(built.code, names, may_wait=False)):
                return False
            entry = next(filter(partial(self._can_stand_in, pinned), loaded), None)
        (legend,), (claims,), (leeway,) = built.legends, built.claims, built.leeways
        if entry:
            pinned.take(entry, legend, Prover(claims) if claims else None)
        then(leeway if entry else None)
        return True

    def _can_stand_in(self, pinned: Pinned, entry: Entry) -> bool:
        """A launch is fitted to the general build's limits, unless its range is pinned."""
        group = math.prod(pinned.launched[1]) if pinned.pins_range else self.general.max_group_size
        return (
            entry.max_group_size >= group
            and entry.fixed_local_bytes <= self.general.fixed_local_bytes
            and entry.private_bytes <= self.most_private_bytes
        )


@contextmanager
def warming_up() -> Iterator[None]:
    """The kernels that are launched inside have pinned builds afterwards."""
    set_eager(True)
    try:
        yield
    finally:
        set_eager(False)
    finish_builds()


def settle(run: Callable[[], object]) -> None:
    """Repeat what launches some kernels and waits, until those are hot and tuned, or for a time."""
    __tracebackhide__ = True
    with warming_up():
        run()
    deadline, launches = time.monotonic() + _SETTLING_SECONDS, -1
    while launches != (launches := launches_in_tuning()) and time.monotonic() < deadline:
        with warming_up():
            run()


def finish_builds() -> bool:
    """Wait for those that are under way. False if there were none."""
    builders = list(_builders)
    for builder in builders:
        builder.join()
    for stream in streams():
        stream.attempt_again()
    return bool(builders)
