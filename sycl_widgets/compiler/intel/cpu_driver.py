"""Keeps Intel's CPU driver from miscompiling kernels. Runs in the worker."""

from __future__ import annotations

import os
from collections.abc import Iterator
from contextlib import contextmanager

from sycl_widgets.backends.inheritance import write_variables
from sycl_widgets.hardware import Device
from sycl_widgets.spirv.binary import Instruction, parse
from sycl_widgets.spirv.codes import Mode, Op

_VARIABLE = "CL_CONFIG_LLVM_OPTIONS"
# This pass folds a kernel's first tests of its index into the bounds of the driver's own loop.
# For tests such as `i < n && i == k` it runs the wrong work-items, negative ones too, or crashes.
_OPTION = "-opt-disable=sycl-kernel-wg-loop-bound -opt-bisect-verbose=false"
_FOUR_INTS = 4 << 16 | 2


@contextmanager
def without_faulty_passes(device: Device) -> Iterator[None]:
    """The driver reads the variable at its first build. An older one would end at this option."""
    before = os.environ.get(_VARIABLE)
    if device.handle.target.cpu and str(device.info.get("driver_version")) >= "2026.22":
        os.environ[_VARIABLE] = f"{before or ''} {_OPTION}".strip()
    try:
        yield
    finally:
        write_variables({_VARIABLE: before})


def without_vectoriser(code: bytes) -> bytes:
    """The driver does not vectorise a kernel that claims to compute in vectors already."""
    binary = parse(code)
    instructions, entries = list(binary), binary.declared(Op.ENTRY_POINT)
    place = instructions.index(entries[-1]) + 1
    instructions[place:place] = (
        Instruction(Op.EXECUTION_MODE, (entry.operands[1], Mode.VECTOR_HINT, _FOUR_INTS))
        for entry in entries
    )
    return bytes(binary.rewritten(instructions))
