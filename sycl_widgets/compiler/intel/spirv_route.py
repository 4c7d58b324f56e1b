"""Gets SPIR-V out of the JIT, without the libraries that few kernels use. Runs in the worker.

Each compile reads all 2 MB of the library behind sycl::ext::intel::math, which takes as long as
the rest of it. So that library passes for a small one until a kernel calls into it. The C library
takes a tenth of a compile with precompiled headers, and there it is left out in the same way.
"""

from __future__ import annotations

import os
import struct
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from sycl_widgets._native import jit_files
from sycl_widgets.compiler.intel.jit_images import JitImage, Outcome
from sycl_widgets.compiler.spirv.uses import linked_symbols
from sycl_widgets.errors import SyclError
from sycl_widgets.spirv.binary import parse

_FOLDER = b"/sycl-jit-toolchain/lib/dpcpp-2026/sycl/"
_LARGE = _FOLDER + b"libsycl-imf.bc"
_SMALL = _FOLDER + b"libsycl-itt-stubs.bc"
_C_LIBRARY = (_FOLDER + b"libsycl-crt.bc", _FOLDER + b"libsycl-cmath.bc")
# LLVM's wrapper around bitcode: a mark, a version, where the module lies, and a CPU type.
_WRAPPER = struct.Struct("<5I")


class SpirvRoute:
    def __init__(self, compiler: Path) -> None:
        self._compiler = os.fsencode(compiler)
        self._hidden: dict[bytes, bytes] = {}  # by path, the bytes that bring each library back
        self._stand_in = b""
        self._c_library = b""  # its bitcode, for as long as no kernel has called into it
        with suppress(SyclError):  # it only saves time
            small = jit_files.built_in_file(self._compiler, _SMALL)
            self._stand_in = _WRAPPER.pack(0x0B17C0DE, 0, _WRAPPER.size, len(small), 0) + small
            self._hide([_LARGE])
            parts = [jit_files.built_in_file(self._compiler, path) for path in _C_LIBRARY]
            self._c_library = b"".join(parts)

    @contextmanager
    def without_c_library(self) -> Iterator[None]:
        self._hide(_C_LIBRARY if self._c_library else ())
        try:
            yield
        finally:
            self._show(_C_LIBRARY)

    def link(self, attempt: Callable[[], Outcome]) -> Outcome:
        log, images = attempt()
        if _C_LIBRARY[0] in self._hidden and any(map(self._calls_c_library, images or ())):
            self._c_library = b""  # the next edit would call it again
            self._show(_C_LIBRARY)
            log, images = attempt()
        if _LARGE in self._hidden and any(b"__imf_" in image.code for image in images or ()):
            self._show([_LARGE, *_C_LIBRARY])
            try:
                return attempt()
            finally:
                self._hide([_LARGE])
        return log, images

    def _calls_c_library(self, image: JitImage) -> bool:
        """Bitcode holds its symbols as plain text. Those of the driver are among them."""
        names = linked_symbols(parse(image.code))
        return any("__spirv_" not in name and name.encode() in self._c_library for name in names)

    def _hide(self, paths: Iterable[bytes]) -> None:
        for path in paths:
            self._hidden[path] = jit_files.overwrite_start(self._compiler, path, self._stand_in)

    def _show(self, paths: Iterable[bytes]) -> None:
        for path in self._hidden.keys() & paths:
            jit_files.overwrite_start(self._compiler, path, self._hidden.pop(path))
