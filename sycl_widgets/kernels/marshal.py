"""The general launch: checks every argument, brings it to the device, and queues the kernel."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

import numpy as np

from sycl_widgets._native.memory import Local, Span
from sycl_widgets._native.plan import Plan
from sycl_widgets.arrays.array import Array, moving
from sycl_widgets.arrays.layout import refuse_masked
from sycl_widgets.compiler.signature import Signature
from sycl_widgets.errors import KernelError
from sycl_widgets.interop.bridges import borrow
from sycl_widgets.interop.dlpack import host_view
from sycl_widgets.interop.interface import Foreign
from sycl_widgets.kernels.binding import Binder, describe
from sycl_widgets.kernels.borrowing import span_of
from sycl_widgets.kernels.staging import HostArgument, stage


def in_order(
    signature: Signature, arguments: tuple[Any, ...], named: Mapping[str, Any]
) -> tuple[Any, ...]:
    """One argument for each parameter, from those given by position and by name."""
    names = [parameter.name for parameter in signature.parameters]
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
    count = f"{len(names)} argument{'' if len(names) == 1 else 's'}"
    raise TypeError(f"{signature.name} takes {count}{listed}, and {fault}.")


def launch(plan: Plan, sizes: object, arguments: tuple[Any, ...]) -> None:
    plan.check_range(sizes)
    device = plan.stream.device
    ready = list(arguments)
    on_host: dict[int, HostArgument] = {}
    on_device: dict[int, tuple[int, ...]] = {}
    borrowed: list[Foreign] = []
    for position, (binder, value) in enumerate(zip(plan.binders, arguments, strict=True)):
        if binder.parameter.kind == "value":
            binder.pack(value)
        elif binder.parameter.local or isinstance(value, Local):
            ready[position] = bind_local(plan, position, value)
        elif isinstance(value, Array):
            on_device[position] = _shape(plan, position, value)
        elif not isinstance(value, np.ndarray) and (foreign := borrow(value)):
            ready[position] = span_of(binder, foreign, device)
            borrowed.append(foreign)
        else:
            array = host_array(binder, value)
            on_host[position] = HostArgument(binder, array, _shape(plan, position, array))
    plan.stream.require_ready()
    for foreign in borrowed:
        foreign.wait()
    afterwards = stage(list(on_host.values()), device) if on_host else []
    # Whoever else can see an argument must find the results there, or hear of the fault first.
    is_watched = bool(on_host or borrowed)
    for position, argument in on_host.items():
        ready[position] = argument.span
    # Copies go back even after a fault, as writes in place would have stayed.
    try:
        with moving:
            for position, shape in on_device.items():
                block = arguments[position]._bring_to(device)
                is_watched |= arguments[position]._await_consumers()
                ready[position] = Span(block.address, shape, block)
            plan.launch(sizes, tuple(ready), attend=is_watched)
        if is_watched:
            plan.stream.finish_own()
    except KernelError:
        if not plan.stream.interrupted:
            for step in afterwards:
                step()
        raise
    for step in afterwards:
        step()


def _shape(
    plan: Plan, position: int, array: Array | np.ndarray[Any, Any] | Local
) -> tuple[int, ...]:
    shape = plan.binders[position].shape_of(array.dtype, array.shape)
    if shape == array.shape and array.dtype.isnative:
        plan.dtypes[position] = array.dtype  # the quick path knows a dtype by its identity
    return shape


def bind_local(plan: Plan, position: int, value: object) -> Local:
    binder = plan.binders[position]
    if not binder.parameter.local:
        raise TypeError(f"{binder.label} is in global memory, so it takes an array, not sw.local.")
    if not isinstance(value, Local):
        raise TypeError(
            f"{binder.label} is in local memory, so it takes sw.local(shape, dtype), "
            f"not {describe(value)}."
        )
    return Local(_shape(plan, position, value), plan.dtypes[position], value.nbytes)


def host_array(binder: Binder, value: Any) -> np.ndarray[Any, Any]:
    """`value` as a NumPy array over the same memory, or as a copy if it is only read."""
    refuse_masked(value)
    if isinstance(value, np.ndarray):
        return np.asarray(value)
    try:
        if (view := host_view(value)) is not None:
            return view
    except TypeError as error:
        raise TypeError(f"{binder.label}: {error}") from None
    if not isinstance(value, list | tuple | str | np.generic | int | float | complex | None):
        try:
            array = np.asarray(value, copy=False if binder.writes else None)
        except (TypeError, ValueError):
            pass
        else:
            if not array.dtype.hasobject:
                return array
    if getattr(value, "shape", None):
        kind = f"{type(value).__module__}.{type(value).__name__}"
        raise TypeError(
            f"{binder.label} cannot reach the memory of a {kind}. Copy it to a NumPy array."
        )
    wanted = "" if binder.dtype is None or binder.dtype.names else f", dtype=np.{binder.dtype.base}"
    raise TypeError(
        f"{binder.label} takes an array, not {describe(value)}. "
        f"Make one with np.array(...{wanted})."
    )
