"""Refuses any build of Intel's compilers but the one that this folder describes."""

from __future__ import annotations

import struct
from pathlib import Path

from sycl_widgets.errors import CompileError

VERSION = "2026.2.1"
# The libraries have no ELF build id. The compiler that made them signs each with its own build.
_STAMP = f"({VERSION}.20261118)".encode()

_ELF_HEADER = struct.Struct("<40xQ12x2H")  # where the sections are listed, how many, their names'
_SECTION = struct.Struct("<I20x2Q24x")  # its name, where it lies, its size


def require_tested(library: Path, wheel: str) -> None:
    try:
        tested = _STAMP in _comment(library)
    except (OSError, ValueError, LookupError, struct.error):
        tested = False
    if not tested:
        raise CompileError(
            f"{library} is missing, or is not the build that sycl_widgets is made for. "
            f"Run `pip install --force-reinstall {wheel}=={VERSION}`."
        )


def _comment(library: Path) -> bytes:
    with library.open("rb") as file:

        def read(start: int, size: int) -> bytes:
            file.seek(start)
            return file.read(min(size, 1 << 16))

        table, count, names_at = _ELF_HEADER.unpack(read(0, _ELF_HEADER.size))
        sections = list(_SECTION.iter_unpack(read(table, count * _SECTION.size)))
        names = read(*sections[names_at][1:])
        return b"".join(
            read(*place) for name, *place in sections if names.startswith(b".comment\0", name)
        )
