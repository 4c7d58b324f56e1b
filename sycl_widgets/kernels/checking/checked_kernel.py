"""`kernel.check[range](arguments)`: its launch, and what it tells the user."""

from __future__ import annotations

import sys
from collections.abc import Sequence
from typing import Any

from sycl_widgets.errors import DeviceNotFoundError, KernelError, RaceError
from sycl_widgets.hardware import Device
from sycl_widgets.kernels.checking import messages
from sycl_widgets.kernels.checking.findings import Finding, Kind
from sycl_widgets.kernels.checking.picture import picture
from sycl_widgets.kernels.checking.trial import Trial
from sycl_widgets.kernels.definition import Definition

_UNHARMED = "The check ran on copies, so your arrays are unchanged."
_GAVE_UP = (
    "Note: there were too many ordered atomics to follow, so a race after one of them may have "
    "been missed. Check a smaller problem too."
)


def check(kernel: Definition, sizes: object, arguments: Sequence[Any]) -> None:
    try:
        cpu = Device("cpu")
    except DeviceNotFoundError as error:
        raise DeviceNotFoundError(f"a check runs on the CPU device, but {error}") from None
    trial = Trial(kernel, sizes, arguments, cpu)
    # Neither the time nor the faults of earlier launches are the check's.
    trial.plan.stream.finish_own()
    try:
        findings = trial.find()
        mistake = _error_in(findings, trial)
    except KernelError as error:
        raise type(error)(f"{error}\n{_UNHARMED}") from None
    except KeyboardInterrupt:
        print(_UNHARMED, file=sys.stderr)
        raise
    if mistake:
        raise mistake
    binders = (operand.binder for operand in trial.description.operands.values())
    arrays = ", ".join(binder.name for binder in binders if binder.parameter.kind != "value")
    inside = f", and every access stayed inside {arrays}" if arrays else ""
    print(f"{kernel.signature.name}: no faults on {cpu.id}{inside}.")
    print("It has no races, and reads no memory that is unwritten.")
    for finding in {finding.lines: finding for finding in reversed(findings)}.values():
        print(messages.same_value(finding, trial.grid))
    if trial.has_given_up:
        print(_GAVE_UP)


def _error_in(findings: list[Finding], trial: Trial) -> KernelError | None:
    if not findings or findings[0].kind == Kind.SAME_VALUE:
        return None
    finding, grid, signature = findings[0], trial.grid, trial.plan.signature
    if finding.kind == Kind.UNWRITTEN:
        return KernelError(f"{messages.unwritten(finding, grid, signature)}\n{_UNHARMED}")
    touchers = trial.touchers(finding)
    return RaceError(
        f"{messages.race(findings, touchers, grid, signature)}\n{_UNHARMED}",
        *picture(finding, touchers, grid, has_groups=not signature.padded),
    )
