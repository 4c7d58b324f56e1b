"""`kernel.explain` counts exactly, and names what holds a launch back."""

import re
import xml.dom.minidom

import numpy as np
import pytest

import sycl_widgets as sw
from sycl_widgets.explanation import gathering
from sycl_widgets.kernels import timing

SYCL = """\
SYCL_KERNEL void product(sycl::id<2> at, int swap, sw::view<const float, 2> a,
                         sw::view<const float, 2> b, sw::view<float, 2> c) {
    const size_t i = at[0] + swap * (at[1] - at[0]), j = at[0] + at[1] - i;
    float sum = 0;
    for (size_t k = 0; k < a.shape(1); ++k) sum += a(i, k) * b(k, j);
    c(i, j) = sum;
}
struct Point { float x, y, z; };
SYCL_KERNEL void pick(sycl::id<1> i, const int *at, const Point *points, const float *x,
                      sw::reducer<double> total) {
    if (i % 1024 < 512) total += points[i].y * x[at[i]];  // <b>
}
SYCL_KERNEL void count_down(sycl::id<1> i, int *x) { x[i] = 7 / x[i]; }
"""

OPENCL = """\
kernel __attribute__((vec_type_hint(int4)))
void flip(int n, int m, global const float4 *x, global float *out, local float *tile) {
    const int own = get_local_id(0), column = get_global_id(0), row = get_global_id(1);
    if (column >= m) return;
    const float4 four = x[row * n + column] * 2;
    tile[own] = four.x + four.y + four.z + four.w;
    barrier(CLK_LOCAL_MEM_FENCE);
    out[column * n + row] = tile[own ^ 1];
}
"""


@pytest.fixture(autouse=True)
def quick(monkeypatch):
    """No test here depends on a time. The tutorial measures a real roof."""
    monkeypatch.setattr(gathering, "_roof", lambda device: gathering.Roof(1e13, 1e15))
    monkeypatch.setattr(timing, "_LEAST_RUN_SECONDS", 1e-4)


@pytest.fixture(scope="module")
def sycl():
    return sw.compile(SYCL)


def words(report):
    return " ".join(repr(report).split())


def test_a_product_is_counted_and_a_transposed_index_named(sycl, device):
    n, m = 64, 40
    a, b, c = np.ones((n, m), "f4"), sw.asarray(np.ones((m, n), "f4")), np.zeros((n, n), "f4")
    right, swapped = (sycl.product.explain[n, n](swap, a, b, c) for swap in (0, 1))
    for report in (right, swapped):
        assert report.operations == 2 * n * n * m
        assert (report.bytes_read, report.bytes_written) == (8 * n * n * m, c.nbytes)
        assert report.distinct_bytes == a.nbytes + b.nbytes + c.nbytes
        assert report.seconds > 0 and not c.any()
    assert "transposed" not in words(right)
    assert "reads a 640 KiB the same address reads b 640 KiB neighbouring addr" in words(right)
    assert "Pinned swap = 0, the range, the sizes of a, b, c" in words(right)
    assert "Guards none left" in words(right)
    assert "Line 5 reads 'a' with a transposed index: neighbouring work-items are 40" in words(
        swapped
    )
    assert "writes c 16 KiB 64 elements apart: transposed" in words(swapped)
    if device.device_type == "cpu":
        assert re.search(r"Vectors (4|8|16|32|64) work-items wide", words(right))
        assert "mul" in right.code or "fmadd" in right.code
    else:
        assert re.search(
            r"Registers \d+ for each work-item, no spills Occupancy \d+%", words(right)
        )
        assert "fma.rn.f32" in right.code


def test_gaps_scattered_reads_and_the_guards_that_they_need(sycl, device):
    n = 4096
    at = np.random.default_rng(0).permutation(n).astype("i4") // 2
    arguments = np.ones((n, 3), "f4"), np.ones(n, "f4"), sw.empty((), "f8")
    report = sycl.pick.explain[n](at, *arguments)
    used = at[np.arange(n) % 1024 < 512]
    assert report.distinct_bytes == 4 * (2 * used.size + np.unique(used).size)
    assert report.operations == 2 * used.size
    for said in (
        "reads points 8 KiB 12 bytes apart, in structs",
        "Line 11 reads 'x' at scattered addresses",
        "Guards 1 test left, on line 11",
        "50% of its operations are on doubles",
    ):
        assert said in words(report)
    page = xml.dom.minidom.parseString(report._repr_html_())
    assert len(page.getElementsByTagName("img")) == len(page.getElementsByTagName("b")) == 1
    with pytest.raises(sw.BoundsError, match=r"index 5\d\d\d of 'x'(.|\n)*unchanged"):
        sycl.pick.explain[n](at % 1000 + 5000, *arguments)


def test_opencl_c_with_local_memory_vectors_and_work_items_that_return(device):
    flip = sw.compile(OPENCL, lang="opencl", checked=False).flip
    n, m = 64, 50
    arguments = np.ones((n * n, 4), "f4"), np.zeros(n * n, "f4"), sw.local(32, "f4")
    report = flip.explain[sw.nd_range((n, n), (32, 1))](n, m, *arguments)
    assert (report.bytes_read, report.bytes_written) == (16 * n * m, 4 * n * m)
    assert (report.distinct_bytes, report.operations) == (20 * n * m, 7 * n * m)
    for said in (
        "Work-group 32 \N{MULTIPLICATION SIGN} 1 work-items; the range holds 128",
        "Guards none: it is unchecked",
        "Local traffic 12.5 KiB read, 12.5 KiB written",
        "Line 8 writes 'out' with a transposed index",
        "along dimension 0 of the range",
    ):
        assert said in words(report)
    assert ("not vectorised" in words(report)) == (device.device_type == "cpu")


def test_each_timed_launch_starts_from_the_same_arrays(sycl, device):
    """A second launch on its own results would divide by zero."""
    report = sycl.count_down.explain[100](np.full(100, 8, "i4"))
    assert report.operations == 0 and "<img" not in report._repr_html_()
    with pytest.raises(ValueError, match="empty"):
        sycl.count_down.explain[0](np.ones(1, "i4"))
