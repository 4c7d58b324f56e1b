"""Follow each GPU on the PCI bus up to the device list, and say where it gets lost."""

from __future__ import annotations

import grp
import os
from collections.abc import Collection, Iterator
from pathlib import Path

from sycl_widgets import backends
from sycl_widgets.backends.interface import GpuMaker
from sycl_widgets.doctor.findings import Finding

_DISPLAY_CONTROLLER = "0x03"


def check_gpus(listed_vendors: Collection[str], root: Path = Path("/")) -> Iterator[Finding]:
    """`listed_vendors` are the vendor names of the GPUs that the drivers do offer."""
    makers = {m.pci_vendor: m for backend in backends.all_backends() for m in backend.GPU_MAKERS}
    for slot in sorted(root.glob("sys/bus/pci/devices/*")):
        try:
            kind, vendor = ((slot / name).read_text().strip() for name in ("class", "vendor"))
        except OSError:
            continue
        if not kind.startswith(_DISPLAY_CONTROLLER) or vendor not in makers:
            continue
        maker = makers[vendor]
        is_listed = any(_is_maker(maker, name) for name in listed_vendors)
        if finding := _check_gpu(slot, maker, is_listed, root / "dev"):
            # A second GPU of a working make is often left out on purpose.
            yield finding._replace(is_problem=finding.is_problem and not is_listed)


def _is_maker(maker: GpuMaker, vendor_name: str) -> bool:
    return maker.name.lower() in vendor_name.lower().replace("advanced micro devices", "amd")


def _check_gpu(slot: Path, maker: GpuMaker, is_listed: bool, dev: Path) -> Finding | None:
    gpu = f"The {maker.name} GPU at PCI address {slot.name}"
    if not (slot / "driver").is_symlink():
        return Finding(f"{gpu} has no kernel driver.", maker.install_kernel_driver)
    driver = (slot / "driver").readlink().name
    if driver not in maker.kernel_drivers:
        return Finding(
            f"{gpu} is held by the kernel driver {driver}, and computing needs "
            f"{' or '.join(maker.kernel_drivers)}.",
            maker.install_kernel_driver,
        )
    render_nodes = [f"dri/{node.name}" for node in slot.glob("drm/renderD*")]
    for node in (dev / name for name in maker.nodes or render_nodes):
        if not node.exists():
            return Finding(
                f"{gpu} has a driver, but its device file {node} is not here.",
                f"In a container, start it with `{maker.container_option}`. Under a scheduler, "
                "ask for a GPU in the job.",
            )
        if not os.access(node, os.R_OK | os.W_OK):
            return Finding(
                f"{gpu} is closed to you: no permission to read and write {node}.",
                f"Run `sudo usermod -aG {_group_of(node)} $USER`, then log out and in again.",
            )
    if is_listed:
        return None
    return Finding(
        f"{gpu} has its kernel driver, but no compute driver offers it.",
        maker.install_compute_driver,
        is_problem=maker.can_run_kernels,
    )


def _group_of(node: Path) -> str:
    group_id = node.stat().st_gid
    try:
        return grp.getgrgid(group_id).gr_name
    except KeyError:
        return str(group_id)
