"""The array libraries whose work is kept in order with ours, behind one set of names."""

import pytest


class Dpnp:
    device = "cpu"

    def __init__(self):
        self.module = pytest.importorskip("dpnp")

    def zeros(self, n):
        return self.module.zeros(n, dtype="f4")


class CuPy:
    device = "cuda:0"

    def __init__(self):
        self.module = pytest.importorskip("cupy")
        body = "for (int i = 0; i < 100; ++i) __nanosleep(200000);"
        self.delay = self.module.RawKernel(f'extern "C" __global__ void f() {{ {body} }}', "f")
        self.current_stream = self.module.cuda.get_current_stream
        self.free_pool = self.module.get_default_memory_pool().free_all_blocks

    def zeros(self, n):
        return self.module.zeros(n, "f4")

    def side_stream(self):
        return self.module.cuda.Stream(non_blocking=True)

    def stall(self):
        self.delay((1,), (1,), ())

    def address(self, array):
        return array.data.ptr


class PyTorch:
    device = "cuda:0"

    def __init__(self):
        self.module = pytest.importorskip("torch")
        self.current_stream = self.module.cuda.current_stream
        self.free_pool = self.module.cuda.empty_cache

    def zeros(self, n):
        return self.module.zeros(n, device="cuda")

    def side_stream(self):
        return self.module.cuda.stream(self.module.cuda.Stream())

    def stall(self):
        square = self.module.ones(8192, 8192, device="cuda")
        square @ square

    def address(self, array):
        return array.data_ptr()


ALL = [Dpnp, *(pytest.param(each, marks=pytest.mark.gpu) for each in (CuPy, PyTorch))]
