"""A GPU's properties under SYCL's names. None of them needs a context."""

from __future__ import annotations

import uuid
from typing import Any

from cuda.bindings import driver

from sycl_widgets.backends.cuda.failures import checked

ASPECTS = (
    "gpu",
    "fp16",
    "fp64",
    "atomic64",
    "queue_profiling",
    "usm_device_allocations",
    "usm_host_allocations",
)

_ORDERS = ("relaxed", "acquire", "release", "acq_rel", "seq_cst")
_SCOPES = ("work_item", "sub_group", "work_group", "device", "system")
_IEEE = ("denorm", "inf_nan", "round_to_nearest", "round_to_zero", "round_to_inf", "fma")

_SAME_FOR_ALL: dict[str, object] = {
    "backend": "cuda",
    "device_type": "gpu",
    "vendor": "NVIDIA Corporation",
    "vendor_id": 0x10DE,
    "platform_name": "NVIDIA CUDA",
    "is_available": True,
    "address_bits": 64,
    "is_endian_little": True,
    "global_mem_cache_type": "read_write",
    "global_mem_cache_line_size": 128,
    "local_mem_type": "local",
    "max_work_item_dimensions": 3,
    "max_parameter_size": 4096,
    **{f"{width}_fp_config": _IEEE for width in ("single", "double")},
    **{f"atomic_{of}_order_capabilities": _ORDERS for of in ("memory", "fence")},
    **{f"atomic_{of}_scope_capabilities": _SCOPES for of in ("memory", "fence")},
    "aspects": ASPECTS,
}


def attribute(ordinal: int, name: str) -> int:
    which = getattr(driver.CUdevice_attribute, f"CU_DEVICE_ATTRIBUTE_{name}")
    return int(checked(driver.cuDeviceGetAttribute(which, ordinal)))


def lasting_properties(ordinal: int) -> dict[str, Any]:
    def ask(name: str) -> int:
        return attribute(ordinal, name)

    major, minor = ask("COMPUTE_CAPABILITY_MAJOR"), ask("COMPUTE_CAPABILITY_MINOR")
    version = checked(driver.cuDriverGetVersion())
    memory = checked(driver.cuDeviceTotalMem(ordinal))
    memory_khz, bus_bits = ask("MEMORY_CLOCK_RATE"), ask("GLOBAL_MEMORY_BUS_WIDTH")
    name = checked(driver.cuDeviceGetName(256, ordinal)).partition(b"\0")[0]
    return {
        "name": name.decode(errors="replace").strip(),
        **_SAME_FOR_ALL,
        "architecture": f"sm_{major}{minor}",
        "compute_capability": f"{major}.{minor}",
        "backend_version": f"{version // 1000}.{version % 1000 // 10}",
        "uuid": bytes(checked(driver.cuDeviceGetUuid(ordinal)).bytes).hex(),
        "pci_address": "{:04x}:{:02x}:{:02x}.0".format(
            ask("PCI_DOMAIN_ID"), ask("PCI_BUS_ID"), ask("PCI_DEVICE_ID")
        ),
        "max_compute_units": ask("MULTIPROCESSOR_COUNT"),
        "max_clock_frequency": ask("CLOCK_RATE") // 1000,
        "gpu_hw_threads_per_compute_unit": ask("MAX_THREADS_PER_MULTIPROCESSOR"),
        "global_mem_size": memory,
        "max_mem_alloc_size": memory,
        "global_mem_cache_size": ask("L2_CACHE_SIZE"),
        "local_mem_size": ask("MAX_SHARED_MEMORY_PER_BLOCK_OPTIN"),
        "max_constant_buffer_size": ask("TOTAL_CONSTANT_MEMORY"),
        "error_correction_support": bool(ask("ECC_ENABLED")),
        "host_unified_memory": bool(ask("INTEGRATED")),
        "memory_clock_rate": memory_khz // 1000,
        "memory_bus_width": bus_bits,
        "max_mem_bandwidth": 2 * memory_khz * 1000 * bus_bits // 8,  # two transfers to a cycle
        "max_work_group_size": ask("MAX_THREADS_PER_BLOCK"),
        "max_work_item_sizes": tuple(ask(f"MAX_BLOCK_DIM_{axis}") for axis in "ZYX"),
        "max_work_groups": tuple(ask(f"MAX_GRID_DIM_{axis}") for axis in "ZYX"),
        "max_num_sub_groups": ask("MAX_THREADS_PER_BLOCK") // ask("WARP_SIZE"),
        "sub_group_sizes": (ask("WARP_SIZE"),),
        "kernels_have_time_limit": bool(ask("KERNEL_EXEC_TIMEOUT")),
    }


def managed_properties(gpu_uuid: str) -> dict[str, object]:
    """From the management library, as CUDA tells free memory only inside a context."""
    import pynvml

    found: dict[str, object] = {}
    try:
        pynvml.nvmlInit()
        found["driver_version"] = pynvml.nvmlSystemGetDriverVersion()
        try:
            gpu = pynvml.nvmlDeviceGetHandleByUUID(f"GPU-{uuid.UUID(gpu_uuid)}")
        except pynvml.NVMLError:
            gpu = pynvml.nvmlDeviceGetHandleByUUID(f"MIG-{uuid.UUID(gpu_uuid)}")
        found["free_memory"] = pynvml.nvmlDeviceGetMemoryInfo(gpu).free
    except pynvml.NVMLError:
        pass  # some containers leave that library out
    return found
