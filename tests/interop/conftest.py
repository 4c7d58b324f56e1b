import pytest

import sycl_widgets as sw

SOURCE = """
SYCL_KERNEL void twice(sycl::id<1> i, sw::view<float> x) { x[i] *= 2; }
SYCL_KERNEL void copy(sycl::id<1> i, sw::view<const float> x, sw::view<float> y) { y[i] = x[i]; }
SYCL_KERNEL void label(sycl::id<2> i, sw::view<float, 2> a) { a(i[0], i[1]) = 10 * i[0] + i[1]; }
SYCL_KERNEL void slowly_add_one(sycl::id<1> i, sw::view<float> x) {
    volatile int turn = 0;
    while (turn < 10000000) turn = turn + 1;
    x[i] += 1;
}
SYCL_KERNEL void endless(sw::view<float> x) {
    for (volatile int turn = 0; turn >= 0; turn = (turn + 1) % 9) continue;
    x[0] = 1;
}
"""


@pytest.fixture(autouse=True)
def cpu():
    """Makes the CPU the active device, for dpnp too."""
    with sw.using("cpu") as device:
        yield device
        sw.wait()


@pytest.fixture(params=["cpu", "cpu/units=1/0"])
def sycl_device(request):
    with sw.using(request.param) as device:
        yield device


@pytest.fixture(scope="session")
def kernels():
    with sw.using("cpu"):
        return sw.compile(SOURCE)
