"""Checks that a kernel can use another library's device array where it lies."""

from __future__ import annotations

from sycl_widgets._native.memory import Span
from sycl_widgets.errors import KernelError
from sycl_widgets.hardware import Device
from sycl_widgets.interop.interface import Foreign
from sycl_widgets.kernels.binding import Binder

_CONTIGUOUS_COPY = {
    "dpnp": "dpnp.ascontiguousarray({})",
    "cupy": "cupy.ascontiguousarray({})",
    "torch": "{}.contiguous()",
}


def span_of(binder: Binder, foreign: Foreign, device: Device) -> Span:
    name = binder.parameter.name or "array"
    if not foreign.is_reachable_from(device):
        raise KernelError(
            f"{binder.label} is {foreign.place}, and the kernel runs on {device.id}. Another "
            f"library's memory never moves, so pass a copy: sw.asarray({name})"
        )
    if foreign.is_untyped:
        shape = _shape_of_bytes(binder, foreign.shape[0])
    else:
        shape = binder.shape_of(foreign.dtype, foreign.shape)
    copy = f"sw.asarray({name})"
    if not foreign.is_contiguous:
        flaw = "is not contiguous in C order"
        library = type(foreign.owner).__module__.partition(".")[0]
        copy = _CONTIGUOUS_COPY.get(library, "sw.asarray({})").format(name)
    elif foreign.address % binder.alignment:
        flaw = f"does not start at a multiple of {binder.alignment} bytes"
    elif not foreign.dtype.isnative:
        flaw = "has its bytes swapped"
    elif binder.writes and not foreign.writable:
        flaw = "is read-only, though the parameter is not const"
    else:
        return Span(foreign.address, shape, foreign.owner)
    raise TypeError(f"{binder.label} cannot be used in place, as it {flaw}. Pass a copy: {copy}")


def _shape_of_bytes(binder: Binder, nbytes: int) -> tuple[int, ...]:
    itemsize = 1 if binder.dtype is None else binder.dtype.itemsize
    if binder.parameter.rank > 1:
        raise TypeError(
            f"{binder.label} is a {binder.parameter.rank}-dimensional view, and plain memory has "
            "no shape. Give it one with dpnp.ndarray(shape, dtype, buffer=memory)."
        )
    if nbytes % itemsize:
        raise TypeError(
            f"{binder.label} has {itemsize} bytes to an element, and this memory's {nbytes:,} "
            "bytes are not a whole number of them."
        )
    return (nbytes // itemsize,)
