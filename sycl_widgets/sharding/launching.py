"""A launch with sharded arguments: one launch for each segment, all running at the same time."""

from __future__ import annotations

import operator
from collections.abc import Callable, Mapping, Sequence
from contextlib import ExitStack
from functools import partial
from typing import Any

from sycl_widgets._native.plan import Plan
from sycl_widgets.errors import KernelError, SyclError
from sycl_widgets.kernels.definition import Definition
from sycl_widgets.kernels.description import Description, for_plan
from sycl_widgets.kernels.operands import DeviceOperand, DistributedOperand, Operand
from sycl_widgets.kernels.waiting import finish_own, wait_for
from sycl_widgets.sharding import refusals
from sycl_widgets.sharding.rows import share_range
from sycl_widgets.sharding.shards import Shards
from sycl_widgets.sharding.totals import Total


def launch(kernel: Definition, sizes: object, arguments: tuple[Any, ...], first: Shards) -> None:
    """`first` is the first sharded argument, whose segments share out the range."""
    refusals.check_kernel(kernel, arguments)
    segments = first.segments
    # Whatever can refuse the launch comes first, so that no segment runs without the others.
    devices = dict.fromkeys([s.device for s in segments if s.rows] or [segments[0].device])
    plans = {device: kernel.plan(device, sizes, arguments, sharded=True) for device in devices}
    (global_size,) = {plan.check_range(sizes) for plan in plans.values()}
    description = Description(next(iter(plans.values())).binders, arguments)
    sharded: dict[int, Operand[Any]] = {}
    whole: dict[int, Operand[Any]] = {}
    totals: dict[int, Total] = {}
    for position, operand in description.operands.items():
        if operand.binder.parameter.reducer:
            totals[position] = Total(operand)
        else:
            (sharded if type(operand) is DistributedOperand else whole)[position] = operand
    refusals.check_operands(list(sharded.values()), list(whole.values()))
    for operand in whole.values():
        operand.wait()
    spans = {device: {n: each.for_reading(device) for n, each in whole.items()} for device in plans}
    is_watched = any(type(each) is not DeviceOperand for each in whole.values())

    launches: list[Callable[[], None]] = []
    for rank, rows in enumerate(share_range(global_size[0], [s.rows for s in segments])):
        # Even over no rows, a launch gives a reducer its identity.
        if rows or (totals and not launches and segments[rank].device in plans):
            device = segments[rank].device
            spans[device] |= {n: total.part_on(device) for n, total in totals.items()}
            for n, each in sharded.items():
                segment = each.buffer.segments[rank]
                spans[device][n] = segment._span(each.extents, writable=each.binder.writes)
            ready = for_plan(description.settled, spans[device])
            whole_range = partial(plans[device].launch, sizes, ready)
            launches.append(partial(whole_range, first_row=rows.start, rows=len(rows)))
    if not launches:
        return
    with ExitStack() as held:
        for array in sorted((each.buffer for each in sharded.values()), key=id):
            held.enter_context(array._lock)
        _prepare(list(plans.values()), sharded)
        _queue_all(kernel.signature.name, launches)
    streams = [plan.stream for plan in plans.values()]
    if is_watched:
        wait_for(streams, finish_own)
    elif len(streams) > 1:
        for stream in streams:
            stream.queue.start_waiting()
    for total in totals.values():
        total.combine()


def _prepare(plans: Sequence[Plan], sharded: Mapping[int, Operand[Shards]]) -> None:
    """Refresh the halos that the kernel can read, and note which it will leave behind."""
    for plan in plans:
        plan.stream.require_ready()
    for operand in sharded.values():
        if not operand.binder.writes:
            operand.buffer._halos.refresh()
    for operand in sharded.values():
        operand.buffer._halos.stale |= operand.binder.writes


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
