"""The files that a compile asked for, and whether they are still as it found them."""

from __future__ import annotations

import os
from dataclasses import dataclass, field
from pathlib import Path

from sycl_widgets._native import queue
from sycl_widgets.errors import CompileError

DEVICE_HEADERS = Path(queue.__file__).parent / "device"  # ours, installed beside the native modules
LARGEST_TOTAL = 64 << 20

# The user's own files by absolute path, with None for one that was looked for in vain.
Headers = dict[str, str | None]
Stamp = tuple[int, int] | None


@dataclass(frozen=True)
class Inputs:
    headers: Headers = field(default_factory=dict)
    system: dict[str, Stamp] = field(default_factory=dict)  # these stay with their machine
    settled: bool = True  # false if a file changed while the compiler ran

    def __or__(self, other: Inputs) -> Inputs:
        return Inputs(
            self.headers | other.headers, self.system | other.system, self.settled and other.settled
        )

    def hold(self, kept: Headers) -> bool:
        """Whether a compile would find the same now, with `kept` in place of what is on disk."""
        return (
            self.settled
            and all(
                text == (kept[path] if path in kept else contents(path))
                for path, text in self.headers.items()
            )
            # A machine that has no system headers may still use what another one compiled.
            and all(stamp(path) in (None, then) for path, then in self.system.items())
        )


def contents(path: str) -> str | None:
    """Every byte of a file, also of one that is no text. A folder counts as an empty file."""
    try:
        if not os.path.isfile(path):  # noqa: PTH113
            return "" if os.path.exists(path) else None  # noqa: PTH110
        with Path(path).open("rb") as file:
            return file.read(LARGEST_TOTAL + 1).decode(errors="surrogateescape")
    except OSError:
        return None


def stamp(path: str) -> Stamp:
    try:
        status = os.stat(path)  # noqa: PTH116
    except OSError:
        return None
    return status.st_size, status.st_mtime_ns


def refuse_if_large(headers: Headers) -> None:
    sizes = {path: len(text or "") for path, text in headers.items()}
    if sum(sizes.values()) > LARGEST_TOTAL:
        largest = max(sizes, key=sizes.__getitem__)
        raise CompileError(f"the headers, with {largest}, are over {LARGEST_TOTAL >> 20} MiB.")
