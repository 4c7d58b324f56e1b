"""What a back end's bridge to other array libraries provides."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable, Collection
from dataclasses import dataclass
from types import ModuleType
from typing import TYPE_CHECKING, Any, Protocol

from sycl_widgets.errors import SyclError

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

    from sycl_widgets._native.queue import Queue

HOST = (1, 0)  # DLPack's name for the host's memory


class BridgedDevice(Protocol):
    """What a bridge sees of a `sw.Device`."""

    @property
    def id(self) -> str: ...
    @property
    def handle(self) -> object: ...
    @property
    def queue(self) -> Queue: ...
    @property
    def parent_device(self) -> object | None: ...
    @property
    def unusable_reason(self) -> str | None: ...


Finder = Callable[[str], BridgedDevice]  # from a selector, as `sw.Device` does


@dataclass
class Foreign(ABC):
    """Device memory that another library holds. It stays valid for as long as `owner` lives."""

    owner: Any
    address: int  # of the first element
    shape: tuple[int, ...]
    strides: tuple[int, ...] | None  # in bytes; None is C order
    dtype: np.dtype[Any]
    writable: bool

    @abstractmethod
    def place(self, find: Finder) -> str:
        """Where it is, to follow "this array is": "on cuda:1"."""

    @abstractmethod
    def is_reachable_from(self, device: BridgedDevice) -> bool:
        """Whether that device's kernels and copies can use the address."""

    @abstractmethod
    def wait(self) -> None:
        """Block until the work that its library has queued on it is done."""

    @abstractmethod
    def to_host(self) -> NDArray[Any]:
        """A copy of its contents, whatever its strides. The caller has waited."""

    @property
    def is_untyped(self) -> bool:
        """Whether it is plain bytes, which serve for elements of any type."""
        return False

    @property
    def is_contiguous(self) -> bool:
        if self.strides is None or 0 in self.shape:
            return True
        expected = self.dtype.itemsize
        for length, stride in zip(self.shape[::-1], self.strides[::-1], strict=True):
            if length > 1 and stride != expected:
                return False
            expected *= length
        return True


class Bridge(Protocol):
    """A module with these members."""

    IS_SYCL_MEMORY: bool  # whether dpctl and dpnp can use its devices' memory

    def borrow(self, value: Any) -> Foreign:
        """Describe another library's array, without a copy and without waiting."""

    def namespace(self, device: BridgedDevice) -> ModuleType:
        """The library that does arithmetic there, set to make its arrays on that device."""

    def dlpack_device(self, device: BridgedDevice) -> tuple[int, int]:
        """DLPack's name for that device's memory. `BufferError` if it has none."""

    def wait_for_consumers(self, device: BridgedDevice, streams: Collection[Any]) -> None:
        """Block until other libraries have finished with what we exported from that device.

        `streams` holds each `stream` other than None that they gave to `__dlpack__`.
        """


def not_installed(library: str, package: str, device: BridgedDevice) -> SyclError:
    return SyclError(f"arithmetic on {device.id} needs {library}: pip install {package}")
