"""Splitting devices, through `partition` and through paths."""

import itertools
import os

import numpy as np
import pytest

import sycl_widgets as sw
from tests.simulated_driver import HUGE, Simulated, run

pytestmark = pytest.mark.skipif(len(os.sched_getaffinity(0)) < 2, reason="one core does not split")


@pytest.fixture
def cpu():
    return sw.Device("cpu")


def test_equal_requests_give_the_same_devices(cpu):
    halves = cpu.partition(parts=2)
    units = cpu.max_compute_units // 2
    assert [half.id for half in halves] == [f"{cpu.id}/units={units}/{n}" for n in range(2)]
    assert halves == cpu.partition(units=np.int64(units))[:2] == sw.devices("cpu/parts=2/*")
    assert halves[1] is sw.Device("cpu/parts=2/1")
    assert (halves[1].parent_device, halves[1].max_compute_units) == (cpu, units)
    assert halves[1].info["parent_device"] == cpu.id


def test_one_child_of_all_units_splits_again(cpu):
    (whole,) = cpu.partition(parts=1)
    child = whole.partition(counts=(1, 1))[1]
    assert child.id == f"{cpu.id}/units={cpu.max_compute_units}/0/counts=1+1/1"
    assert (child.parent_device, child.root) == (whole, cpu)


@pytest.mark.parametrize(
    "request_",
    [
        {"parts": 0},
        {"parts": -1},
        {"units": 0},
        {"units": 2**64},
        {"counts": []},
        {"counts": [0]},
        {"counts": [1, 2**32]},
        {"counts": itertools.repeat(1)},
        {"affinity": "l4"},
    ],
)
def test_a_refusal_lists_what_is_offered(cpu, request_):
    with pytest.raises(sw.PartitionError, match=rf"cannot split {cpu.id} by .*\n  parts=1 to"):
        cpu.partition(**request_)


@pytest.mark.parametrize(
    "request_",
    [
        {},
        {"parts": 1, "units": 1},
        {"parts": 1.5},
        {"units": True},
        {"counts": "11"},
        {"counts": 1},
    ],
)
def test_wrong_arguments(cpu, request_):
    with pytest.raises(TypeError, match=r"whole number|exactly one"):
        cpu.partition(**request_)


def test_an_unknown_domain_lists_the_known_ones(cpu):
    with pytest.raises(sw.PartitionError, match="numa, l4_cache"):
        cpu.partition(affinity="socket")


@pytest.mark.parametrize("find", [sw.Device, sw.devices])
@pytest.mark.parametrize("kind", [sw.PartitionError, sw.DeviceNotFoundError])
def test_a_refused_path_is_both_kinds_of_error(find, kind):
    with pytest.raises(kind, match="the nearest that it can grant"):
        find("cpu/units=99999/0")


def test_nesting_ends_before_ids_grow_too_long_to_paste():
    code = """
        device = sw.Device("cpu")
        try:
            while True:
                (device,) = device.partition(parts=1)
        except sw.PartitionError as error:
            result = str(error), sw.Device(device.id) is device
    """
    message, pastes_back = run(code, {})
    assert "over 4,096 characters" in message
    assert pastes_back


def test_partitions_and_observers_follow_what_was_asked_for():
    code = """
        from sycl_widgets.hardware import observe_partitions

        cpu, calls, result = sw.Device("opencl:3"), [], []
        stop = observe_partitions(lambda: calls.append(1))

        def note():
            splits = [f"{g.recipe} {len(g)} {g.remainder}" for g in cpu.partitions]
            result.append([len(calls), *splits])

        assert cpu.preview_partition(parts=6).counts == (2,) * 6
        assert cpu.preview_partition(affinity="NUMA").counts == (8, 8)
        assert not sw.devices("opencl:3/parts=6/6")
        note()
        sw.Device(cpu.partition(parts=6)[5].id)
        note()
        cpu.partition(units=2)
        cpu.partition(parts=6)
        note()
        sw.devices("opencl:3.*/parts=2/*")
        note()
        stop()
        cpu.partition(counts=[1])
        note()
    """
    assert run(code) == [
        [0],
        [1, "units=2 6 4"],
        [2, "units=2 8 0"],
        [3, "units=2 8 0", "affinity=next_partitionable 2 0"],
        [3, "units=2 8 0", "affinity=next_partitionable 2 0", "counts=1 1 15"],
    ]


def test_a_failing_observer_does_not_fail_the_split():
    code = """
        import pytest
        from sycl_widgets.hardware import observe_partitions

        observe_partitions(lambda: 1 / 0)
        with pytest.warns(sw.SyclWarning, match="ZeroDivisionError"):
            result = len(sw.Device("opencl:3").partition(parts=2))
    """
    assert run(code) == 2


def test_paths_and_their_ids():
    paths = {
        "opencl:0/affinity=next/1/affinity=next_partitionable/2": ["opencl:0.1.2"],
        "opencl:0/affinity=numa/1/affinity=next/0": [
            "opencl:0/affinity=numa/1/affinity=next_partitionable/0"
        ],
        "opencl:3.1/parts=2/1": ["opencl:3.1/units=4/1"],
        "opencl:2/parts=3/*": [f"opencl:2/units=2/{n}" for n in range(3)],
        "opencl:0,2,3,4/parts=2/1": ["opencl:2/units=4/1", "opencl:3/units=8/1"],
        "gpu/affinity=numa/2": ["opencl:1/affinity=numa/2"],
    }
    assert run(f"result = {{p: [d.id for d in sw.devices(p)] for p in {list(paths)}}}") == paths


def test_naming_one_device_splits_only_that_one():
    code = "result = sw.Device('*:*/parts=2/1').id, [d.id for d in sw.devices() if d.partitions]"
    assert run(code) == ["opencl:3/units=8/1", ["opencl:3"]]


def test_a_driver_that_goes_back_on_its_offer():
    machine = {"Fickle": [Simulated("Fickle", tiles=2, by_counts=True, refuses_splits=True)]}
    code = """
        try:
            sw.Device("opencl:0").partition(parts=2)
        except sw.PartitionError as error:
            result = str(error), [d.id for d in sw.devices("gpu", flat=True)]
    """
    message, flat = run(code, machine)
    assert "its driver refused (" in message
    assert flat == ["opencl:0"]


def test_repeats_from_many_threads_ask_the_driver_once():
    code = """
        import ctypes, gc, os, sys, tracemalloc
        from concurrent.futures import ThreadPoolExecutor

        driver = ctypes.CDLL(os.environ["OCL_ICD_FILENAMES"].split(":")[0])

        def split(_):
            device = sw.Device("opencl:3")
            device.preview_partition(affinity="numa")
            return device.partition(parts=4) + sw.devices("opencl:3/counts=1+2/*")

        with ThreadPoolExecutor(8) as pool:
            groups = set(pool.map(split, range(200)))
        tracemalloc.start()
        for n in range(1000):
            split(n)
        gc.collect()
        sys._clear_type_cache()
        made = ctypes.c_uint.in_dll(driver, "simulated_sub_devices").value
        result = len(groups), made, tracemalloc.get_traced_memory()[0]
    """
    groups, made, bytes_kept = run(code)
    assert (groups, made) == (1, 2 + 4 + 2)
    assert bytes_kept < 8 * 1000  # less than a pointer for each repeat


def test_4096_sub_devices():
    code = """
        group = sw.devices("opencl:0/units=1/*")
        result = len(set(group)), all(sw.Device(d.id) is d for d in group), repr(group)
    """
    count, paste_back, shown = run(code, HUGE)
    assert (count, paste_back) == (4096, True)
    assert shown.endswith("... and 4064 more")
