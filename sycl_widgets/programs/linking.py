"""Joins a program's compiled files into an executable. Runs in the worker."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from pathlib import Path

from sycl_widgets.backends.libraries import library_dir
from sycl_widgets.compiler.demangling import demangled
from sycl_widgets.compiler.intel.registration import registration
from sycl_widgets.errors import CompileError
from sycl_widgets.programs.pieces import Compiled, Linked
from sycl_widgets.programs.tools import Tool, Workplace

_MEANINGS = {
    r"undefined reference to .main'": (
        "the program has no main(). Kernels that Python launches go under %%sycl_kernel, and code "
        "for other cells to include goes under %%sycl_header NAME."
    ),
    r"undefined reference to .(.*)'": "{} is declared, but no file or library defines it.",
    r"multiple definition of .(.*?)'": "{} is defined in more than one file.",
    r"cannot find -l([^:\s]+)": "the library {} was not found. Name its folder with -L.",
}


def link(
    files: Sequence[Compiled],
    linker: str,
    options: Sequence[str],
    defaults: Mapping[str, str],
    place: Workplace,
) -> Linked:
    """`defaults` are the variables that the program needs if it is started without them."""
    images = [image for file in files for image in file.images]
    exported = {name for image in images for name in image.exports}
    for name in (name for image in images for name in image.imports if name not in exported):
        raise CompileError(
            f"a kernel calls {demangled(name)}, but no file defines it as SYCL_EXTERNAL."
        )
    start = [linker, *registration(place.folder, images, defaults)]
    # An RPATH, unlike a RUNPATH, also serves the wheel's libOpenCL, which has neither.
    runtime = ["-Wl,--disable-new-dtags", *runtime_path(library_dir())]
    # Intel's maths library is what icpx links, and twice as fast as the system's.
    libraries = [f"{library_dir()}/{name}" for name in ("libsycl.so", "libimf.so")]
    return link_with(start, files, [*options, f"-L{library_dir()}", *libraries, *runtime], place)


def runtime_path(folder: Path) -> list[str]:
    return ["-Xlinker", f"-rpath={folder}"]


def link_with(
    start: Sequence[str], files: Sequence[Compiled], options: Sequence[str], place: Workplace
) -> Linked:
    objects = [place.folder / f"{number}.o" for number in range(len(files))]
    for path, file in zip(objects, files, strict=True):
        path.write_bytes(file.host_code)
    executable = place.folder / "program"
    linker = Tool([*start, *objects, *options, "-Wl,--trace", "-o", executable], place)
    if not linker.finish():
        raise CompileError(_explained(linker.log))
    return Linked(executable.read_bytes(), linker.libraries_read())


def _explained(log: str) -> str:
    for pattern, meaning in _MEANINGS.items():
        if names := list(dict.fromkeys(re.findall(pattern, log))):
            return "\n".join(meaning.format(name) for name in names[:10])
    return f"the linker failed: {log.strip()[-2000:]}"
