"""Kernels on slices of the real CPU."""

import os

import pytest

from tests.simulated_driver import run

CORES = len(os.sched_getaffinity(0))
pytestmark = pytest.mark.skipif(CORES < 2, reason="one core does not split")

# Runs saxpy on each device of `group`, with NumPy arrays and with one array that moves along.
LAUNCH_ON_GROUP = """
import os, threading
import numpy as np

saxpy = sw.compile('''
SYCL_KERNEL void saxpy(sycl::id<1> i, float a, sw::view<const float> x, sw::view<float> y) {
    y[i] += a * x[i];
}''').saxpy

x = np.arange(100_003, dtype=np.float32) % 1000
on_host, on_device = np.zeros_like(x), sw.zeros(x.size, np.float32)
cores = os.sched_getaffinity(0)
for device in group:
    with sw.using(device):
        saxpy[x.size](2.0, x, on_host)
        saxpy[x.size](2.0, sw.asarray(x), on_device)
        sw.wait()
    assert on_device.device is device
    assert os.sched_getaffinity(0) == cores, device

inherited = []
thread = threading.Thread(target=lambda: inherited.append(os.sched_getaffinity(0)))
thread.start()
thread.join()
assert inherited == [cores]
np.testing.assert_array_equal(on_host, 2 * len(group) * x)
np.testing.assert_array_equal(on_device.numpy(), on_host)
result = [device.id for device in group]
"""


def test_kernels_run_on_every_kind_of_sized_slice():
    paths = ["cpu/parts=2/*", "cpu/counts=1+1/*", "cpu/parts=1/0", "cpu/parts=1/0/parts=2/*", "cpu"]
    code = f"group = [device for path in {paths} for device in sw.devices(path)]"
    assert len(set(run(code + LAUNCH_ON_GROUP, {}))) == 8


@pytest.mark.skipif(not os.sched_getaffinity(0) >= {0, 1}, reason="the topology uses cores 0 and 1")
def test_kernels_run_on_numa_nodes_and_leave_the_thread_unpinned():
    code = "group = sw.devices('cpu').numa() + sw.devices('*:*.*') + sw.devices('cpu')"
    two_nodes = {"HWLOC_SYNTHETIC": "numa:2 core:1 pu:1", "HWLOC_THISSYSTEM": "1"}
    assert run(code + LAUNCH_ON_GROUP, {}, **two_nodes) == [
        "opencl:0/affinity=numa/0",
        "opencl:0/affinity=numa/1",
        "opencl:0.0",
        "opencl:0.1",
        "opencl:0",
    ]
