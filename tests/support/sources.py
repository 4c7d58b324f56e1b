"""The kernels in tests/kernels/sources/, each file compiled once."""

import functools
import struct
from pathlib import Path

import sycl_widgets as sw
from sycl_widgets.compiler.build import build
from sycl_widgets.compiler.source import make_source

SOURCES = Path(__file__).parents[1] / "kernels" / "sources"


@functools.cache
def load(name):
    return sw.compile((SOURCES / f"{name}.cpp").read_text())


@functools.cache
def which_multiprocessor():
    """SPIR-V with NVIDIA's built-in for that, for which neither language has a name."""
    text = "kernel void k(global int *out) { out[get_global_id(0)] = get_sub_group_id(); }"
    (image,) = build(make_source(text, lang="opencl")).images
    built_in, sub_group_id, multiprocessor = 11, 40, 4377
    before, after = (struct.pack("<2I", built_in, n) for n in (sub_group_id, multiprocessor))
    return image.code.replace(before, after)
