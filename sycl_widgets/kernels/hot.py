"""Makes pinned builds of hot kernels in the background. No launch waits for one."""

from __future__ import annotations

import atexit
import os
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import partial
from typing import NamedTuple

from sycl_widgets._native.claims import Prover
from sycl_widgets._native.pinning import Pinned, Pinning, set_eager
from sycl_widgets._native.queue import Entry
from sycl_widgets._native.stream import Stream, streams
from sycl_widgets.compiler.build import pinned_machine_code
from sycl_widgets.compiler.packing import Pins
from sycl_widgets.compiler.signature import Guarded, Image
from sycl_widgets.errors import SyclError

_builders: set[threading.Thread] = set()
# A thread that is inside a driver when the process ends would crash it.
_loading = threading.RLock()
_owner = os.getpid()
atexit.register(lambda: os.getpid() == _owner and _loading.acquire(timeout=5))


class PinnedBuilder(NamedTuple):
    """For one plan. `image` has just its kernel, and `general` is the build that it has."""

    image: Image
    stream: Stream
    checked: bool
    general: Entry
    most_private_bytes: float

    def start(self, pinning: Pinning, pinned: Pinned) -> None:
        builder = threading.Thread(
            target=self._build, args=(pinning, pinned), name="sycl_widgets pinning", daemon=True
        )
        _builders.add(builder)
        try:
            builder.start()
        except RuntimeError:  # the process is ending, or has all the threads that it may
            _builders.discard(builder)

    def _build(self, pinning: Pinning, pinned: Pinned) -> None:
        pins = Pins(pinned.words, pinned.global_size, pinned.local_size, pinned.doubts)
        try:
            built = pinned_machine_code(self.image, self.stream.device, self.checked, pins)
            self.stream.keep_attempting(partial(self._load, built, pinning, pinned))
        except (SyclError, OSError):  # the general build goes on serving
            pinning.offer(pinned, None, None, None)
        finally:
            _builders.discard(threading.current_thread())

    def _load(self, built: Guarded, pinning: Pinning, pinned: Pinned) -> bool:
        entry = None
        with _loading, suppress(SyclError):
            names = [self.image.kernels[0].entry]
            if not (loaded := self.stream.queue.load(built.code, names, may_wait=False)):
                return False
            entry = next(filter(self._can_stand_in, loaded), None)
        (legend,), (claims,) = built.legends, built.claims
        pinning.offer(pinned, entry, legend, Prover(claims) if claims else None)
        return True

    def _can_stand_in(self, entry: Entry) -> bool:
        """A launch is fitted to the general build's limits."""
        return (
            entry.max_group_size >= self.general.max_group_size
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


def finish_builds() -> bool:
    """Wait for those that are under way. False if there were none."""
    builders = list(_builders)
    for builder in builders:
        builder.join()
    for stream in streams():
        stream.attempt_again()
    return bool(builders)
