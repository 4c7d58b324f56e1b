"""Reads and rewrites SPIR-V. Runs in the worker."""

from sycl_widgets.compiler.spirv.label import labelled
from sycl_widgets.compiler.spirv.loading import load_spirv

__all__ = ["labelled", "load_spirv"]
