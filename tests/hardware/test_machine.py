"""Merging back ends. No driver that tests can simulate has these, so their handles stand in."""

import pytest

from sycl_widgets.backends.interface import Facts, PlatformListing
from sycl_widgets.hardware import device, machine


class Handle:
    def __init__(self, name, backend, **facts):
        self.facts = Facts(name, backend, "gpu", 8, 1 << 30, 500, **facts)

    def describe(self):
        return {"name": self.facts.name}


def platform(*handles):
    return PlatformListing(handles[0].facts.backend, handles)


RUNTIME = [platform(Handle("adapter's", "cuda")), platform(Handle("arc", "opencl"))]
DRIVER = [platform(Handle("first", "cuda"), Handle("second", "cuda"))]


def names(platforms):
    return [handle.facts.name for listing in platforms for handle in listing.devices]


@pytest.mark.parametrize(
    ("restriction", "expected"),
    [
        (None, ["first", "second"]),
        ("*:gpu", ["first", "second"]),
        ("cuda:1;opencl:*", ["second"]),
        ("!cuda:*", []),
        ("opencl:cpu,gpu", []),  # not read as a filter string, in which "gpu" is any GPU
        ("cuda:0.0", []),
        ("cuda;;?", []),
    ],
)
def test_a_drivers_devices_come_last_once_and_only_if_allowed(restriction, expected):
    assert names(machine.merge(RUNTIME, DRIVER, restriction)) == ["arc", *expected]


def test_the_runtimes_copy_stays_where_the_driver_lists_nothing():
    assert names(machine.merge(RUNTIME, [], None)) == ["adapter's", "arc"]


def test_one_gpu_on_two_back_ends_is_marked(monkeypatch):
    card = {"pci_address": "0000:3a:00.0"}
    listings = [
        platform(
            Handle("tile", "level_zero", uuid="a" * 32, hierarchy_mode="FLAT", **card),
            Handle("tile", "level_zero", uuid="b" * 32, hierarchy_mode="FLAT", **card),
        ),
        platform(Handle("other", "opencl"), Handle("tile", "opencl", uuid="b" * 32, **card)),
    ]
    monkeypatch.setattr(machine, "list_platforms", lambda: listings)
    monkeypatch.setattr(device, "_roots", None)
    infos = {root.id: root.info for root in device.roots()}
    assert {id: (i.get("also_seen_as"), i.get("hierarchy_mode")) for id, i in infos.items()} == {
        "level_zero:0": (None, "FLAT"),
        "level_zero:1": (("opencl:1",), "FLAT"),
        "opencl:0": (None, None),
        "opencl:1": (("level_zero:1",), None),
    }
