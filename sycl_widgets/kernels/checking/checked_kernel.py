"""`kernel.check[range](arguments)`: its launch, and what it tells the user."""

from __future__ import annotations

import functools
import sys
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from sycl_widgets._native.geometry import require_range
from sycl_widgets._native.stream import Stream
from sycl_widgets.compiler.limits import limit
from sycl_widgets.compiler.source import Source
from sycl_widgets.errors import DeviceNotFoundError, KernelError
from sycl_widgets.hardware import Device
from sycl_widgets.kernels.checking.copies import copies_of
from sycl_widgets.kernels.definition import Definition
from sycl_widgets.kernels.description import Description, for_plan
from sycl_widgets.kernels.program import Program

_UNHARMED = "The check ran on copies, so your arrays are unchanged."


class CheckedKernel:
    """Launch it like the kernel. It runs on the CPU, on copies, and raises what goes wrong."""

    def __init__(self, kernel: Definition, sizes: object = None) -> None:
        self._kernel, self._sizes = kernel, sizes

    def __getitem__(self, sizes: Any) -> CheckedKernel:
        require_range(sizes)
        return CheckedKernel(self._kernel, sizes)

    def __call__(self, /, *arguments: Any, **named: Any) -> None:
        in_order = self._kernel.in_order(arguments, named)
        _check(self._kernel, self._sizes, in_order)

    __iter__ = None

    def __repr__(self) -> str:
        sizes = "[range]" if self._sizes is None else f"[{self._sizes}]"
        name = self._kernel.signature.name
        return f"<{name}.check{sizes}: call it with its arguments to run it>"


def _check(kernel: Definition, sizes: object, arguments: Sequence[Any]) -> None:
    name, seconds = kernel.signature.name, limit("SYCL_WIDGETS_CHECK_SECONDS")
    try:
        cpu = Device("cpu")
    except DeviceNotFoundError as error:
        raise DeviceNotFoundError(f"a check runs on the CPU device, but {error}") from None
    guarded = replace(kernel, program=_guarded_program(kernel.program.source))
    plan = guarded.plan(cpu, sizes, arguments)
    plan.check_range(sizes)
    description = Description(plan.binders, arguments)
    copies = copies_of(description.operands)
    plan.stream.finish_own()  # neither the time nor the faults of earlier launches are the check's
    plan.launch(sizes, for_plan(description.settled, copies))
    try:
        _finish_within(seconds, plan.stream, name)
    except KernelError as error:
        raise type(error)(f"{error}\n{_UNHARMED}") from None
    except KeyboardInterrupt:
        print(_UNHARMED, file=sys.stderr)
        raise
    arrays = ", ".join(plan.binders[position].name for position in sorted(copies))
    inside = f", and every access stayed inside {arrays}" if arrays else ""
    print(f"{name}: no faults on {cpu.id}{inside}.")


@functools.lru_cache(maxsize=4)
def _guarded_program(source: Source) -> Program:
    """Never the kernel's own, whose global variables a check must leave alone too."""
    return Program(replace(source, checked=True))


def _finish_within(seconds: float, stream: Stream, name: str) -> None:
    is_in_time = stream.drain(seconds)
    if not is_in_time:
        stream.stop_own()
    stream.finish_own()
    if not is_in_time:
        raise KernelError(
            f"{name} was stopped at the limit of {seconds:g} s for a check. Look for a loop that "
            "never ends, check a smaller problem, or raise SYCL_WIDGETS_CHECK_SECONDS."
        )
