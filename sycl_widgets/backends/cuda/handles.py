"""GPUs and their slices, as `DeviceHandle`s."""

from __future__ import annotations

import functools
import itertools
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from cuda.bindings import driver

from sycl_widgets.backends.cuda import description, slicing, toolkit
from sycl_widgets.backends.cuda.contexts import OnGpu, context_of
from sycl_widgets.backends.cuda.failures import UPDATE_DRIVER, checked
from sycl_widgets.backends.interface import CodeFacts, Facts, SplitOffers, Target
from sycl_widgets.errors import SyclError

if TYPE_CHECKING:
    from sycl_widgets._native.queue import Queue
    from sycl_widgets.backends.bridge import Bridge

_OLDEST_DRIVER = 12000  # for the assembler's machine code
_OLDEST_CAPABILITY = (7, 5)  # the compiler's target
_GPU_SCORE = 500


def list_gpus(may_be_hidden: bool) -> list[CudaHandle]:
    try:
        version = checked(driver.cuDriverGetVersion(), "start")
    except (RuntimeError, OSError):
        raise SyclError(
            "NVIDIA's kernel driver is here, but its libcuda.so.1 does not load. Install the "
            "driver's compute libraries, or in a container start it with `--gpus all`."
        ) from None
    if version < _OLDEST_DRIVER:
        raise SyclError(
            f"NVIDIA's driver is older than 525, the first for CUDA 12. {UPDATE_DRIVER}"
        )
    started = driver.cuInit(0)
    if started[0] == driver.CUresult.CUDA_ERROR_NO_DEVICE and may_be_hidden:
        return []  # hidden on purpose
    checked(started, "start")
    count = checked(driver.cuDeviceGetCount(), "start")
    return [CudaHandle(n, description.lasting_properties(n)) for n in range(count)]


class CudaHandle(OnGpu):
    """A whole GPU, or with `groups` the slice that is made of those."""

    aspects = frozenset(description.ASPECTS)

    def __init__(
        self, ordinal: int, properties: dict[str, Any], groups: Sequence[Any] = ()
    ) -> None:
        self.ordinal = ordinal
        self._properties = properties
        self._groups = groups
        self._capability = tuple(map(int, properties["compute_capability"].split(".")))
        self._group_size = slicing.group_size(self._capability[0])
        self.target = Target(
            False, properties["architecture"], ends_anywhere=True, reads_ahead=True
        )
        self.facts = Facts(
            name=properties["name"],
            backend="cuda",
            device_type="gpu",
            compute_units=properties["max_compute_units"],
            global_mem_size=properties["global_mem_size"],
            score=_GPU_SCORE,
            uuid=properties["uuid"],
            pci_address=properties["pci_address"],
        )

    @property
    def unusable_reason(self) -> str | None:
        if self._capability >= _OLDEST_CAPABILITY:
            return None
        return "its compute capability is {}.{}, and kernels need {}.{}".format(
            *self._capability, *_OLDEST_CAPABILITY
        )

    @functools.cached_property
    def split_offers(self) -> SplitOffers:
        size = self._group_size
        most = self.facts.compute_units // size
        if most < 2 or checked(driver.cuDriverGetVersion()) < slicing.OLDEST_DRIVER:
            return SplitOffers()
        return SplitOffers(True, True, max_children=most, min_units=size, unit_step=size)

    def describe(self) -> dict[str, object]:
        offers = self.split_offers
        return {
            **self._properties,
            **description.managed_properties(self._properties["uuid"]),
            "partition_max_sub_devices": offers.max_children,
            "partition_properties": ("partition_equally", "partition_by_counts") * bool(offers),
        }

    @functools.cached_property
    def _smallest_groups(self) -> Sequence[Any]:
        most = self.split_offers.max_children
        return self._groups or slicing.smallest_groups(self.ordinal, self._group_size, most)

    def split(self, counts: Sequence[int]) -> list[CudaHandle]:
        size, groups = self._group_size, self._smallest_groups
        if sum(counts) > size * len(groups):
            raise SyclError(f"only {size * len(groups)} of its multiprocessors can be in slices")
        ends = [0, *itertools.accumulate(count // size for count in counts)]
        return [
            CudaHandle(self.ordinal, {**self._properties, "max_compute_units": n}, groups[a:b])
            for n, (a, b) in zip(counts, itertools.pairwise(ends), strict=True)
        ]

    def split_by_affinity(self, domain: str) -> list[CudaHandle]:
        raise SyclError(f"an NVIDIA GPU has no {domain} domains")

    def translate(self, code: bytes) -> bytes:
        from sycl_widgets.backends.cuda.nvvm import to_ptx

        with toolkit.assembler(self.target.architecture) as assemble:
            return assemble(to_ptx(code))

    def examine(self, code: bytes, group_items: int, local_bytes: int) -> CodeFacts:
        from sycl_widgets.backends.cuda.occupancy import facts_in

        said: list[bytes] = []
        with toolkit.assembler(self.target.architecture, said.append) as assemble:
            assemble(self.listing(code).encode())
        return facts_in(said[-1].decode(errors="replace"), self.ordinal, group_items, local_bytes)

    def listing(self, code: bytes) -> str:
        from sycl_widgets.backends.cuda.nvvm import to_ptx

        return to_ptx(code).decode()

    @functools.cached_property
    def bridge(self) -> Bridge:
        from sycl_widgets.backends.cuda import arrays

        return arrays

    def open_queue(self) -> Queue:
        from sycl_widgets._native.cuda_queue import CudaQueue

        context = context_of(self.ordinal)
        green = slicing.green_context(self.ordinal, self._groups) if self._groups else 0
        return CudaQueue(context, green, self._properties)
