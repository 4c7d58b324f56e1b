"""Finds the compiler for a program's host half, and the linker."""

from __future__ import annotations

import functools
import importlib.util
import re
import shutil
import subprocess
from pathlib import Path
from typing import NamedTuple

from sycl_widgets.compiler.inputs import Stamp, stamp
from sycl_widgets.errors import CompileError

OLDEST_CLANG = 14

_CLANGS = ["clang++", *(f"clang++-{version}" for version in range(30, OLDEST_CLANG - 1, -1))]


class Toolchain(NamedTuple):
    clang: tuple[str, ...]  # the start of its command line
    linker: str
    stamps: tuple[Stamp, ...]  # of both, for keys of the cache


def find_toolchain() -> Toolchain:
    clang = _from_wheel() or _on_path()
    if clang is None:
        raise CompileError(
            "a program needs a host compiler: run `pip install 'sycl_widgets[programs]'`, or put "
            f"Clang {OLDEST_CLANG} or later on PATH."
        )
    if (linker := shutil.which("g++")) is None:
        raise CompileError(
            "a program needs the system's C++ library and linker: install g++ "
            "(on Debian or Ubuntu: apt install g++)."
        )
    return Toolchain(clang, linker, (stamp(clang[0]), stamp(linker)))


def _from_wheel() -> tuple[str, ...] | None:
    """Zig's wheel holds a whole Clang, which is set up for another C library than the system's."""
    wheel = importlib.util.find_spec("ziglang")
    if wheel is None or wheel.origin is None:
        return None
    folder = Path(wheel.origin).parent
    as_system = ("--driver-mode=g++", "--target=x86_64-linux-gnu", f"-resource-dir={folder}/lib")
    return (f"{folder}/zig", "clang", *as_system)


def _on_path() -> tuple[str, ...] | None:
    found = filter(None, map(shutil.which, _CLANGS))
    return next(((path,) for path in found if _version(path, stamp(path)) >= OLDEST_CLANG), None)


@functools.cache
def _version(clang: str, _: Stamp) -> int:
    said = subprocess.run([clang, "-dumpversion"], capture_output=True, check=False).stdout
    major = re.match(rb"\d+", said)
    return int(major[0]) if major else 0
