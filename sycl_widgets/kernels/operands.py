"""An array argument, wherever its memory is. Each kind of buffer has a subclass."""

from __future__ import annotations

import math
from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

import numpy as np
from numpy.typing import NDArray

from sycl_widgets._native.memory import Block, Span
from sycl_widgets.arrays import Array, asarray
from sycl_widgets.arrays.layout import raw_bytes
from sycl_widgets.arrays.residence import await_consumers, bring_to
from sycl_widgets.backends.bridge import Foreign
from sycl_widgets.errors import KernelError
from sycl_widgets.hardware import Device
from sycl_widgets.kernels.binding import Binder
from sycl_widgets.kernels.definition import Definition

Buffer = TypeVar("Buffer")

ALIGNMENT = 128  # of a block, which suits every type

_CONTIGUOUS_COPY = {
    "dpnp": "dpnp.ascontiguousarray({})",
    "cupy": "cupy.ascontiguousarray({})",
    "torch": "{}.contiguous()",
}


@dataclass(slots=True, eq=False)
class Operand(ABC, Generic[Buffer]):
    """Memory that has been checked against its parameter. `binder.writes` is its access."""

    binder: Binder
    buffer: Buffer
    dtype: np.dtype[Any]
    shape: tuple[int, ...]
    extents: tuple[int, ...]  # the shape in the parameter's elements, which may be several numbers
    strides: tuple[int, ...] | None = None  # in bytes; None is C order
    offset: int = 0  # in bytes, from the buffer's address to the first element

    @property
    def nbytes(self) -> int:
        return math.prod(self.shape) * self.dtype.itemsize

    @property
    @abstractmethod
    def address(self) -> int:
        """Of the first element. It tells where operands lie in relation to each other."""

    @property
    def is_plain(self) -> bool:
        """Whether its bytes are already as the kernel wants them."""
        is_aligned = self.address % self.binder.alignment == 0
        return self.strides is None and self.dtype.isnative and is_aligned

    @property
    def whole(self) -> object:
        """What it is a part of. Unless both are shared, only parts of one whole can overlap."""
        return self.buffer

    @property
    def is_shared(self) -> bool:
        """Whether other libraries can see it, and so may have made other views of it."""
        return True

    def needs_copy_for(self, device: Device) -> bool:
        """Whether a kernel there works on a copy. Raises if it can use it in neither way."""
        return False

    def wait(self) -> None:
        """Block until other libraries have done what they have queued on it."""

    @abstractmethod
    def in_place(self, device: Device) -> Span:
        """The memory itself, where it needs no copy. The caller holds `moving`."""

    @abstractmethod
    def for_reading(self, device: Device) -> Span:
        """Its contents as they are now, within that device's reach. It stays where it is."""

    @abstractmethod
    def to_host(self) -> NDArray[Any]:
        """Its contents, to be read only. The caller has waited."""

    def span_in(self, block: Block, offset: int) -> Span:
        return Span(block, block.address + offset, self.nbytes, self.extents)


@dataclass(slots=True, eq=False)
class HostOperand(Operand[NDArray[Any]]):
    """A NumPy array, or what NumPy can see without a copy."""

    start: int = 0  # the array's address, which is slow to ask for

    @property
    def address(self) -> int:
        return self.start

    def needs_copy_for(self, device: Device) -> bool:
        return not (device.queue.shares_host_memory and self.is_plain)

    def in_place(self, device: Device) -> Span:
        return Span(self.buffer, self.start, self.buffer.nbytes, self.extents)

    def for_reading(self, device: Device) -> Span:
        if not self.needs_copy_for(device):
            return self.in_place(device)
        plain = self.buffer if self.is_plain else plain_copy(self.buffer)
        if device.queue.shares_host_memory:
            return Span(plain, plain.ctypes.data, plain.nbytes, self.extents)
        block = Block(device, plain.nbytes)
        block.write(raw_bytes(plain))
        return self.span_in(block, 0)

    def to_host(self) -> NDArray[Any]:
        return self.buffer


class DeviceOperand(Operand[Array]):
    """A `sw.Array`."""

    __slots__ = ()

    @property
    def address(self) -> int:
        return self.buffer.block.address + self.offset

    @property
    def is_shared(self) -> bool:
        return self.buffer.block.exported

    @property
    def whole(self) -> object:
        return self.buffer.whole

    def needs_copy_for(self, device: Device) -> bool:
        return not self.is_plain

    def wait(self) -> None:
        await_consumers(self.buffer)

    def in_place(self, device: Device) -> Span:
        return self.span_in(bring_to(self.buffer, device), self.offset)

    def for_reading(self, device: Device) -> Span:
        block = self.buffer.block
        if block.stream.device is not device or block.exported or not self.is_plain:
            return self.span_in(self.buffer.to(device).block, 0)
        return self.span_in(block, self.offset)

    def to_host(self) -> NDArray[Any]:
        return self.buffer.numpy()


class ForeignOperand(Operand[Foreign]):
    """Another library's device array. It is used where it lies, or only read."""

    __slots__ = ()

    @property
    def address(self) -> int:
        return self.buffer.address + self.offset

    def needs_copy_for(self, device: Device) -> bool:
        binder, foreign = self.binder, self.buffer
        name = binder.parameter.name or "array"
        copy = "sw.asarray({})"
        if not foreign.is_reachable_from(device):
            raise KernelError(
                f"{binder.label} is {foreign.place(Device)}, and the kernel runs on {device.id}. "
                f"Another library's memory never moves, so pass a copy: {copy.format(name)}"
            )
        if self.strides is not None:
            flaw = "is not contiguous in C order"
            copy = _CONTIGUOUS_COPY.get(type(foreign.owner).__module__.partition(".")[0], copy)
        elif self.address % binder.alignment:
            flaw = f"does not start at a multiple of {binder.alignment} bytes"
        elif not self.dtype.isnative:
            flaw = "has its bytes swapped"
        elif binder.writes and not foreign.writable:
            flaw = "is read-only, though the parameter is not const"
        else:
            return False
        raise TypeError(
            f"{binder.label} cannot be used in place, as it {flaw}. "
            f"Pass a copy: {copy.format(name)}"
        )

    def wait(self) -> None:
        self.buffer.wait()

    def in_place(self, device: Device) -> Span:
        return Span(self.buffer.owner, self.address, self.nbytes, self.extents)

    def for_reading(self, device: Device) -> Span:
        return self.span_in(asarray(self.buffer.owner, device=device).block, 0)

    def to_host(self) -> NDArray[Any]:
        return self.buffer.to_host()


class Distributed:
    """Base of arrays that lie on several devices, and so take charge of a launch."""

    @property
    def shape(self) -> tuple[int, ...]:
        raise NotImplementedError

    @property
    def dtype(self) -> np.dtype[Any]:
        raise NotImplementedError

    def gather(self) -> NDArray[Any]:
        raise NotImplementedError

    def parts(self) -> dict[range, Array]:
        """Its rows as each device has them, to be read only."""
        raise NotImplementedError

    def __launch__(self, kernel: Definition, sizes: object, arguments: tuple[Any, ...]) -> None:
        raise NotImplementedError


class DistributedOperand(Operand[Distributed]):
    """A sharded array. No one device has it: its own launch gives each device a part."""

    __slots__ = ()

    @property
    def address(self) -> int:
        return self.offset

    @property
    def is_shared(self) -> bool:
        return False

    def in_place(self, device: Device) -> Span:
        raise TypeError(f"{self.binder.label} lies on several devices, not just on {device.id}.")

    for_reading = in_place

    def to_host(self) -> NDArray[Any]:
        return self.buffer.gather()


def plain_copy(array: NDArray[Any]) -> NDArray[Any]:
    """In C order, aligned, and in this machine's byte order."""
    memory = np.zeros(array.nbytes + ALIGNMENT, np.uint8)
    start = -memory.ctypes.data % ALIGNMENT
    plain = np.ndarray(array.shape, array.dtype.newbyteorder("="), memory, start)
    plain[...] = array
    return plain
