"""A reducer in a sharded launch: each segment has a result of its own, and those are combined."""

from __future__ import annotations

from typing import Any

import numpy as np

from sycl_widgets._native.memory import Span
from sycl_widgets.arrays import Array, empty
from sycl_widgets.errors import KernelError
from sycl_widgets.hardware import Device
from sycl_widgets.kernels.operands import ForeignOperand, Operand


class Total:
    def __init__(self, operand: Operand[Any]) -> None:
        if isinstance(operand, ForeignOperand):
            raise KernelError(
                f"{operand.binder.label} is a reducer in a sharded launch, so it takes a sw.Array "
                "or a NumPy array, not another library's."
            )
        self._operand = operand
        self._parts: list[Array] = []

    def part_on(self, device: Device) -> Span:
        self._parts.append(empty((), self._operand.dtype, device=device))
        return self._operand.span_in(self._parts[-1].block, 0)

    def combine(self) -> None:
        from sycl_widgets.algorithms.reducing import combined

        operation = getattr(np, self._operand.binder.parameter.reducer)
        self._operand.buffer[...] = combined(operation, self._parts)
