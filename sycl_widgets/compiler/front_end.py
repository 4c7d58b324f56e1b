"""Runs the runtime's C++ front end. Only in the worker: a compiler may crash or hang."""

from __future__ import annotations

import functools
import os
import threading
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from sycl_widgets._native.jit import FrontEnd
from sycl_widgets.backends.libraries import library_dir
from sycl_widgets.compiler import ptx, spirv_link
from sycl_widgets.errors import CompileError

# The build whose private interface src_native/shims/jit.hpp describes.
TESTED_LIBRARY = "libsycl-jit.so.23.1"

_MAIN = b"/sycl_widgets/main.cpp"
_PRECOMPILE = [b"--auto-pch", b"-fpch-instantiate-templates"]
# The compiler marks what a kernel needs of a device only if it sees this enum being defined,
# and it does not see into a precompiled header.
_ASPECTS_AGAIN = """enum class [[__sycl_detail__::sycl_type(aspect)]] sw_aspect {
#define __SYCL_ASPECT(name, number) name = number,
#include <sycl/info/aspects.def>
#undef __SYCL_ASPECT
};
"""

# Whether each prelude, with its options, has been precompiled yet.
_precompiled: dict[tuple[object, ...], bool] = {}


class RawImage(NamedTuple):
    code: bytes
    symbols: list[str]
    properties: dict[str, dict[str, int | bytes]]


@functools.cache
def _front_end() -> FrontEnd:
    library = library_dir() / TESTED_LIBRARY
    if not library.exists():
        raise CompileError(
            f"this SYCL runtime has no {TESTED_LIBRARY}, the compiler that sycl_widgets is made "
            "for. Install it with: pip install 'intel-sycl-rt==2026.2.*'"
        )
    return FrontEnd(library)


def run(
    prelude: str, body: str, files: Mapping[str, str], options: Sequence[str], format: str
) -> tuple[str, list[RawImage] | None]:
    """Compile one translation unit. Returns the log, and the images unless it failed."""
    front_end, compiler = _front_end(), library_dir() / TESTED_LIBRARY
    arguments = [os.fsencode(option) for option in options]
    if format == "ptx":
        arguments += ptx.prepare(front_end, compiler)
        arguments += [] if "-ffast-math" in options else ptx.EXACT_MATHS
    key = (prelude, format, *options)
    ready = _precompiled.get(key)
    if ready:
        body = _ASPECTS_AGAIN + body
    attempt = functools.partial(
        front_end.compile,
        _MAIN,
        (prelude + body).encode(),
        {os.fsencode(path): text.encode(errors="replace") for path, text in files.items()},
        arguments + (_PRECOMPILE if ready else []),
        format,
    )
    log, images = (ptx if format == "ptx" else spirv_link).link(attempt, compiler)
    if key not in _precompiled:
        # Precompiling takes twice as long as compiling, so it is done behind the user's back.
        _precompiled[key] = False
        threading.Thread(
            target=_precompile, args=(key, prelude, arguments, format), daemon=True
        ).start()
    return log, None if images is None else [RawImage(*image) for image in images]


def _precompile(key: tuple[object, ...], prelude: str, arguments: list[bytes], format: str) -> None:
    os.setpriority(os.PRIO_PROCESS, threading.get_native_id(), 19)
    # The #error ends the compile once the headers are done.
    stop = (prelude + "#error\n").encode()
    _front_end().compile(_MAIN, stop, {}, arguments + _PRECOMPILE, format)
    _precompiled[key] = True
