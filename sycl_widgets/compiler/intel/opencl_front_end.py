"""Runs the OpenCL C front end that comes with the CPU driver (opencl-clang). Only in the worker."""

from __future__ import annotations

import ctypes
import functools
import os
from collections.abc import Mapping, Sequence
from ctypes import c_char_p, c_size_t, c_uint, c_void_p
from typing import Any

from sycl_widgets._native import jit_files
from sycl_widgets.backends.libraries import cpu_driver
from sycl_widgets.compiler.intel.tested_build import require_tested
from sycl_widgets.errors import CompileError

_LIBRARY = "libcommon_clang.so"

# Places in the table of virtual methods of the result, an IOCLFEBinaryResult.
_CODE_SIZE, _CODE, _LOG, _RELEASE = 0, 1, 4, 5


@functools.cache
def _library() -> ctypes.CDLL:
    library = cpu_driver().with_name(_LIBRARY)
    require_tested(library, "intel-opencl-rt")
    try:
        loaded = ctypes.CDLL(str(library))
    except OSError as error:
        raise CompileError(
            f"the OpenCL C compiler does not load: {error}. "
            "Run `pip install --force-reinstall intel-opencl-rt`."
        ) from None
    jit_files.watch(os.fsencode(library))
    return loaded


def is_opencl_option(option: str) -> bool:
    """Whether clBuildProgram would take it."""
    unknown = ctypes.create_string_buffer(256)
    check = _library().CheckCompileOptions
    check.restype = ctypes.c_bool
    return bool(check(_joined([option]), unknown, c_size_t(len(unknown))))


def run(
    text: str, files: Mapping[bytes, bytes], options: Sequence[str], clang_options: Sequence[str]
) -> tuple[str, bytes | None]:
    """Compile to SPIR-V. Returns the log, and the code unless it failed."""
    strings = c_char_p * len(files)
    result = c_void_p()
    status = _library().Compile(
        text.encode(errors="replace"),
        strings(*files.values()),
        c_uint(len(files)),
        strings(*files),
        None,
        c_size_t(0),
        _joined(options),
        _joined(["-emit-spirv", *clang_options]),
        b"300",
        ctypes.byref(result),
    )
    if not result:
        return f"error: the compiler gave up with OpenCL status {status}", None

    def call(method: int, returned: Any) -> Any:
        table = ctypes.cast(result, ctypes.POINTER(ctypes.POINTER(c_void_p)))[0]
        return ctypes.CFUNCTYPE(returned, c_void_p)(table[method])(result)

    log = (call(_LOG, c_char_p) or b"").decode(errors="replace")
    code = None if status else ctypes.string_at(call(_CODE, c_void_p), call(_CODE_SIZE, c_size_t))
    call(_RELEASE, None)
    return log, code


def _joined(options: Sequence[str]) -> bytes:
    return os.fsencode(" ".join(f'"{option}"' for option in options))
