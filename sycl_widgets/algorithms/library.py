"""Builds the algorithms' kernels on first use. They have no guards, so callers check all sizes."""

from __future__ import annotations

import functools
from pathlib import Path
from typing import Any

import numpy as np

from sycl_widgets.compiler.source import make_source
from sycl_widgets.hardware import Device
from sycl_widgets.kernels import Kernel
from sycl_widgets.kernels.elements import CPP_NAMES
from sycl_widgets.kernels.program import Program

_SOURCES = Path(__file__).with_name("sources")
_CPP_NAMES = CPP_NAMES | {"float16": "_Float16"}  # which needs no header


@functools.cache
def kernels(file: str, device: Device, **macros: np.dtype[Any] | int | str) -> dict[str, Kernel]:
    """Those of sources/FILE.cpp, by name. A dtype stands for its C++ type."""
    options = [
        f"-D{name}={_CPP_NAMES[value.name] if isinstance(value, np.dtype) else value}"
        for name, value in macros.items()
    ]
    text = (_SOURCES / f"{file}.cpp").read_text()
    program = Program(make_source(text, options=options, checked=False, name=file), pins=False)
    images = program.build_now(device=device).images
    return {each.name: Kernel(program, each) for image in images for each in image.kernels}
