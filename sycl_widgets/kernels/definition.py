"""One kernel of a program, and which of its builds a launch takes."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from sycl_widgets._native.geometry import exceeds_int
from sycl_widgets._native.memory import Local
from sycl_widgets._native.plan import Plan
from sycl_widgets.compiler.signature import Signature
from sycl_widgets.compiler.source import Variant
from sycl_widgets.errors import CompileError
from sycl_widgets.hardware import Device
from sycl_widgets.kernels.program import Program
from sycl_widgets.kernels.scalars import scalars_among
from sycl_widgets.wording import counted


@dataclass(frozen=True, eq=False)
class Definition:
    program: Program
    signature: Signature
    is_instance: bool  # of a template

    def renewed(self) -> Definition:
        """The kernel of this name, as its program is built now."""
        name = self.signature.name
        images = self.program.build_now(Variant(name) if self.is_instance else None).images
        for signature in (k for image in images for k in image.kernels if k.name == name):
            return replace(self, signature=signature)
        raise CompileError(f"{name} is gone from the header that it was in. Run its cell again.")

    def in_order(self, arguments: tuple[Any, ...], named: Mapping[str, Any]) -> tuple[Any, ...]:
        """One argument for each parameter, from those given by position and by name."""
        if not named and len(arguments) == len(self.signature.parameters):
            return arguments
        names = [parameter.name for parameter in self.signature.parameters]
        rest = names[len(arguments) :]
        if len(arguments) <= len(names) and sorted(named) == sorted(rest):
            return (*arguments, *(named[name] for name in rest))
        stray = [name for name in named if name not in rest]
        listed = f" ({', '.join(names)})" if names and all(names) else ""
        fault = (
            f"got {stray[0]!r} " + ("twice" if stray[0] in names else "by name")
            if stray
            else f"got {len(arguments) + len(named)}"
        )
        count = counted(len(names), "argument")
        raise TypeError(f"{self.signature.name} takes {count}{listed}, and {fault}.")

    def plan(
        self, device: Device, sizes: object, arguments: Sequence[Any], *, sharded: bool = False
    ) -> Plan:
        """The build for that device and range, and for arguments in local memory or 0-d arrays."""
        name, local = self.signature.name, self._made_local(arguments)
        is_variant = self.signature.packed and (local or sharded or self.is_instance)
        variant = Variant(name, local, sharded) if is_variant else None
        wide = self.signature.narrow and exceeds_int(sizes)
        scalars = scalars_among(arguments, self.signature, device)
        return self.program.plan(device, name, variant, wide=wide, scalars=scalars)

    def _made_local(self, arguments: Sequence[Any]) -> tuple[int, ...]:
        if not self.signature.packed or Local not in map(type, arguments):
            return ()
        return tuple(
            position
            for position, parameter in enumerate(self.signature.parameters)
            if type(arguments[position]) is Local
            if parameter.kind != "value" and not parameter.local and not parameter.reducer
        )
