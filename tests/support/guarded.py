"""The kernels in tests/guards/sources/, and what their faults should say."""

import functools
from pathlib import Path

import numpy as np
import pytest

import sycl_widgets as sw
from sycl_widgets.compiler import build
from sycl_widgets.compiler.intel import opencl_front_end

SOURCES = Path(__file__).parents[1] / "guards" / "sources"

each_language = pytest.mark.parametrize("language", ["sycl", "opencl", "spirv"])


def text_of(name):
    """A file that ends in .c is both SYCL and OpenCL C, behind the macros of either.h."""
    head = (SOURCES / "either.h").read_text() if name.endswith(".c") else ""
    return head + (SOURCES / name).read_text()


@functools.cache
def load(name, language=None):
    """As "spirv" it is what any OpenCL C compiler leaves: no lines, and nothing of ours."""
    if language == "spirv":
        options = ["-cl-std=CL3.0"], ["-cl-ext=+all", "-spirv-ext=-all"]
        _, code = build._call(build._worker, opencl_front_end.run, text_of(name), {}, *options)
        return sw.compile(code)
    return sw.compile(text_of(name), lang=language or ("opencl" if ".cl" in name else "sycl"))


def fault(launch, *arguments, kind=sw.BoundsError):
    """The message of a launch that must fail with just that class of error."""
    with pytest.raises(kind) as caught:
        launch(*arguments)
        sw.wait()
    assert type(caught.value) is kind
    return str(caught.value)


def quoted(name, part):
    """How a fault quotes the one line of that file which holds `part`."""
    lines = enumerate(text_of(name).splitlines(), 1)
    (found,) = (f"\n{number:5} | {line}" for number, line in lines if part in line)
    return found


def ints(*shape):
    return np.zeros(shape, np.int32)


def counting(count):
    return np.arange(count, dtype=np.int32)


def check_vector_casts(store_four_sevens):
    """A misaligned one works on a CPU, and is a fault on a GPU, which it would crash."""
    x = sw.zeros(10, np.int32)
    store_four_sevens(4, x)
    assert "wrote index 10 of 'x'" in fault(store_four_sevens, 8, sw.zeros(10, np.int32))
    assert x.numpy().tolist() == [0] * 4 + [7] * 4 + [0] * 2
    if x.device.device_type == "cpu":
        store_four_sevens(1, x)
        assert x.numpy().tolist() == [0] + [7] * 7 + [0] * 2
    else:
        said = fault(store_four_sevens, 1, x, kind=sw.KernelError)
        assert "in 'x' that is no multiple of 16 bytes" in said
