"""Builds of a kernel that tell what they do, and how one is launched."""

from __future__ import annotations

import functools
from collections.abc import Mapping
from dataclasses import replace
from typing import Literal

from sycl_widgets._native.memory import Span
from sycl_widgets._native.plan import Plan
from sycl_widgets.compiler.signature import Build, Image, Parameter
from sycl_widgets.compiler.source import Source, Variant
from sycl_widgets.hardware import Device
from sycl_widgets.kernels.definition import Definition
from sycl_widgets.kernels.description import Description, for_plan
from sycl_widgets.kernels.program import Program

Watch = Literal["events", "tallies"]

_WATCHER = Parameter("", "pointer", None)


def watched(kernel: Definition, watch: Watch) -> Definition:
    """It has guards, and a program of its own, so the kernel's global variables are left alone."""
    program = _watched_program(kernel.program.source, kernel.signature.name, watch)
    return replace(kernel, program=program)


def launch_watched(
    plan: Plan, sizes: object, description: Description, spans: Mapping[int, Span], watcher: Span
) -> None:
    plan.launch(sizes, (*for_plan(description.settled, spans), watcher))


class LoneProgram(Program):
    """Builds just one of a source's kernels."""

    image: Image  # of the latest plan

    def __init__(self, source: Source, name: str, watch: Watch | None = None) -> None:
        super().__init__(replace(source, checked=True) if watch else source)
        self._name, self._watch = name, watch

    def _build(self, variant: Variant | None, device: Device | None, wide: bool = False) -> Build:
        built = super()._build(variant, device, wide)
        image, own = next((i, k) for i in built.images for k in i.kernels if k.name == self._name)
        if self._watch:
            own = replace(own, parameters=(*own.parameters, _WATCHER), watch=self._watch)
        self.image = replace(image, kernels=(own,))
        return replace(built, images=(self.image,))


_watched_program = functools.lru_cache(maxsize=8)(LoneProgram)
