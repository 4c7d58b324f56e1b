"""Kernels that start by testing their index. The CPU driver, left alone, gets many wrong."""

import functools
import itertools

import numpy as np
import pytest

import sycl_widgets as sw

pytestmark = pytest.mark.usefixtures("device")

GUARDS = {
    "i == k": lambda i, k: i == k,
    "i + k == 0": lambda i, k: i + k == 0,
    "k - i == 2": lambda i, k: k - i == 2,
    "i >= k": lambda i, k: i >= k,
    "i < 5000 && i == k": lambda i, k: i == k,
    "(long)i + (long)k < 3": lambda i, k: (i + k).astype(np.int64) < 3,
}
FORMS = {
    "pointer": "SYCL_KERNEL void {}(sycl::id<1> at, size_t k, int *x) {{ size_t i = at;",
    "view": "SYCL_KERNEL void {}(sycl::id<1> at, size_t k, sw::view<int> x) {{ size_t i = at;",
    "nd_item": "SYCL_KERNEL void {}(sycl::nd_item<1> at, size_t k, int *x) {{"
    "size_t i = at.get_global_id(0);",
    "opencl": "kernel void {}(ulong k, global int *x) {{ size_t i = get_global_id(0);",
}


@functools.cache
def compiled(form):
    kernels = (
        FORMS[form].format(f"k{n}") + f"if ({g}) x[i] += 1; }}" for n, g in enumerate(GUARDS)
    )
    return sw.compile("\n".join(kernels), lang="opencl" if form == "opencl" else "sycl")


@pytest.mark.parametrize("form", FORMS)
def test_just_the_work_items_that_pass_run(form, device):
    for number, (guard, passes) in enumerate(GUARDS.items()):
        for n, k in itertools.product((10, 1000), (0, 3, 50, 2000, 2**64 - 4)):
            memory, expected = np.zeros((2, 3, 1000), np.int32)
            compiled(form)[f"k{number}"][n](k, memory[1])
            expected[1, :n] = passes(np.arange(n, dtype=np.uint64), np.uint64(k))
            np.testing.assert_array_equal(memory, expected, f"{guard}, {n=}, {k=}")
