"""A kernel as users hold it."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np

from sycl_widgets._native.geometry import exceeds_int
from sycl_widgets._native.launch import Launchable
from sycl_widgets._native.memory import Local
from sycl_widgets._native.plan import Plan
from sycl_widgets.compiler.signature import Signature
from sycl_widgets.compiler.source import Variant
from sycl_widgets.hardware import Device
from sycl_widgets.kernels import elements, marshal
from sycl_widgets.kernels.program import Program

if TYPE_CHECKING:
    from sycl_widgets.kernels.checking.checked_kernel import CheckedKernel


class Distributed:
    """Base of arguments that lie on several devices, and so take charge of a launch."""

    def _launch(self, kernel: Kernel, sizes: object, arguments: tuple[Any, ...]) -> None:
        raise NotImplementedError


class Kernel(Launchable):
    """Launch it as `kernel[n](arguments)`. It runs on the active device."""

    def __init__(self, program: Program, signature: Signature, is_instance: bool = False) -> None:
        self._program = program
        self._signature = signature
        self._is_instance = is_instance  # of a template
        self.name = self.__name__ = signature.name
        self.__doc__ = f"{signature.declaration}\n\nLaunch: {self._usage()}"

    @property
    def dtypes(self) -> dict[str, np.dtype[Any]]:
        """The dtype that each parameter takes, with the layout that the compiler gave a struct."""
        return {
            parameter.name or str(position): elements.dtype_of(parameter.element)
            for position, parameter in enumerate(self._signature.parameters)
            if parameter.element is not None
        }

    @property
    def check(self) -> CheckedKernel:
        """`kernel.check[n](...)` tries a launch on copies, in another process, for overruns."""
        from sycl_widgets.kernels.checking.checked_kernel import CheckedKernel

        return CheckedKernel(self)

    def _plan(
        self, device: Device, sizes: object, arguments: tuple[Any, ...], *, sharded: bool = False
    ) -> Plan:
        """The build for that device and range, and for the arguments that are in local memory."""
        parameters = self._signature.parameters
        local = tuple(
            position
            for position, (parameter, value) in enumerate(zip(parameters, arguments, strict=True))
            if isinstance(value, Local) and parameter.kind != "value" and not parameter.local
        )
        wide = device.handle.target.cpu and exceeds_int(sizes)
        is_variant = self._signature.packed and (local or sharded or wide or self._is_instance)
        variant = Variant(self.name, local, sharded, wide) if is_variant else None
        return self._program.plan(device, self.name, variant)

    def _launch(
        self, device: Device, sizes: object, arguments: tuple[Any, ...], named: dict[str, Any]
    ) -> None:
        arguments = marshal.in_order(self._signature, arguments, named)
        for value in arguments:
            if isinstance(value, Distributed):
                value._launch(self, sizes, arguments)
                return
        plan = self._plan(device, sizes, arguments)
        self._prefer(plan)
        marshal.launch(plan, sizes, arguments)

    def _usage(self) -> str:
        signature = self._signature
        sizes = {0: "", 1: "[n]", 2: "[h, w]", 3: "[d, h, w]", None: "[range]"}[
            signature.dimensions
        ]
        names = [p.name or f"argument{n}" for n, p in enumerate(signature.parameters, 1)]
        return f"{self.name}{sizes}({', '.join(names)})"

    def __reduce__(self) -> tuple[object, ...]:
        return Kernel, (self._program, self._signature, self._is_instance)

    def __repr__(self) -> str:
        return f"<kernel {self._usage()}>"
