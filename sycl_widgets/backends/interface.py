"""All that the layers above know of a back end: it lists devices, which describe and split."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, NamedTuple, Protocol

if TYPE_CHECKING:
    from sycl_widgets._native.queue import Queue
    from sycl_widgets.backends.bridge import Bridge


class Target(NamedTuple):
    """What to compile for. `architecture` changes whenever the machine code would."""

    cpu: bool
    architecture: str = ""
    ends_anywhere: bool = False  # whether a barrier goes on without the work-items that have ended
    reads_ahead: bool = False  # whether it takes a load marked as constant to pass any store


class Facts(NamedTuple):
    """What listing and matching need of a device. Cheap to get, and it never changes."""

    name: str
    backend: str  # as a selector spells it: "opencl", "level_zero", "cuda"
    device_type: str  # "cpu", "gpu", "accelerator" or "custom"
    compute_units: int
    global_mem_size: int
    score: int  # the default selector's: 300 for a CPU, 500 for a GPU, negative if rejected
    uuid: str | None = None  # 32 hex digits; equal where two back ends see the same hardware
    pci_address: str | None = None  # "0000:3a:00.0"
    hierarchy_mode: str | None = None  # whether roots are tiles or cards, where that is a setting


class SplitOffers(NamedTuple):
    """The splits that a device supports. False if there are none."""

    equal: bool = False  # `parts=` and `units=`
    counts: bool = False
    affinity: tuple[str, ...] = ()
    max_children: int = 0
    min_units: int = 1  # the smallest child; a multiple of `unit_step`
    unit_step: int = 1  # each child's compute units are a multiple of this

    def __bool__(self) -> bool:
        return self.equal or self.counts or bool(self.affinity)


class CodeFacts(NamedTuple):
    """What a driver tells of one kernel's machine code. None where it has no such thing to tell."""

    vector_width: int | None = None  # 1 if it is not vectorised
    gathers: int = 0  # vector loads and stores that go element by element
    registers: int | None = None  # for each work-item
    spilled_bytes: int = 0
    occupancy: float | None = None  # the share of a compute unit's work-items that it can use
    occupancy_limit: str = ""  # what keeps that below 1


class DeviceHandle(Protocol):
    """One device or sub-device. Failures are raised as `SyclError`, with the driver's message."""

    @property
    def facts(self) -> Facts: ...

    @property
    def aspects(self) -> frozenset[str]:
        """SYCL aspect names, such as "fp64"."""

    @property
    def target(self) -> Target: ...

    @property
    def unusable_reason(self) -> str | None:
        """Why it cannot run SYCL kernels, as a clause: "its driver cannot load SPIR-V"."""

    @property
    def split_offers(self) -> SplitOffers: ...

    def describe(self) -> dict[str, object]:
        """Every answer that the driver gives now: JSON-able, under SYCL's descriptor names."""

    def split(self, counts: Sequence[int]) -> Sequence[DeviceHandle]:
        """One child for each count. The request fits `split_offers` and is made only once."""

    def split_by_affinity(self, domain: str) -> Sequence[DeviceHandle]:
        """The children along one of `split_offers.affinity`. Also made only once."""

    def translate(self, code: bytes) -> bytes:
        """SPIR-V to what its queue loads. Called in the compile worker, as it may crash."""

    def examine(self, code: bytes, group_items: int, local_bytes: int) -> CodeFacts:
        """Of one kernel's SPIR-V, in work-groups with that much of each. Also in the worker."""

    def listing(self, code: bytes) -> str:
        """The generated code as text. Likewise."""

    @property
    def bridge(self) -> Bridge:
        """To the other libraries that keep arrays on such a device."""

    def open_queue(self) -> Queue: ...


class PlatformListing(NamedTuple):
    """A driver and its root devices."""

    name: str
    devices: Sequence[DeviceHandle]


class GpuMaker(NamedTuple):
    """What the doctor needs to follow a make of GPU from the PCI bus up to a back end."""

    name: str
    pci_vendor: str
    kernel_drivers: tuple[str, ...]
    install_kernel_driver: str
    install_compute_driver: str
    container_option: str
    nodes: tuple[str, ...] = ()  # device files that it needs in place of its render node
    can_run_kernels: bool = True


class Backend(Protocol):
    """A module that is quick to import, and loads no driver until it is asked for its devices."""

    GPU_MAKERS: tuple[GpuMaker, ...]
    HIDING_VARIABLES: dict[str, str]  # those that hide its devices, each with its effect in words

    def list_platforms(self) -> Sequence[PlatformListing]:
        """Called once in a process."""

    def bridge_for(self, array: object) -> Bridge | None:
        """Its bridge, if that is another library's array on its kind of device."""


class DriverBackend(Backend, Protocol):
    """One for hardware that the SYCL runtime may not see."""

    DRIVER_FILES: tuple[str, ...]  # its kernel driver makes at least one of them
    VISIBILITY_VARIABLE: str  # lists the devices that a program sees, which numbers them from 0

    def visibility_for(self, number: int, visible: str | None) -> str:
        """The value of that variable that leaves just one of the devices which `visible` shows."""

    def has_read_visibility(self) -> bool:
        """Whether some library has started its driver, which reads that variable only once."""

    def why_missing(self) -> str | None:
        """Why its listing came to nothing: a sentence for the cause, then the cure."""
