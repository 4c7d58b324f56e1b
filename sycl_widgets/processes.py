"""A child process together with all that it has started."""

from __future__ import annotations

import mmap
import os
import signal
from contextlib import suppress
from pathlib import Path


def family(pid: int) -> list[int]:
    """That process, and then its descendants."""
    found = [pid]
    for parent in found:
        with suppress(OSError):
            for thread in Path(f"/proc/{parent}/task").iterdir():
                with suppress(OSError):
                    found += map(int, (thread / "children").read_text().split())
    return found


def resident_bytes(pid: int) -> int:
    try:
        return int(Path(f"/proc/{pid}/statm").read_text().split()[1]) * mmap.PAGESIZE
    except OSError:
        return 0


def kill_session(leader: int) -> None:
    """Its group, and descendants that have left that. Until it is waited for, its id is its own."""
    for pid in (-leader, *family(leader)):
        with suppress(ProcessLookupError, PermissionError):
            os.kill(pid, signal.SIGKILL)
