"""The back end over the SYCL runtime."""

from __future__ import annotations

import os
from collections.abc import Sequence
from functools import cache, cached_property
from typing import TYPE_CHECKING, Any

from sycl_widgets.backends.interface import (
    CodeFacts,
    Facts,
    GpuMaker,
    PlatformListing,
    SplitOffers,
    Target,
)
from sycl_widgets.backends.libraries import load_runtime
from sycl_widgets.errors import SyclError

if TYPE_CHECKING:
    from sycl_widgets._native.queue import Queue
    from sycl_widgets._native.sycl_device import SyclDevice
    from sycl_widgets.backends.bridge import Bridge

# The runtime adds this once any library, such as dpnp, has loaded kernels that suit a device.
# It would lift the CPU above another back end's GPU, depending on the order of imports.
_HAS_CODE_BONUS = 1000
_USM = "__sycl_usm_array_interface__"

HIDING_VARIABLES = {
    "SYCL_DEVICE_ALLOWLIST": "the SYCL runtime lists only the devices that it describes",
    "ZE_AFFINITY_MASK": "Level Zero lists only the GPUs and tiles that it numbers",
}
GPU_MAKERS: tuple[GpuMaker, ...] = (
    GpuMaker(
        "Intel",
        "0x8086",
        ("i915", "xe"),
        "Load it with `sudo modprobe i915` or `xe`. A new GPU may need a newer Linux.",
        "Install Intel's compute runtime (on Debian and Ubuntu: `sudo apt install intel-opencl-icd "
        "libze1 libze-intel-gpu1`), then restart the kernel.",
        "--device /dev/dri",
    ),
    GpuMaker(
        "AMD",
        "0x1002",
        ("amdgpu",),
        "Load it with `sudo modprobe amdgpu`.",
        "The SYCL runtime on PyPI has no adapter for AMD GPUs. ROCm's OpenCL driver would list it, "
        "but cannot run SYCL kernels.",
        "--device /dev/kfd --device /dev/dri",
        nodes=("kfd",),
        can_run_kernels=False,
    ),
)


def list_platforms() -> list[PlatformListing]:
    load_runtime()
    from sycl_widgets._native.sycl_device import platforms

    return [
        PlatformListing(_text(devices[0], "platform_name"), [SyclHandle(d) for d in devices])
        for devices in platforms()
    ]


def bridge_for(array: Any) -> Bridge | None:
    # Asking the class first saves building the description twice.
    return _bridge() if hasattr(type(array), _USM) or hasattr(array, _USM) else None


@cache
def _bridge() -> Bridge:
    from sycl_widgets.backends import sycl_arrays

    return sycl_arrays


def _text(native: SyclDevice, query: str) -> str:
    """A driver's string on one line, without the padding and control codes that some hold."""
    answer: str = native.query(query) or ""
    return " ".join("".join(c if c.isprintable() else " " for c in answer).split())


class SyclHandle:
    """A `DeviceHandle` for a `sycl::device`."""

    def __init__(self, native: SyclDevice) -> None:
        self.native = native

    @cached_property
    def facts(self) -> Facts:
        query = self.native.query
        backend, uuid = query("backend"), query("uuid")
        score = self.native.score
        hierarchy_mode = os.environ.get("ZE_FLAT_DEVICE_HIERARCHY") or "FLAT"
        return Facts(
            name=_text(self.native, "name"),
            backend=backend,
            device_type=query("device_type") or "custom",
            compute_units=query("max_compute_units") or 0,
            global_mem_size=query("global_mem_size") or 0,
            score=score - _HAS_CODE_BONUS if score >= _HAS_CODE_BONUS else score,
            uuid=uuid if uuid and int(uuid, 16) else None,
            pci_address=query("pci_address"),
            hierarchy_mode=hierarchy_mode if backend == "level_zero" else None,
        )

    @cached_property
    def aspects(self) -> frozenset[str]:
        return frozenset(self.native.query("aspects"))

    @cached_property
    def target(self) -> Target:
        architecture = f"{self.facts.name} {_text(self.native, 'driver_version')}"
        return Target(self.facts.device_type == "cpu", architecture)

    @cached_property
    def unusable_reason(self) -> str | None:
        query = self.native.query
        if query("is_available") is False:
            return "its driver reports it as unavailable"
        if self.facts.backend not in ("opencl", "level_zero"):
            return f"the runtime's {self.facts.backend} adapter does not load SPIR-V"
        if "usm_device_allocations" not in self.aspects:
            return "its driver has no unified shared memory (USM)"
        if self.facts.backend == "opencl" and "cl_khr_il_program" not in (
            query("extensions") or ()
        ):
            return "its driver does not load SPIR-V"
        return None

    @cached_property
    def split_offers(self) -> SplitOffers:
        query = self.native.query
        max_children = query("partition_max_sub_devices")
        if not max_children:
            return SplitOffers()
        ways = query("partition_properties") or ()
        by_affinity = "partition_by_affinity_domain" in ways
        return SplitOffers(
            equal="partition_equally" in ways or "partition_by_counts" in ways,
            counts="partition_by_counts" in ways,
            affinity=(by_affinity and query("partition_affinity_domains")) or (),
            max_children=max_children,
        )

    def describe(self) -> dict[str, object]:
        from sycl_widgets._native.sycl_device import QUERIES

        answers = ((name, self.native.query(name)) for name in QUERIES)
        return {
            name: _text(self.native, name) if isinstance(answer, str) else answer
            for name, answer in answers
            if answer is not None
        }

    def split(self, counts: Sequence[int]) -> list[SyclHandle]:
        # Counts say exactly what is meant, and grant one child of all units, which "equally" fails.
        if self.split_offers.counts:
            children = self.native.split_by_counts(counts)
        else:
            children = self.native.split_equally(counts[0])[: len(counts)]
        return [SyclHandle(child) for child in children]

    def split_by_affinity(self, domain: str) -> list[SyclHandle]:
        return [SyclHandle(child) for child in self.native.split_by_affinity(domain)]

    def translate(self, code: bytes) -> bytes:
        from sycl_widgets._native.sycl_queue import translate

        return translate(self.native, code)

    def examine(self, code: bytes, group_items: int, local_bytes: int) -> CodeFacts:
        from sycl_widgets._native.sycl_queue import build_log
        from sycl_widgets.backends.cpu_code import facts_in

        return facts_in(build_log(self.native, code))

    def listing(self, code: bytes) -> str:
        from sycl_widgets.backends.cpu_code import disassembled

        if not self.target.cpu:
            raise SyclError(f"the driver of {self.facts.name} does not show its code.")
        return disassembled(self.translate(code))

    @property
    def bridge(self) -> Bridge:
        return _bridge()

    def open_queue(self) -> Queue:
        from sycl_widgets._native.sycl_queue import SyclQueue

        return SyclQueue(self.native)
