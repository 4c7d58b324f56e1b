"""Spares the front end's link step a library that almost no kernel uses. Runs in the worker.

Each compile reads all 2 MB of the library behind sycl::ext::intel::math, which takes as long as
the rest of it. So that library passes for a small one until a kernel calls into it.
"""

from __future__ import annotations

import functools
import os
import struct
from collections.abc import Callable
from pathlib import Path

from sycl_widgets._native import jit_files
from sycl_widgets.compiler.ptx import Result

_LARGE = b"/sycl-jit-toolchain/lib/dpcpp-2026/sycl/libsycl-imf.bc"
_SMALL = b"/sycl-jit-toolchain/lib/dpcpp-2026/sycl/libsycl-itt-stubs.bc"
# LLVM's wrapper around bitcode: a mark, a version, where the module lies, and a CPU type.
_WRAPPER = struct.Struct("<5I")


def link(attempt: Callable[[], Result], compiler: Path) -> Result:
    library = os.fsencode(compiler)
    original = _hide(library)
    log, images = attempt()
    if any(b"__imf_" in code for code, *_ in images or ()):
        hidden = jit_files.overwrite_start(library, _LARGE, original)
        log, images = attempt()
        jit_files.overwrite_start(library, _LARGE, hidden)
    return log, images


@functools.cache
def _hide(library: bytes) -> bytes:
    """Returns the bytes that bring the library back."""
    small = jit_files.built_in_file(library, _SMALL)
    wrapper = _WRAPPER.pack(0x0B17C0DE, 0, _WRAPPER.size, len(small), 0)
    return jit_files.overwrite_start(library, _LARGE, wrapper + small)
