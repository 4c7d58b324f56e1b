"""Turns the driver's statuses into errors that say what to do."""

from __future__ import annotations

from typing import Any

from cuda.bindings import driver

from sycl_widgets.errors import KernelError, SyclError

UPDATE_DRIVER = "Update NVIDIA's driver."

# After one of these the driver fails every call, until the process ends.
_FAULTS = {
    "ILLEGAL_ADDRESS": "reached outside the GPU's memory",
    "MISALIGNED_ADDRESS": "used a misaligned address",
    "INVALID_ADDRESS_SPACE": "used an address in the wrong kind of memory",
    "HARDWARE_STACK_ERROR": "overran its stack",
    "ILLEGAL_INSTRUCTION": "ran an illegal instruction",
    "INVALID_PC": "jumped to an invalid address",
    "LAUNCH_FAILED": "crashed",
    "LAUNCH_TIMEOUT": "ran past the time limit of a GPU that drives a display",
    "ASSERT": "failed an assertion in another library",
    "ECC_UNCORRECTABLE": "met a hardware fault in the GPU's memory",
}

_CURES = {
    "NO_DEVICE": "Check that `nvidia-smi` lists a GPU; under a scheduler, ask for one.",
    "INVALID_DEVICE": "Check that CUDA_VISIBLE_DEVICES names each GPU only once.",
    "NOT_INITIALIZED": "In a forked process, use multiprocessing.get_context('spawn') instead.",
    "OUT_OF_MEMORY": "Free some of the GPU's memory; `nvidia-smi` shows who holds it.",
    "DEVICE_UNAVAILABLE": "Another process has the GPU to itself; `nvidia-smi` shows which.",
    "SYSTEM_DRIVER_MISMATCH": "Reboot to finish the update of NVIDIA's driver.",
    "STUB_LIBRARY": "Take the toolkit's stubs/ folder out of LD_LIBRARY_PATH.",
    "CALL_REQUIRES_NEWER_DRIVER": UPDATE_DRIVER,
}
_OTHERWISE = "Check that `nvidia-smi` works, and restart the kernel."


def failure(status: int, doing: str) -> SyclError:
    """`doing` follows "CUDA could not"."""
    name = next((known.name for known in driver.CUresult if known == status), f"error {status}")
    kind = name.removeprefix("CUDA_ERROR_")
    if kind in _FAULTS:
        return KernelError(
            f"a kernel on an NVIDIA GPU {_FAULTS[kind]} ({name}). That has poisoned the CUDA "
            "context: the arrays on the GPU are lost, and it stays closed to this process, CuPy "
            "and PyTorch included, until you restart the kernel. The CPU still works: "
            "%sycl_select cpu. If a kernel was compiled with --unchecked or checked=False, leave "
            "that out, and its fault is an error that names the line."
        )
    return SyclError(f"CUDA could not {doing} ({name}). {_CURES.get(kind, _OTHERWISE)}")


def checked(answer: tuple[Any, ...], doing: str = "describe a GPU") -> Any:
    """What a function of `cuda.bindings.driver` gave besides its status."""
    status, *values = answer
    if status:
        raise failure(int(status), doing)
    return values[0] if len(values) == 1 else values
