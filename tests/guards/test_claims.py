"""A build leaves out the guards that each launch can prove needless, and no launch gets past."""

import math

import numpy as np
import pytest

import sycl_widgets as sw
from tests.support.guarded import counting, fault, ints
from tests.support.tuning import Ways

pytestmark = pytest.mark.usefixtures("device")

SOURCE = """
SYCL_KERNEL void window(sycl::id<2> at, int w, int r, const int *x, int *y) {
    int row = at[0], column = at[1], sum = 0;
    for (int k = -r; k <= r; ++k) sum += x[row * w + column + r + k];
    y[row * (w - 2 * r) + column] = sum;
}
SYCL_KERNEL void scan(sycl::nd_item<1> it, int size, int *part, sw::view<int> x) {
    int own = it.get_local_id(0);
    part[own] = x[it.get_global_id(0)];
    for (int step = 1; step < size; step *= 2) {
        sycl::group_barrier(it.get_group());
        int left = own >= step ? part[own - step] : 0;
        sycl::group_barrier(it.get_group());
        part[own] += left;
    }
    x[it.get_global_id(0)] = part[own];
}
SYCL_KERNEL void padded(sycl::id<2> at, int h, int w, int r, const int *x, int *y) {
    int row = at[0], column = at[1];
    for (int u = -r; u <= r; ++u)
        for (int v = -r; v <= r; ++v)
            if (row + u >= 0 && row + u < h && column + v >= 0 && column + v < w)
                y[row * w + column] += x[(row + u) * w + column + v];
}
SYCL_KERNEL void shift(sycl::id<1> i, int by, int step, int *y) { y[int(i) + by] = step; }
SYCL_KERNEL void pairs(sycl::id<1> i, int a, int b, int c, int *y) {
    if (i % 2 == 0) y[i + a] += 1;
    if (i % 2 == 0) y[i + b] += 10;
    if (i % 2 == 0) y[i + c] += 100;
}
SYCL_KERNEL void scatter(sycl::id<1> i, const int *to, int *y) { y[to[i]] = 1; }
"""


@pytest.fixture
def kernels():
    return sw.compile(SOURCE)


def plan_of(kernel, *arguments):
    return kernel._definition.plan(sw.active_device(), 1, arguments)


def test_common_kernels_need_no_second_build_whatever_their_sizes(kernels):
    for h, w, r in [(3, 9, 2), (1, 1, 0), (7, 300, 40)]:
        x, y = counting(h * w).reshape(h, w), ints(h, w - 2 * r)
        kernels.window[y.shape](w, r, x, y)
        assert (y == x[:, r : w - r] * (2 * r + 1)).all()
    for size in (1, 16, 64):
        x, part = np.ones(2 * size, np.int32), sw.local(size, np.int32)
        kernels.scan[sw.nd_range(x.size, size)](size, part, x)
        assert x.tolist() == [*range(1, size + 1)] * 2
    assert plan_of(kernels.window).doubts == plan_of(kernels.scan, 0, part, x).doubts == ()


def test_a_test_of_one_part_of_an_index_counts_for_the_whole(kernels):
    x, y = np.ones((3, 4), np.int32), ints(3, 4)
    kernels.padded[3, 4](3, 4, 1, x, y)
    assert y.tolist() == [[4, 6, 6, 4], [6, 9, 9, 6], [4, 6, 6, 4]]
    assert plan_of(kernels.padded).doubts == ()
    assert "read index 11 of 'x'" in fault(kernels.padded[3, 4], 3, 4, 1, x.ravel()[1:], y)


@pytest.mark.parametrize(
    "size, by, length, index",
    [(8, 3, 10, 10), (9, 2, 10, 10), (8, 2, 9, 9), (8, -1, 10, -1), (1, 2**31 - 1, 10, 2**31 - 1)],
)
def test_each_launch_proves_for_itself(kernels, size, by, length, index):
    y = sw.zeros(10, np.int32)
    for _ in range(2):  # the second is not described
        kernels.shift[8](2, 7, y)
    assert plan_of(kernels.shift).doubts == ()
    said = fault(kernels.shift[size], by, 7, sw.zeros(length, np.int32))
    assert f"wrote index {index} of 'y', which has size {length}" in said
    assert plan_of(kernels.shift).doubts
    assert y.numpy().tolist() == [0, 0, *[7] * 8]


def test_what_is_right_but_cannot_be_proved_gets_its_guards_back_in_a_few_builds(kernels):
    doubts = []
    for a, b, c in [(0, 0, 0), (1, 0, 0), (0, 1, 0), (0, 0, 1)]:
        y = ints(4)
        kernels.pairs[4](a, b, c, y)
        odd = a + 10 * b + 100 * c
        assert y.tolist() == [111 - odd, odd] * 2
        doubts.append(plan_of(kernels.pairs).doubts)
    assert doubts[0] == () and set(doubts[1]) < set(doubts[2]) and doubts[3] is None
    assert "index 4 of 'y'" in fault(kernels.pairs[4], 0, 2, 0, ints(4))


def test_an_index_from_data_keeps_its_guard(kernels):
    assert "index 4 of 'y'" in fault(kernels.scatter[5], counting(5), ints(4))
    assert plan_of(kernels.scatter).doubts == ()


def test_a_pinned_build_claims_what_it_has_not_pinned(kernels):
    n = 1 << 25  # or the proofs would cost more than the guards
    y, pinning = sw.zeros(n + 2, np.int32), plan_of(kernels.shift).pinning
    pinning.hot = math.inf
    for by in (0, 1, 1):
        kernels.shift[n](by, 1, y)
    sw.wait()
    assert Ways(kernels.shift).pinned.doubts == ()
    kernels.shift[n](2, 1, y)
    assert y.numpy().all()
    assert f"work-item {n - 1} wrote index {n + 2} of 'y'" in fault(kernels.shift[n], 3, 1, y)
