"""A 2-D heat stencil gives exactly the single-device result, however the array is cut."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import sycl_widgets as sw

cases = st.fixed_dictionaries(
    {
        "shape": st.tuples(st.integers(0, 40), st.integers(0, 40)),
        "reach": st.integers(0, 5),
        "spare_halos": st.tuples(st.integers(0, 3), st.integers(0, 45)),
        "steps": st.integers(1, 5),
        "picks": st.lists(st.integers(0, 7), min_size=1, max_size=7),
    }
)


def diffuse(heat, u, next, reach, steps):
    for _ in range(steps):
        heat[u.shape](reach, u, next)
        u, next = next, u
    return np.asarray(u)


def check(heat, devices, shape, reach, spare_halos, steps, picks):
    group = sw.DeviceGroup(devices[pick % len(devices)] for pick in picks)
    start = np.random.default_rng(0).random(shape, np.float32)
    with sw.using("cpu"):
        expected = diffuse(heat, start.copy(), np.zeros_like(start), reach, steps)
    u = group.scatter(start, reach + spare_halos[0])
    next = group.scatter(np.zeros_like(start), reach + spare_halos[1])
    np.testing.assert_array_equal(diffuse(heat, u, next, reach, steps), expected, strict=True)


def check_many(heat, devices):
    @settings(max_examples=100)
    @given(cases)
    def check_case(case):
        check(heat, devices, **case)

    check_case()


def test_one_step_is_what_numpy_computes(kernels, three):
    u = np.random.default_rng(0).random((10, 7), np.float32)
    expected = u.copy()
    expected[1:-1, 1:-1] = (u[:-2, 1:-1] + u[2:, 1:-1] + u[1:-1, :-2] + u[1:-1, 2:]) / 4
    result = diffuse(kernels.heat, three.scatter(u, 1), three.scatter(0 * u, 1), 1, 1)
    np.testing.assert_array_equal(result, expected)


def test_over_slices(kernels, slices):
    check_many(kernels.heat, slices)


def test_over_one_device_repeated(kernels):
    check_many(kernels.heat, [sw.Device("cpu")])


def test_over_devices_of_unequal_size(kernels, slices):
    check_many(kernels.heat, [sw.Device("cpu"), *slices])


@pytest.mark.gpu
def test_over_a_cpu_a_gpu_and_its_slices(kernels):
    check_many(
        kernels.heat, [sw.Device("cpu"), sw.Device("cuda:0"), *sw.devices("cuda:0/parts=2/*")]
    )


@pytest.mark.gpu
def test_over_slices_of_a_gpu(kernels):
    check_many(kernels.heat, sw.devices("cuda:0/parts=4/*"))


def test_over_many_steps_of_a_large_plate(kernels, slices):
    check(kernels.heat, slices, (301, 257), 1, (0, 0), 150, [0, 1, 2])


def test_over_numa_nodes(source):
    from tests.simulated_driver import run

    if sw.Device("cpu").max_compute_units < 2:
        pytest.skip("two NUMA nodes take two cores")
    code = f"""
        import tests.conftest
        from tests.sharding.test_stencil import check_many
        nodes = sw.devices("cpu").numa()
        check_many(sw.compile({source!r}).heat, nodes)
        result = len(nodes)
    """
    assert run(code, {}, HWLOC_SYNTHETIC="numa:2 core:1 pu:1", HWLOC_THISSYSTEM="1") == 2
