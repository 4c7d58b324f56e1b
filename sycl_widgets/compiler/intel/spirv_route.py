"""Gets SPIR-V out of the JIT, without a library that almost no kernel uses. Runs in the worker.

Each compile reads all 2 MB of the library behind sycl::ext::intel::math, which takes as long as
the rest of it. So that library passes for a small one until a kernel calls into it.
"""

from __future__ import annotations

import os
import struct
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from sycl_widgets._native import jit_files
from sycl_widgets.compiler.intel.jit_images import Outcome
from sycl_widgets.errors import SyclError

_LARGE = b"/sycl-jit-toolchain/lib/dpcpp-2026/sycl/libsycl-imf.bc"
_SMALL = b"/sycl-jit-toolchain/lib/dpcpp-2026/sycl/libsycl-itt-stubs.bc"
# LLVM's wrapper around bitcode: a mark, a version, where the module lies, and a CPU type.
_WRAPPER = struct.Struct("<5I")


class SpirvRoute:
    def __init__(self, compiler: Path) -> None:
        self._library = os.fsencode(compiler)
        self._hidden = b""  # the bytes that bring the large library back
        with suppress(SyclError):  # it only saves time
            small = jit_files.built_in_file(self._library, _SMALL)
            wrapper = _WRAPPER.pack(0x0B17C0DE, 0, _WRAPPER.size, len(small), 0)
            self._hidden = jit_files.overwrite_start(self._library, _LARGE, wrapper + small)

    def link(self, attempt: Callable[[], Outcome]) -> Outcome:
        log, images = attempt()
        if self._hidden and any(b"__imf_" in image.code for image in images or ()):
            small = jit_files.overwrite_start(self._library, _LARGE, self._hidden)
            try:
                return attempt()
            finally:
                jit_files.overwrite_start(self._library, _LARGE, small)
        return log, images
