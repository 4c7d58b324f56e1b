"""A launch on one device: brings each described operand there, and queues the kernel."""

from __future__ import annotations

from sycl_widgets._native.library import Lent
from sycl_widgets._native.loans import Loans, take_loans
from sycl_widgets._native.memory import Span
from sycl_widgets._native.plan import Plan
from sycl_widgets.arrays.residence import moving
from sycl_widgets.errors import KernelError
from sycl_widgets.kernels.description import Description, for_plan
from sycl_widgets.kernels.operands import ForeignOperand
from sycl_widgets.kernels.staging import Staging


def launch(plan: Plan, sizes: object, description: Description, *, is_guarded: bool) -> None:
    stream, device = plan.stream, plan.stream.device
    operands = description.operands
    to_copy = [position for position, each in operands.items() if each.needs_copy_for(device)]
    stream.require_ready()
    loans, lent = _borrow(plan, description)
    others = {position: each for position, each in operands.items() if position not in lent}
    for operand in others.values():
        operand.wait()
    staging = Staging(device)
    if to_copy:
        staging.copy(operands, to_copy)
    # Copies go back even after a fault, as writes in place would have stayed.
    try:
        with moving:
            spans = {n: staging.spans.get(n) or o.in_place(device) for n, o in others.items()}
            # Whoever else can see an operand must find the results there, or hear of the fault.
            is_watched = any(operand.is_shared for operand in others.values())
            plan.launch(sizes, for_plan(description.settled, spans | lent))
        if loans:
            # A library's wait cannot be interrupted, so what cannot be stopped is left to ours.
            is_watched |= not is_guarded
            loans.end(not is_watched)
        if is_watched:
            stream.finish_own()
    except KernelError:
        if not stream.interrupted:
            staging.write_back()
        raise
    staging.write_back()


def _borrow(plan: Plan, description: Description) -> tuple[Loans | None, dict[int, Span]]:
    """The operands whose libraries keep their work in order with this launch, by position."""
    foreign = {n: each for n, each in description.operands.items() if type(each) is ForeignOperand}
    loans = take_loans(plan.stream, tuple([each.buffer.owner for each in foreign.values()]))
    if not loans:
        return None, {}
    return loans, {
        position: Span(None, each.address, each.nbytes, each.extents)
        for (position, each), argument in zip(foreign.items(), loans.arguments, strict=True)
        if type(argument) is Lent
    }
