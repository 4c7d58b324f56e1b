"""Which operands overlap, whichever libraries they come from, and how a copy keeps that."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from sycl_widgets.arrays.views import footprint
from sycl_widgets.kernels.operands import HostOperand, Operand

Group = dict[int, Operand[Any]]  # by position


def aliased(operands: Mapping[int, Operand[Any]]) -> list[Group]:
    """Groups within which a write through one operand must show through the others."""
    groups: list[Group] = []
    for position, operand in operands.items():
        joined: Group = {}
        apart = []
        for group in groups:
            if any(_conflict(operand, other) for other in group.values()):
                joined |= group
            else:
                apart.append(group)
        groups = [*apart, {**joined, position: operand}]
    return groups


def offsets_in_a_copy(group: Group) -> dict[int, int]:
    """Where each starts in one plain copy of them all. Raises if no such copy can be made."""
    first, *others = group.values()
    if not others or all(_placing(other) == _placing(first) for other in others):
        return dict.fromkeys(group, 0)
    for operand in group.values():
        if not operand.is_plain:
            other = next(o for o in group.values() if _placing(o) != _placing(operand))
            raise lost_write(operand, other, "is not contiguous, or is misaligned or byte-swapped")
    start = min(operand.address for operand in group.values())
    return {position: operand.address - start for position, operand in group.items()}


def lost_write(copied: Operand[Any], other: Operand[Any], reason: str) -> TypeError:
    first, second = sorted([copied.binder, other.binder], key=lambda binder: binder.position)
    return TypeError(
        f"{first.label} and {second.name} overlap in memory, and {copied.binder.name} must be "
        f"copied for the kernel as it {reason}, so a write could be lost. Pass a .copy() of the "
        "one that is only read."
    )


def _placing(operand: Operand[Any]) -> tuple[object, ...]:
    return operand.address, operand.shape, operand.strides, operand.dtype


def _conflict(one: Operand[Any], other: Operand[Any]) -> bool:
    if not (one.binder.writes or other.binder.writes):
        return False
    if one.whole is not other.whole and not (one.is_shared and other.is_shared):
        return False
    try:
        # NumPy's stubs leave out the limits on work that its documentation offers.
        return np.shares_memory(_footprint(one), _footprint(other), max_work=100_000)  # type: ignore[arg-type]
    except np.exceptions.TooHardError:
        return True


def _footprint(operand: Operand[Any]) -> NDArray[Any]:
    """An array at its addresses, never to be read. Host and devices share one address space."""
    if type(operand) is HostOperand:
        return operand.buffer
    return footprint(operand.address, operand.shape, operand.strides, operand.dtype)
