"""Look for the headers that compiling a kernel needs, where the compiler will look."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator
from pathlib import Path

from sycl_widgets.doctor.findings import Finding

_GCC_INSTALLATIONS = (
    "usr/lib*/gcc/x86_64-*/*/crtbegin.o",
    "opt/rh/*/root/usr/lib/gcc/x86_64-*/*/crtbegin.o",
)


def check_headers(sycl_include: Path, root: Path = Path("/")) -> Iterator[Finding]:
    if not (sycl_include / "sycl" / "sycl.hpp").is_file():
        yield Finding(
            f"The SYCL headers are missing from {sycl_include}, so no SYCL kernel compiles.",
            "Run `pip install --force-reinstall intel-sycl-rt`.",
        )
    extra = [
        Path(folder)
        for variable in ("CPATH", "CPLUS_INCLUDE_PATH")
        for folder in os.environ.get(variable, "").split(os.pathsep)
        if folder
    ]
    if not _holds("features.h", [root / "usr/include", *extra]):
        yield Finding(
            "The C library's headers are missing, so no SYCL kernel compiles.",
            "Run `sudo apt install libc6-dev` (Debian, Ubuntu) or `sudo dnf install glibc-devel`.",
        )
    # The compiler takes the newest GCC that has start-up files, even if that one lacks headers.
    found = (path.parent for pattern in _GCC_INSTALLATIONS for path in root.glob(pattern))
    gcc = max(found, key=_version, default=None)
    if not _holds("cstddef", [*(_cpp_folders(gcc) if gcc else []), *extra]):
        package = f"libstdc++-{gcc.name.partition('.')[0]}-dev" if gcc else "g++"
        whose = f" of GCC {gcc.name}, the newest here," if gcc else ""
        yield Finding(
            f"The C++ standard headers{whose} are missing, so no SYCL kernel compiles.",
            f"Run `sudo apt install {package}` (Debian, Ubuntu) or `sudo dnf install gcc-c++`.",
        )


def _version(gcc: Path) -> list[int]:
    return [int(number) for number in re.findall(r"\d+", gcc.name)]


def _cpp_folders(gcc: Path) -> list[Path]:
    return [gcc.parents[3] / "include" / "c++" / gcc.name, *gcc.glob("include/g++-v*")]


def _holds(header: str, folders: list[Path]) -> bool:
    return any((folder / header).is_file() for folder in folders)
