"""Copies of a launch's operands in the host's memory, which overlap as the operands do."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

import numpy as np

from sycl_widgets._native.memory import Span
from sycl_widgets.arrays.layout import raw_bytes
from sycl_widgets.kernels.aliasing import Group, aliased, offsets_in_a_copy
from sycl_widgets.kernels.operands import ALIGNMENT, Operand, plain_copy


def copies_of(operands: Mapping[int, Operand[Any]]) -> dict[int, Span]:
    for operand in operands.values():
        operand.wait()
    return {n: span for group in aliased(operands) for n, span in _copy(group).items()}


def _copy(group: Group) -> dict[int, Span]:
    offsets = offsets_in_a_copy(group)
    size = max(offsets[position] + operand.nbytes for position, operand in group.items())
    memory = np.zeros(size + ALIGNMENT, np.uint8)
    # As aligned as in a launch, so that the same casts to a vector are faults.
    first = min(group.values(), key=lambda operand: operand.address)
    start = ((first.address if first.is_plain else 0) - memory.ctypes.data) % ALIGNMENT
    spans = {}
    for position, operand in group.items():
        host, own = operand.to_host(), memory[start + offsets[position] :]
        own[: operand.nbytes] = raw_bytes(host if operand.is_plain else plain_copy(host))
        spans[position] = Span(memory, own.ctypes.data, operand.nbytes, operand.extents)
    return spans
