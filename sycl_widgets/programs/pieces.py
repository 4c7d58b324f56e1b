"""What passes between a build and the worker."""

from __future__ import annotations

from pathlib import Path
from typing import NamedTuple

from sycl_widgets.compiler.inputs import Inputs
from sycl_widgets.compiler.intel.jit_images import JitImage
from sycl_widgets.compiler.intel.program_halves import Integration
from sycl_widgets.errors import CompileError


class Precompiled(NamedTuple):
    """A prelude, for each half."""

    device: Path
    host: Path


class StalePrelude(CompileError):
    """A precompiled prelude is damaged, or a system header in it has changed."""


class Compiled(NamedTuple):
    """One file of a program."""

    host_code: bytes
    warnings: str
    inputs: Inputs
    # The user's own compiler keeps these to itself.
    images: tuple[JitImage, ...] = ()
    pieces: Integration | None = None


class Linked(NamedTuple):
    executable: bytes
    inputs: Inputs
