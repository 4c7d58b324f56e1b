"""A launch with sharded arguments: one launch for each segment, all running at the same time."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from typing import Any

from sycl_widgets.kernels.definition import Definition
from sycl_widgets.kernels.description import Description, for_plan
from sycl_widgets.kernels.operands import DeviceOperand, DistributedOperand, Operand
from sycl_widgets.kernels.waiting import finish_own, wait_for
from sycl_widgets.sharding import refusals
from sycl_widgets.sharding.queueing import queue
from sycl_widgets.sharding.repeating import Share, remember, repeat
from sycl_widgets.sharding.rows import share_range
from sycl_widgets.sharding.shards import Shards
from sycl_widgets.sharding.totals import Total


def launch(kernel: Definition, sizes: object, arguments: tuple[Any, ...], first: Shards) -> None:
    """`first` is the first sharded argument, whose segments share out the range."""
    if repeat(kernel, sizes, arguments):
        return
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
    shares = []
    for rank, rows in enumerate(share_range(global_size[0], [s.rows for s in segments])):
        # Even over no rows, a launch gives a reducer its identity.
        if rows or (totals and not launches and segments[rank].device in plans):
            device = segments[rank].device
            spans[device] |= {n: total.part_on(device) for n, total in totals.items()}
            for n, each in sharded.items():
                by_rank = each.buffer._spans(each.extents, writable=each.binder.writes)
                spans[device][n] = by_rank[rank]
            ready = for_plan(description.settled, spans[device])
            whole_range = partial(plans[device].launch, sizes, ready)
            launches.append(partial(whole_range, first_row=rows.start, rows=len(rows)))
            shares.append(Share(rank, plans[device], rows))
    if not launches:
        return
    streams = [plan.stream for plan in plans.values()]
    uses = [(each.buffer, each.binder.writes) for each in sharded.values()]
    queue(kernel.signature.name, streams, uses, launches)
    remember(kernel, sizes, arguments, description, shares)
    if is_watched:
        wait_for(streams, finish_own)
    for total in totals.values():
        total.combine()
