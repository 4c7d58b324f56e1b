"""Run every check. Nothing here needs a device, or even a runtime that loads."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from sycl_widgets import backends, selection
from sycl_widgets.backends import inheritance, libraries
from sycl_widgets.doctor import visibility
from sycl_widgets.doctor.drivers import check_drivers
from sycl_widgets.doctor.findings import Diagnosis, Finding
from sycl_widgets.doctor.gpus import check_gpus
from sycl_widgets.doctor.headers import check_headers
from sycl_widgets.errors import SyclError
from sycl_widgets.hardware import Device, devices
from sycl_widgets.hardware.tables import device_table
from sycl_widgets.selection.unrestricted import FreshListing, Sighting, list_afresh


def examine() -> Diagnosis:
    """Look from the PCI bus up to the compiler for what keeps a device from running kernels."""
    try:
        libraries.load_runtime()
    except SyclError as error:
        cause, _, cure = str(error).rpartition(". ")
        return Diagnosis(["Runtime: not loaded"], [Finding(f"{cause}.", cure)])

    roots: Sequence[Device] = ()
    runtime_error = None
    try:
        roots = devices()
    except SyclError as error:
        runtime_error = str(error)
    listed = [Sighting.of(device) for device in roots]
    fresh = list_afresh() or FreshListing(listed, listed)
    expected = fresh.roots
    if inheritance.start().restrictions[inheritance.SELECTOR_VARIABLE] is not None:
        expected = (list_afresh(keep_selector=True) or FreshListing(listed, listed)).roots

    findings = [
        *visibility.check_selector(expected, runtime_error, fresh),
        *visibility.check_start(listed, expected),
        *check_drivers(),
        *check_gpus({seen.vendor for seen in fresh.roots if seen.device_type == "gpu"}),
        *_check_listing(),
        *_check_devices(roots),
        *check_headers(libraries.library_dir().parent / "include"),
        *visibility.check_other_variables(selection.selected() is not None),
    ]
    if not roots and not any(finding.is_problem for finding in findings):
        findings.append(
            Finding(
                f"The runtime lists no device. {runtime_error or ''}".strip(),
                "See the notes here, if any. Intel's CPU driver needs an x86-64 processor with "
                "SSE4.2; with OCL_ICD_ENABLE_TRACE=1 set, the loader says why it drops a driver.",
            )
        )
    return Diagnosis(_summary(roots), findings)


def _check_listing() -> Iterator[Finding]:
    for trouble in backends.listing_troubles():
        cause, _, cure = trouble.partition(". ")
        yield Finding(f"{cause}.", cure)


def _check_devices(roots: Sequence[Device]) -> Iterator[Finding]:
    usable = [device for device in roots if device.unusable_reason is None]
    instead = f"Select another device, such as {Device().id}, or install" if usable else "Install"
    for device in roots:
        if device.unusable_reason is not None:
            yield Finding(
                f"{device.id} ({device.name}) is listed but cannot run SYCL kernels: "
                f"{device.unusable_reason}.",
                f"{instead} a driver for it that has SPIR-V and unified shared memory.",
                is_problem=not usable or device is selection.active_device().root,
            )


def _summary(roots: Sequence[Device]) -> list[str]:
    runtime = f"Runtime: {libraries.runtime_versions()}, in {libraries.library_dir()}"
    if not roots:
        return [runtime, "Devices: none"]
    return [runtime, "Devices:", device_table(roots), f"Active:  {selection.active_device().id}"]
