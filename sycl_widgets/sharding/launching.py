"""A launch with sharded arguments: one launch for each segment, all running at the same time."""

from __future__ import annotations

import operator
from collections.abc import Callable, Mapping, Sequence
from contextlib import ExitStack
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np

from sycl_widgets._native.memory import Span
from sycl_widgets._native.plan import Plan
from sycl_widgets._native.stream import Stream
from sycl_widgets.arrays import Array, asarray
from sycl_widgets.errors import KernelError, SyclError
from sycl_widgets.hardware import Device
from sycl_widgets.interop.bridges import borrow
from sycl_widgets.kernels import marshal
from sycl_widgets.kernels.binding import Binder
from sycl_widgets.kernels.kernel import Kernel
from sycl_widgets.kernels.staging import HostArgument, stage
from sycl_widgets.kernels.waiting import wait_for
from sycl_widgets.sharding import refusals
from sycl_widgets.sharding.rows import share_range

if TYPE_CHECKING:
    from sycl_widgets.sharding.array import ShardedArray


def launch(
    kernel: Kernel, sizes: object, arguments: tuple[Any, ...], sharded: Mapping[int, ShardedArray]
) -> None:
    refusals.check_kernel(kernel)
    refusals.check_arguments(kernel, arguments, sharded)
    segments = sharded[min(sharded)].segments
    # Whatever can refuse the launch comes first, so that no segment runs without the others.
    devices = dict.fromkeys([s.device for s in segments if s.rows] or [segments[0].device])
    plans = {device: kernel._plan(device, sizes, arguments, sharded=True) for device in devices}
    (global_size,) = {plan.check_range(sizes) for plan in plans.values()}
    binders = next(iter(plans.values())).binders
    shapes, whole = _check(binders, arguments, sharded)
    given = {device: _given_to(device, binders, arguments, whole) for device in plans}
    on_host = not all(isinstance(value, Array) for value in whole.values())

    launches = []
    for rank, rows in enumerate(share_range(global_size[0], [s.rows for s in segments])):
        if rows:
            device = segments[rank].device
            ready = given[device]
            for n, array in sharded.items():
                ready[n] = array.segments[rank]._span(shapes[n], writable=binders[n].writes)
            whole_range = partial(plans[device].launch, sizes, tuple(ready), attend=on_host)
            launches.append(partial(whole_range, first_row=rows.start, rows=len(rows)))
    if not launches:
        return
    with ExitStack() as held:
        for array in sorted(sharded.values(), key=id):
            held.enter_context(array._lock)
        _prepare(list(plans.values()), sharded)
        _queue_all(kernel.name, launches)
    streams = [plan.stream for plan in plans.values()]
    if on_host:
        wait_for(streams, _finish_own)
    elif len(streams) > 1:
        for stream in streams:
            stream.queue.start_waiting()


def _check(
    binders: Sequence[Binder], arguments: Sequence[Any], sharded: Mapping[int, ShardedArray]
) -> tuple[dict[int, tuple[int, ...]], dict[int, Any]]:
    """The shape of each sharded argument as the kernel sees it, and the arrays given whole."""
    shapes = {}
    whole: dict[int, Any] = {}
    for position, (binder, value) in enumerate(zip(binders, arguments, strict=True)):
        if binder.parameter.kind == "value":
            binder.pack(value)
        elif position in sharded:
            shapes[position] = binder.shape_of(value.dtype, value.shape)
        elif isinstance(value, Array):
            whole[position] = value
        elif not isinstance(value, np.ndarray) and borrow(value):
            whole[position] = asarray(value, device=sharded[min(sharded)].group[0])
        else:
            whole[position] = marshal.host_array(binder, value)
    return shapes, whole


def _given_to(
    device: Device, binders: Sequence[Binder], arguments: Sequence[Any], whole: Mapping[int, Any]
) -> list[Any]:
    """The arguments, with each unsharded array as memory that this device can read."""
    ready = list(arguments)
    for position, array in whole.items():
        shape = binders[position].shape_of(array.dtype, array.shape)
        if isinstance(array, Array):
            block = array.block
            if block.stream.device is not device or block.exported:
                block = array.to(device).block
            ready[position] = Span(block.address, shape, block)
        else:
            argument = HostArgument(binders[position], array, shape)
            stage([argument], device)
            ready[position] = argument.span
    return ready


def _prepare(plans: Sequence[Plan], sharded: Mapping[int, ShardedArray]) -> None:
    """Refresh the halos that the kernel can read, and note which it will leave behind."""
    for plan in plans:
        plan.stream.require_ready()
    binders = plans[0].binders
    for position, array in sharded.items():
        if not binders[position].writes:
            array._halos.refresh()
    for position, array in sharded.items():
        array._halos.stale |= binders[position].writes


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


def _finish_own(stream: Stream) -> tuple[()]:
    stream.finish_own()
    return ()
