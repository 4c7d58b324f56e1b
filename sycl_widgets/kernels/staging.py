"""Copies the arrays that a kernel cannot use in place, and brings back what it writes."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from functools import partial
from typing import Any

import numpy as np

from sycl_widgets._native.memory import Block, Span
from sycl_widgets.arrays.layout import raw_bytes
from sycl_widgets.arrays.residence import bring_to, moving
from sycl_widgets.hardware import Device
from sycl_widgets.kernels.aliasing import Group, aliased, lost_write, offsets_in_a_copy
from sycl_widgets.kernels.operands import ALIGNMENT, DeviceOperand, Operand, plain_copy


class Staging:
    """`spans` has the copies, by position. Call `write_back` once the kernel is done."""

    def __init__(self, device: Device) -> None:
        self.spans: dict[int, Span] = {}
        self._device = device
        self._steps: list[Callable[[], object]] = []

    def copy(self, operands: Mapping[int, Operand[Any]], needed: list[int]) -> None:
        """Copy the operands at those positions, and all that must share a copy with them."""
        for group in aliased(operands):
            if copied := [operand for position, operand in group.items() if position in needed]:
                self._copy_group(group, copied[0])

    def write_back(self) -> None:
        for step in self._steps:
            step()

    def _copy_group(self, group: Group, copied: Operand[Any]) -> None:
        offsets = offsets_in_a_copy(group)
        for operand in group.values():
            if type(operand) is not type(copied):
                raise lost_write(copied, operand, "cannot be used in place")
        if type(copied) is DeviceOperand:
            self._copy_on_device(group, copied)
            return
        written = [operand.buffer for operand in group.values() if operand.binder.writes]
        if all(operand.is_plain for operand in group.values()):
            self._upload(group, offsets, {n: operand.buffer for n, operand in group.items()})
            return
        plain = plain_copy(copied.buffer)
        if self._device.queue.shares_host_memory:
            address = plain.ctypes.data
            for position, operand in group.items():
                self.spans[position] = Span(plain, address, plain.nbytes, operand.extents)
        else:
            self._upload(group, offsets, dict.fromkeys(group, plain))
        if written:
            self._steps.append(partial(np.copyto, written[0], plain))

    def _copy_on_device(self, group: Group, copied: DeviceOperand) -> None:
        """A slice with gaps, or a misaligned one. The others in its group are the same view."""
        with moving:
            bring_to(copied.buffer, self._device)
            plain = copied.buffer.copy()
        for position, operand in group.items():
            self.spans[position] = operand.span_in(plain.block, 0)
        if any(operand.binder.writes for operand in group.values()):
            self._steps.append(partial(copied.buffer.__setitem__, ..., plain))

    def _upload(self, group: Group, offsets: dict[int, int], arrays: dict[int, Any]) -> None:
        lead = 0  # keeps each of several as aligned as it is on the host
        if any(offsets.values()):
            lead = min(operand.address for operand in group.values()) % ALIGNMENT
        block = Block(self._device, lead + max(offsets[n] + arrays[n].nbytes for n in group))
        for position, operand in group.items():
            contents, offset = raw_bytes(arrays[position]), lead + offsets[position]
            block.write(contents, offset)
            self.spans[position] = operand.span_in(block, offset)
            if operand.binder.writes:
                self._steps.append(partial(block.read, contents, offset))
