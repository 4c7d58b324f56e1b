"""Keeps dpnp's work in order with our launches, as it keeps its own operations in order."""

from __future__ import annotations

import sys
from typing import Any

from sycl_widgets._native.library import Lent, Library, lent, library_of, register
from sycl_widgets.backends import dpctl_queues

_KEEP_ALIVE = "_submit_keep_args_alive"
# Telling dpnp of a kernel takes this long, so one that ends sooner is waited for instead.
_SHORT_SECONDS = 20e-6
# dpctl looks through all of a queue's unfinished work for each piece that is added.
_MOST_UNFINISHED = 64


class Dpnp(Library):
    def __init__(self, dpnp: Any) -> None:
        from dpctl import SyclEvent
        from dpctl.utils import SequentialOrderManager

        self._event, self._orders = SyclEvent, SequentialOrderManager
        self._tensor_of = dpnp.get_usm_ndarray

    def lend(self, array: Any, device: Any, queue: Any) -> Lent | None:
        tensor = self._tensor_of(array)
        flags, address = tensor.flags, getattr(tensor, "_pointer", None)
        # NumPy can see host and shared memory, and waits for no event.
        if not (address and flags.c_contiguous and tensor.usm_type == "device"):
            return None
        if not dpctl_queues.is_sycl_device(device):
            return None
        ours, theirs = dpctl_queues.to_dpctl(device), tensor.sycl_queue
        if theirs is not ours and (
            theirs.sycl_context != ours.sycl_context or theirs.sycl_device != ours.sycl_device
        ):
            return None
        order = self._orders[theirs]
        # The number counts finished work too, which asking for the list drops.
        unfinished = order.host_task_events if order.num_host_task_events > _MOST_UNFINISHED else ()
        if len(unfinished) > _MOST_UNFINISHED:
            return None
        return lent(address, tensor.nbytes, tensor.shape, tensor.dtype, flags.writable)

    def follow(self, queue: Any, arrays: list[Any]) -> int:
        """On the host. Were our queue to wait for dpnp's tasks, which need the GIL, a wait for it
        on one thread and a launch on another would deadlock.
        """
        for theirs in {array.sycl_queue for array in arrays}:
            for event in self._orders[theirs].submitted_events:
                if not queue.has_lent(event.addressof_ref()):
                    event.wait()
        return 0

    def lead(self, queue: Any, arrays: list[Any]) -> int:
        if queue.poll(_SHORT_SECONDS):
            return 0
        end = [self._event(queue.end_capsule())]
        for theirs in {array.sycl_queue for array in arrays}:
            theirs.submit_barrier(end)  # for what waits for the queue, as asnumpy does
            release = getattr(theirs, _KEEP_ALIVE)(arrays, end)
            self._orders[theirs].add_event_pair(release, end[0])
        queue.start_waiting()  # as dpnp's waits do not
        return 0


def meet(kind: type) -> None:
    """If that is one of dpnp's types of array, its launches need not be waited for from now on."""
    dpnp = sys.modules.get("dpnp")
    is_new = dpnp and kind in (dpnp.ndarray, dpnp.tensor.usm_ndarray) and not library_of(kind)
    if is_new and hasattr(dpctl_queues.import_dpctl().SyclQueue, _KEEP_ALIVE):
        register(kind, Dpnp(dpnp))
