"""The ways in which a selector that is being typed can go on, on this machine."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from sycl_widgets.errors import SyclError
from sycl_widgets.hardware import Device, devices
from sycl_widgets.hardware.lookup import preview
from sycl_widgets.selectors import NEXT_LEVEL, parse


def complete_selector(typed: str) -> list[str]:
    """Candidates for the whole of `typed`; the caller keeps those that begin with it."""
    try:
        known = list(_names(devices()))
        if "/" in typed:
            return [*_continue_path(typed), *known]
        if "." in typed:
            return [*_continue_dots(typed.rpartition(".")[0]), *known]
    except SyclError:
        return []
    earlier, comma, _ = typed.rpartition(",")
    return [f"{earlier}{comma}{name}" for name in known] + _spelled_out(typed)


def _names(roots: Sequence[Device]) -> Iterator[str]:
    yield from (device.device_type for device in roots)
    for root in roots:
        yield from _with_slices(root)


def _with_slices(device: Device) -> Iterator[str]:
    yield device.id
    for group in device.partitions:
        for child in group:
            yield from _with_slices(child)


def _spelled_out(typed: str) -> list[str]:
    """The longer forms, which would crowd the list before a colon has been typed."""
    if ":" not in typed:
        return []
    names = []
    for device in devices():
        names += [f"{device.backend}:{device.device_type}", f"{device.backend}:*"]
        names += [f"*:{device.device_type}", "*:*"]
        if device.score >= 0:
            names += [device.filter_string, device.get_filter_string(include_backend=False)]
    return names


def _continue_dots(parent: str) -> list[str]:
    children = Device(parent).preview_partition(affinity=NEXT_LEVEL.domain).counts
    return [f"{parent}.{child}" for child in (*range(len(children)), "*")]


def _continue_path(typed: str) -> list[str]:
    finished = typed.rpartition("/")[0]
    # A path alternates between a split and a child's number.
    if typed.count("/") % 2:
        return [f"{finished}/{split}" for split in _splits(Device(finished))]
    parent, _, _ = finished.rpartition("/")
    split = parse(f"{finished}/*").path[-1].split
    children = preview(Device(parent), split).counts
    return [f"{finished}/{child}" for child in (*range(len(children)), "*")]


def _splits(device: Device) -> Iterator[str]:
    offers = device.split_offers
    if offers.equal:
        yield from ("parts=", "units=")
    if offers.counts:
        yield "counts="
    yield from (f"affinity={domain}/" for domain in offers.affinity)
