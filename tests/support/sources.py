"""The kernels in tests/kernels/sources/, each file compiled once."""

import functools
from pathlib import Path

import sycl_widgets as sw

SOURCES = Path(__file__).parents[1] / "kernels" / "sources"


@functools.cache
def load(name):
    return sw.compile((SOURCES / f"{name}.cpp").read_text())
