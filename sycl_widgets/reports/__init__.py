"""Reads what kernels leave in a report, and tells the user: faults, text and stops."""

from __future__ import annotations

import sys
from collections.abc import Iterable, Sequence

from sycl_widgets.errors import KernelError, SyclError
from sycl_widgets.reports import layout
from sycl_widgets.reports.faults import fault_in
from sycl_widgets.reports.legend import Legend

_PARTLY_WRITTEN = "The arrays that it writes may be only partly written"


def show_printed(contents: bytes) -> None:
    from sycl_widgets.reports.printf import printed_text

    encoding = sys.stdout.encoding or "utf-8"
    output = printed_text(contents[layout.PRINTED_AT :])
    sys.stdout.write(output.encode(encoding, "replace").decode(encoding))
    if _count(contents, layout.PRINTING_AT) > layout.MOST_PRINTED:
        print(
            f"printf: kernels may print {layout.MOST_PRINTED >> 20} MiB between two waits; the "
            "rest was dropped. Print from fewer work-items, as with: if (i == 0) printf(...)",
            file=sys.stderr,
        )


def _count(contents: bytes, offset: int) -> int:
    return int.from_bytes(contents[offset : offset + 4], "little")


def error_in(contents: bytes, legends: Sequence[Legend], was_stopped: bool) -> KernelError:
    """The first fault of a report. `was_stopped` is whether its kernels were ended for that."""
    if not _count(contents, layout.FAULTS_AT):
        cause = "a fault" if _count(contents, layout.ALARM_AT) else "an interrupt"
        return KernelError(f"{_names(legends)} was stopped by {cause}. {_PARTLY_WRITTEN}.")
    error = fault_in(contents, legends)
    if not was_stopped:
        return error
    return type(error)(
        f"{error}\nThe launch ran on after that, and so it was stopped, with those queued behind "
        "it."
    )


def _names(legends: Iterable[Legend]) -> str:
    return ", ".join(dict.fromkeys(legend.kernel for legend in legends))


def show_stopped(device_id: str, legends: Sequence[Legend]) -> None:
    print(f"Stopped {_names(legends)} on {device_id}. {_PARTLY_WRITTEN}.", file=sys.stderr)


def still_running(device_id: str, legends: Sequence[Legend]) -> str:
    return (
        f"{device_id} is still running interrupted work ({_names(legends) or 'a copy'}) that "
        "cannot be stopped, as an unchecked kernel cannot. If it will end, sw.wait() waits for "
        "it. If not, your variables are intact: save them (array.numpy(wait=False) reads a device "
        "array as it is now), then restart Python."
    )


def show(error: SyclError, launcher: str | None = None) -> None:
    """For an error that there is no caller left to raise to."""
    place = f" in {launcher}" if launcher else ""
    print(f"{type(error).__name__}{place}: {error}", file=sys.stderr)
