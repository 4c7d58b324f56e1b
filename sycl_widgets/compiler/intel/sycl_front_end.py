"""Runs the runtime's C++ front end. Only in the worker: a compiler may crash or hang."""

from __future__ import annotations

import functools
import os
import threading
from collections.abc import Mapping, Sequence

from sycl_widgets._native.jit import FrontEnd
from sycl_widgets.backends.interface import Toolchain
from sycl_widgets.backends.libraries import library_dir
from sycl_widgets.compiler.intel.jit_images import JitImage, Outcome
from sycl_widgets.compiler.intel.ptx_route import PtxRoute
from sycl_widgets.compiler.intel.spirv_route import SpirvRoute
from sycl_widgets.compiler.intel.tested_build import require_tested
from sycl_widgets.compiler.signature import Image

_LIBRARY = "libsycl-jit.so.23.1"
_ROUTES: dict[str, type[SpirvRoute | PtxRoute]] = {"spirv": SpirvRoute, "ptx": PtxRoute}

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


@functools.cache
def _front_end() -> FrontEnd:
    require_tested(library_dir() / _LIBRARY, "intel-sycl-rt")
    return FrontEnd(library_dir() / _LIBRARY)


@functools.cache
def _route(toolchain: Toolchain) -> SpirvRoute | PtxRoute:
    format, options = toolchain.format, list(map(os.fsencode, toolchain.options(())))
    _front_end()
    route = _ROUTES[format](library_dir() / _LIBRARY)
    route.prepare(lambda: _compile("", {}, options, format))
    return route


def _compile(text: str, files: Mapping[str, str], options: list[bytes], format: str) -> Outcome:
    log, images = _front_end().compile(
        _MAIN,
        text.encode(),
        {os.fsencode(path): file.encode(errors="replace") for path, file in files.items()},
        options,
        format,
    )
    return log, None if images is None else [JitImage(*image) for image in images]


def run(
    prelude: str, body: str, files: Mapping[str, str], options: Sequence[str], toolchain: Toolchain
) -> Outcome:
    """Compile and link one translation unit."""
    format = toolchain.format
    arguments = [os.fsencode(option) for option in (*options, *toolchain.options(options))]
    key = (prelude, format, *options)
    ready = _precompiled.get(key)
    text = prelude + (_ASPECTS_AGAIN if ready else "") + body
    log, images = _route(toolchain).link(
        lambda: _compile(text, files, arguments + (_PRECOMPILE if ready else []), format)
    )
    if key not in _precompiled:
        # Precompiling takes twice as long as compiling, so it is done behind the user's back.
        _precompiled[key] = False
        threading.Thread(
            target=_precompile, args=(key, prelude, arguments, format), daemon=True
        ).start()
    return log, images and [image._replace(code=toolchain.link(image.code)) for image in images]


def finished(image: Image, toolchain: Toolchain) -> Image:
    """The image as it is cached, and written to a file."""
    return _route(toolchain).finish(image)


def _precompile(key: tuple[object, ...], prelude: str, arguments: list[bytes], format: str) -> None:
    os.setpriority(os.PRIO_PROCESS, threading.get_native_id(), 19)
    # The #error ends the compile once the headers are done.
    _compile(prelude + "#error\n", {}, arguments + _PRECOMPILE, format)
    _precompiled[key] = True
