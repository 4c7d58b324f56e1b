"""Merges what the back ends list into the machine's one list of platforms."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from sycl_widgets import backends
from sycl_widgets.backends import inheritance
from sycl_widgets.backends.interface import DeviceHandle, Facts, PlatformListing
from sycl_widgets.errors import SelectorError, SyclError
from sycl_widgets.selectors import match, parse


class _Candidate(NamedTuple):
    backend: str
    device_type: str
    score: int
    handle: DeviceHandle


def list_platforms() -> list[PlatformListing]:
    """The runtime's platforms first, so that its devices keep the numbers that it gives them."""
    try:
        with inheritance.listing():
            runtime = backends.runtime_backend().list_platforms()
            others = [p for b in backends.present_driver_backends() for p in b.list_platforms()]
    except SyclError as error:
        raise SyclError(f"cannot list the devices: {error}\n{why_devices_are_missing()}") from error
    return merge(runtime, others, _restriction())


def _restriction() -> str | None:
    return inheritance.start().restrictions[inheritance.SELECTOR_VARIABLE]


def why_devices_are_missing() -> str:
    advice = "If a device is missing, %sycl_doctor or `sycl-widgets doctor` says why."
    advice = "\n".join([*backends.listing_troubles(), advice])
    if (restriction := _restriction()) is None:
        return advice
    return f"This process started under {inheritance.SELECTOR_VARIABLE}={restriction!r}. {advice}"


def merge(
    runtime: Sequence[PlatformListing], others: Sequence[PlatformListing], restriction: str | None
) -> list[PlatformListing]:
    """Add the devices of `others` that `restriction` allows.

    A runtime with its own adapter for such a back end sees the same hardware, so its copies go.
    """
    extra = [handle for platform in others for handle in platform.devices]
    allowed = _allowed(extra, restriction) if extra and restriction is not None else extra
    taken = {handle.facts.backend for handle in extra}
    merged = [
        *(p for p in runtime if p.devices[0].facts.backend not in taken),
        *(p._replace(devices=[d for d in p.devices if d in allowed]) for p in others),
    ]
    return [platform for platform in merged if platform.devices]


def _allowed(handles: Sequence[DeviceHandle], restriction: str) -> list[DeviceHandle]:
    try:
        selector = parse(restriction)
    except SelectorError:
        return []  # a restriction that cannot be read is not widened
    candidates = [
        _Candidate(h.facts.backend, h.facts.device_type, h.facts.score, h) for h in handles
    ]
    as_variable = selector._replace(readings=selector.readings[:1])
    return [candidate.handle for candidate in match(as_variable, candidates)]


def same_hardware(one: Facts, other: Facts) -> bool:
    """By UUID where both have one, since slices of one card share its PCI address."""
    if one.uuid and other.uuid:
        return one.uuid == other.uuid
    return bool(one.pci_address) and one.pci_address == other.pci_address
