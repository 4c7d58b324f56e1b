"""Listing devices, naming and selecting one, and how that grows with their number."""

from __future__ import annotations

import os
import subprocess
import sys
import warnings

import sycl_widgets as sw
from benchmarks.harness import Comparison, in_turns, repeated
from sycl_widgets.backends.libraries import DRIVERS_VARIABLE, driver_list
from sycl_widgets.hardware.device import _remembered
from tests.simulated_driver import HUGE, run

_SPLIT_AND_NAME = """
    import time
    device = sw.Device()
    start = time.perf_counter()
    group = device.partition(parts={count})
    assert len({{sw.Device(child.id) for child in group}}) == {count}
    result = (time.perf_counter() - start) / {count}
"""


def _first_list() -> Comparison:
    # Without the variable, dpctl finds no device in these wheels.
    environment = {**os.environ, DRIVERS_VARIABLE: driver_list()}

    def start(code: str) -> None:
        subprocess.run([sys.executable, "-c", code], env=environment, check=True)

    samples = in_turns(
        {
            "ours": lambda: start("import sycl_widgets as sw; assert sw.devices()"),
            "dpctl": lambda: start("import dpctl; assert dpctl.get_devices()"),
        }
    )
    what = "Python start to first device list"
    return Comparison(what, samples["ours"], "dpctl", samples["dpctl"], target=2)


def _from_strings() -> list[Comparison]:
    name = sw.Device("opencl:cpu:0").name
    import dpctl

    assert dpctl.SyclDevice("opencl:cpu:0").name.strip() == name
    times = 500

    def first_time() -> None:
        _remembered.clear()
        sw.Device("opencl:cpu:0")

    contenders = {
        "again": lambda: sw.Device("opencl:cpu:0"),
        "first": first_time,
        "dpctl": lambda: dpctl.SyclDevice("opencl:cpu:0"),
    }
    samples = in_turns({key: repeated(call, times) for key, call in contenders.items()}, per=times)
    return [
        Comparison("Device from a string", samples["again"], "dpctl", samples["dpctl"], target=10),
        Comparison("The same, a string's first use", samples["first"], "dpctl", samples["dpctl"]),
    ]


def _switching() -> list[Comparison]:
    import dpctl

    whole, part = sw.Device("cpu"), sw.Device("cpu/units=1/0")
    theirs = dpctl.SyclDevice("cpu")
    times = 500

    def between(first: sw.Device | str | None, second: sw.Device | str) -> None:
        sw.select(first)
        sw.select(second)

    contenders = {
        "select": lambda: between(whole, part),
        "by name": lambda: between("opencl:cpu:0", "cpu/units=1/0"),
        "dpctl by name": lambda: (dpctl.SyclQueue("opencl:cpu:0"), dpctl.SyclQueue("cpu")),
        "default": lambda: between(None, part),
        "dpctl": lambda: (dpctl.SyclQueue(theirs), dpctl.SyclQueue(theirs)),
    }
    with warnings.catch_warnings(action="ignore", category=sw.SyclWarning):
        samples = in_turns({k: repeated(c, times) for k, c in contenders.items()}, per=2 * times)
    assert sw.active_device() is part
    sw.select(None)
    rows = [
        ("Switch the active device, by name", "by name", "dpctl by name", 4),
        ("The same, given a device", "select", "dpctl", None),
        ("The same, to and from no selection", "default", "dpctl", None),
    ]
    return [
        Comparison(what, samples[ours], "dpctl, a queue", samples[peer], target)
        for what, ours, peer, target in rows
    ]


def _growth() -> Comparison:
    samples: dict[int, list[float]] = {4096: [], 256: []}
    for _ in range(5):
        for count, seconds in samples.items():
            seconds.append(run(_SPLIT_AND_NAME.format(count=count), HUGE))
    what = "Make and name a sub-device, one of 4,096 (simulated driver)"
    return Comparison(what, samples[4096], "ours, one of 256", samples[256])


def measure() -> list[Comparison]:
    return [_first_list(), *_from_strings(), *_switching(), _growth()]
