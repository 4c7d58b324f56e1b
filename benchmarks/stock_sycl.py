"""Builds stock_sycl.cpp, the peer that uses the runtime with nothing of ours."""

from __future__ import annotations

import ctypes
import subprocess
import tempfile
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from sycl_widgets.backends.libraries import library_dir

_KERNEL = """#include <sycl/sycl.hpp>
extern "C" SYCL_EXT_ONEAPI_FUNCTION_PROPERTY((sycl::ext::oneapi::experimental::nd_range_kernel<1>))
void run(float a, const float *x, float *y) {
    const auto it = sycl::ext::oneapi::this_work_item::get_nd_item<1>();
    const size_t i = it.get_global_id(0);
    %s
}"""


class StockSycl:
    """Runs a kernel's body over `x` and `y`, which hold `n` floats each."""

    def __init__(self, n: int) -> None:
        root = library_dir().parent
        with tempfile.TemporaryDirectory() as folder:
            built = f"{folder}/stock_sycl.so"
            flags = ["-O2", "-std=c++17", "-shared", "-fPIC", "-w", f"-I{root}/include"]
            inputs = [str(Path(__file__).with_suffix(".cpp")), f"{root}/lib/libsycl.so"]
            quiet = "-DSYCL_DISABLE_FSYCL_SYCLHPP_WARNING"
            subprocess.run(["g++", *flags, quiet, *inputs, "-o", built], check=True)
            self._library = ctypes.CDLL(built)
        self._library.compile.restype = ctypes.c_void_p
        self._library.allocate.restype = ctypes.POINTER(ctypes.c_float)
        self.x, self.y = self._allocate(n), self._allocate(n)

    def _allocate(self, n: int) -> NDArray[np.float32]:
        return np.ctypeslib.as_array(self._library.allocate(ctypes.c_size_t(n)), (n,))

    def compile(self, body: str) -> None:
        self._kernel = ctypes.c_void_p(self._library.compile((_KERNEL % body).encode()))

    def launch(self, a: float, times: int = 1, *, wait_for_each: bool = False) -> None:
        size, arrays = ctypes.c_size_t(self.x.size), (self.x.ctypes, self.y.ctypes)
        self._library.launch(self._kernel, size, ctypes.c_float(a), *arrays, times, wait_for_each)
