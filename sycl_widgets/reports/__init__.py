"""Reads what kernels leave in a report (src_native/device/sw/report.hpp): faults and text."""

from __future__ import annotations

import struct
import sys
from collections.abc import Sequence
from typing import Protocol

from sycl_widgets.errors import BoundsError, KernelError, SyclError
from sycl_widgets.reports.printf import printed_text

_HEADER = struct.Struct("<IIQqqqQ976s")
_ASSERTION = -1
_MOST_PRINTED = 1 << 20

PRINTED_AT = 4096
SIZE = PRINTED_AT + _MOST_PRINTED


class Parameter(Protocol):
    @property
    def name(self) -> str: ...
    @property
    def const(self) -> bool: ...
    @property
    def rank(self) -> int: ...


class Signature(Protocol):
    """What the wording of a fault needs of the compiler's signature."""

    @property
    def name(self) -> str: ...
    @property
    def parameters(self) -> Sequence[Parameter]: ...


def show_printed(contents: bytes) -> None:
    _, printed, *_ = _HEADER.unpack_from(contents)
    encoding = sys.stdout.encoding or "utf-8"
    output = printed_text(contents[PRINTED_AT:])
    sys.stdout.write(output.encode(encoding, "replace").decode(encoding))
    if printed > _MOST_PRINTED:
        print(
            f"printf: kernels may print {_MOST_PRINTED >> 20} MiB between two waits; the rest was "
            "dropped. Print from fewer work-items, as with: if (i == 0) printf(...)",
            file=sys.stderr,
        )


def fault_in(contents: bytes, signatures: Sequence[Signature]) -> KernelError:
    """The first fault of a report that has one. `contents` may end at `PRINTED_AT`."""
    _, _, launch, argument, axis, index, extent, text = _HEADER.unpack_from(contents)
    kernel = signatures[launch]
    if argument == _ASSERTION:
        file, condition, _ = text.decode(errors="replace").split("\0", 2)
        place = f"line {axis}" if file == "source" else f"line {axis} of {file}"
        return KernelError(f"{kernel.name}: assert({condition}) failed on {place}.")
    return _overrun(kernel, argument, axis, index, extent)


def _overrun(kernel: Signature, argument: int, axis: int, index: int, extent: int) -> BoundsError:
    parameter = kernel.parameters[argument]
    array = f"'{parameter.name}'" if parameter.name else f"argument {argument + 1}"
    if 0 <= index < extent:
        cure = (
            "and beyond its halo. Scatter the array with a wider halo, or pass it unsharded"
            if parameter.const
            else "and a view that is not const reaches no halo. Write only to the work-item's "
            "own row, and read other rows through a sw::view<const T>"
        )
        return BoundsError(
            f"{kernel.name}: row {index} of {array} is outside the segment that asked for it, "
            f"{cure}. A work-item runs on the segment whose rows hold its first index."
        )
    where = f"axis {axis} of {array}" if parameter.rank > 1 else array
    return BoundsError(
        f"{kernel.name}: index {index} is out of bounds for {where}, which has size {extent}. "
        "That access touched no memory; check the range of the launch and the kernel's indices."
    )


def still_running(device_id: str, kernels: Sequence[str]) -> str:
    return (
        f"{device_id} is still running interrupted work ({', '.join(kernels) or 'a copy'}), and a "
        "driver cannot stop a kernel. If it will end, sw.wait() waits for it. If not, your "
        "variables are intact: save them (array.numpy(wait=False) reads a device array as it is "
        "now), then restart Python."
    )


def show(error: SyclError, launcher: str | None = None) -> None:
    """For an error that there is no caller left to raise to."""
    place = f" in {launcher}" if launcher else ""
    print(f"{type(error).__name__}{place}: {error}", file=sys.stderr)
