"""A hot kernel gets a build for the sizes that it keeps being launched with."""

import numpy as np
import pytest

import sycl_widgets as sw
from sycl_widgets.kernels.hot import finish_builds
from tests.support.guarded import fault

pytestmark = pytest.mark.usefixtures("device")

N = 1 << 18
SYCL = """
SYCL_KERNEL void blend(sycl::id<1> i, int reach, int step, sw::view<const float> x, float *y) {
    y[i] = 0.3f * x[i + reach] + x[i] / 7 + step;
}"""
OPENCL = """
kernel void blend(int reach, int step, global const float *x, global float *y) {
    size_t i = get_global_id(0);
    y[i] = 0.3f * x[i + reach] + x[i] / 7 + step;
}"""
COUNTING = """
global int calls;
kernel void count(global int *y) { y[get_global_id(0)] = get_global_id(0) ? 0 : ++calls; }"""


def pinning_of(kernel):
    return kernel._definition.plan(sw.active_device(), N, ()).pinning


def heat(kernel, launch):
    """Launch until it has one more pinned build. Each launch adds heat, however fast it is."""
    pinning = pinning_of(kernel)
    before = len(pinning.builds)
    for turn in range(20_000):
        launch(turn)
        sw.wait()
        if finish_builds() and len(pinning.builds) > before:
            return pinning
    pytest.fail("it got no pinned build")


@pytest.fixture(params=["sycl", "opencl"])
def blend(request):
    return sw.compile(SYCL if request.param == "sycl" else OPENCL, lang=request.param).blend


@pytest.fixture
def x():
    return sw.asarray(np.random.default_rng(0).random(N + 1, np.float32))


def test_a_pinned_build_gives_the_same_bits_and_serves_no_other_launch(blend, x):
    general, y = np.zeros(N, np.float32), sw.zeros(N, np.float32)
    blend[N](1, 0, x, general)
    pinning = heat(blend, lambda _: blend[N](1, 0, x, y))
    assert pinning.builds[0].global_size and pinning.builds[0].words
    y = sw.zeros(N, np.float32)
    blend[N](1, 0, x, y)
    assert y.numpy().tobytes() == general.tobytes()

    short = sw.zeros(N - 1, np.float32)
    assert f"work-item {N - 1} read index {N + 1} of 'x'" in fault(blend[N], 2, 0, x, y)
    assert f"work-item {N - 1} read index {N} of 'x'" in fault(blend[N], 1, 0, y, y)
    assert f"work-item {N - 1} wrote index {N - 1} of 'y'" in fault(blend[N], 1, 0, x, short)
    assert f"work-item {N} wrote index {N} of 'y'" in fault(blend[N + 1], 0, 0, x, y)


def test_a_pinned_build_reports_its_own_faults_alike(blend, x):
    y, messages = sw.zeros(N, np.float32), set()
    heat(blend, lambda _: messages.add(fault(blend[N], 2, 0, x, y)))
    assert messages == {fault(blend[N], 2, 0, x, y)}


def test_a_step_counter_is_left_unpinned(blend, x):
    y, expected = sw.zeros(N, np.float32), np.zeros(N, np.float32)
    blend[N](1, -1, x, expected)
    pinning = heat(blend, lambda step: blend[N](1, step, x, y))
    for step in range(7_000):  # enough to make it hot again, if that build did not serve
        blend[N](1, step, x, y)
    blend[N](1, -1, x, y)
    assert y.numpy().tobytes() == expected.tobytes()
    assert not finish_builds() and len(pinning.builds) == 1


def test_a_kernel_with_global_variables_keeps_its_one_build():
    count, y = sw.compile(COUNTING, lang="opencl").count, sw.zeros(N, np.int32)
    count[N](y)
    count[N](y)
    assert y.numpy()[0] == 2
    assert pinning_of(count) is None
