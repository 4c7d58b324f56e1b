"""Copies of a launch's operands on one device, which overlap as the operands do."""

from __future__ import annotations

from collections.abc import Mapping
from functools import cached_property
from typing import Any

from sycl_widgets._native.memory import Block, Span
from sycl_widgets.arrays.layout import raw_bytes
from sycl_widgets.hardware import Device
from sycl_widgets.kernels.aliasing import Group, aliased, offsets_in_a_copy
from sycl_widgets.kernels.operands import ALIGNMENT, Operand, plain_copy


class Copies:
    """`spans` has them by position."""

    def __init__(self, operands: Mapping[int, Operand[Any]], device: Device) -> None:
        self.spans: dict[int, Span] = {}
        self._device = device
        self._written: list[Block] = []
        for operand in operands.values():
            operand.wait()
        for group in aliased(operands):
            self._copy(group)

    def restore(self) -> None:
        """Queue the return of what they held at the first call of this."""
        for block, spare in self._spares:
            block.copy_from(spare, 0, 0, block.size)

    @cached_property
    def _spares(self) -> list[tuple[Block, Block]]:
        pairs = [(block, Block(self._device, block.size)) for block in self._written]
        for block, spare in pairs:
            spare.copy_from(block, 0, 0, block.size)
        return pairs

    def _copy(self, group: Group) -> None:
        offsets = offsets_in_a_copy(group)
        # As aligned as in a launch, so that the same casts to a vector are faults.
        first = min(group.values(), key=lambda operand: operand.address)
        lead = first.address % ALIGNMENT if first.is_plain else 0
        block = Block(self._device, lead + max(offsets[n] + o.nbytes for n, o in group.items()))
        for position, operand in group.items():
            host, offset = operand.to_host(), lead + offsets[position]
            block.write(raw_bytes(host if operand.is_plain else plain_copy(host)), offset)
            self.spans[position] = operand.span_in(block, offset)
        if any(operand.binder.writes for operand in group.values()):
            self._written.append(block)
