"""A launch on one device: brings each described operand there, and queues the kernel."""

from __future__ import annotations

from sycl_widgets._native.plan import Plan
from sycl_widgets.arrays.residence import moving
from sycl_widgets.errors import KernelError
from sycl_widgets.kernels.description import Description, for_plan
from sycl_widgets.kernels.staging import Staging


def launch(plan: Plan, sizes: object, description: Description) -> None:
    stream, operands = plan.stream, description.operands
    device = stream.device
    to_copy = [position for position, each in operands.items() if each.needs_copy_for(device)]
    stream.require_ready()
    for operand in operands.values():
        operand.wait()
    staging = Staging(device)
    if to_copy:
        staging.copy(operands, to_copy)
    # Copies go back even after a fault, as writes in place would have stayed.
    try:
        with moving:
            spans = {n: staging.spans.get(n) or o.in_place(device) for n, o in operands.items()}
            # Whoever else can see an operand must find the results there, or hear of the fault.
            is_watched = any(operand.is_shared for operand in operands.values())
            plan.launch(sizes, for_plan(description.settled, spans))
        if is_watched:
            stream.finish_own()
    except KernelError:
        if not stream.interrupted:
            staging.write_back()
        raise
    staging.write_back()
