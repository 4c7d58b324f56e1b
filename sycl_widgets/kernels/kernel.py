"""A kernel as users hold it."""

from __future__ import annotations

from functools import cached_property
from typing import Any

import numpy as np

from sycl_widgets import handovers
from sycl_widgets._native.launch import Launchable
from sycl_widgets.compiler import cell_headers
from sycl_widgets.compiler.signature import Signature
from sycl_widgets.hardware import Device
from sycl_widgets.kernels import elements, launching
from sycl_widgets.kernels.definition import Definition
from sycl_widgets.kernels.description import Description
from sycl_widgets.kernels.inspection import Inspection
from sycl_widgets.kernels.operands import Distributed
from sycl_widgets.kernels.program import Program


class Kernel(Launchable):
    """Launch it as `kernel[n](arguments)`. It runs on the active device."""

    def __init__(self, program: Program, signature: Signature, is_instance: bool = False) -> None:
        self._define(Definition(program, signature, is_instance))

    def _define(self, definition: Definition) -> None:
        self._definition = self._last_definition = definition
        self._is_guarded = definition.program.source.checked
        self.name = self.__name__ = definition.signature.name
        self.__doc__ = f"{definition.signature.declaration}\n\nLaunch: {self._usage()}"
        cell_headers.on_change(definition.program.source.cell_headers, self._expire)

    def _expire(self) -> None:
        vars(self).pop("_definition", None)
        self._forget()

    @cached_property
    def _definition(self) -> Definition:
        """Reached only after a header cell has changed, as may the kernel's parameters have."""
        self._define(self._last_definition.renewed())
        return self._last_definition

    @property
    def dtypes(self) -> dict[str, np.dtype[Any]]:
        """The dtype that each parameter takes, with the layout that the compiler gave a struct."""
        return {
            parameter.name or str(position): elements.dtype_of(parameter.element)
            for position, parameter in enumerate(self._definition.signature.parameters)
            if parameter.element is not None
        }

    @property
    def check(self) -> Inspection:
        """`kernel.check[n](...)` looks for races and faults, on copies of the arrays."""
        from sycl_widgets.kernels.checking.checked_kernel import check

        return Inspection(self._definition, "check", check)

    @property
    def explain(self) -> Inspection:
        """`kernel.explain[n](...)` tells why that launch is as fast as it is, from copies."""
        return Inspection(self._definition, "explain", handovers.explain)

    def _in_order(self, arguments: tuple[Any, ...], named: dict[str, Any]) -> tuple[Any, ...]:
        return self._definition.in_order(arguments, named)

    def _launch(self, device: Device, sizes: object, arguments: tuple[Any, ...]) -> None:
        self._definition.in_order(arguments, {})  # refuses a wrong count
        for value in arguments:
            if isinstance(value, Distributed):
                value.__launch__(self._definition, sizes, arguments)
                return
        plan = self._definition.plan(device, sizes, arguments)
        plan.check_range(sizes)
        description = Description(plan.binders, arguments)
        self._remember(plan, description.dtypes)
        launching.launch(plan, sizes, description, is_guarded=self._is_guarded)

    def _usage(self) -> str:
        signature = self._last_definition.signature
        sizes = {0: "", 1: "[n]", 2: "[h, w]", 3: "[d, h, w]", None: "[range]"}[
            signature.dimensions
        ]
        names = [p.name or f"argument{n}" for n, p in enumerate(signature.parameters, 1)]
        return f"{self.name}{sizes}({', '.join(names)})"

    def __reduce__(self) -> tuple[object, ...]:
        definition = self._definition
        return Kernel, (definition.program, definition.signature, definition.is_instance)

    def __repr__(self) -> str:
        return f"<kernel {self._usage()}>"
