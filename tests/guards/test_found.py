"""What generated kernels have found (tests/generated), each cut down to its cause."""

import numpy as np
import pytest

import sycl_widgets as sw
from sycl_widgets.compiler import build
from sycl_widgets.compiler.guards.guarding import guard
from sycl_widgets.compiler.packing import Pins
from sycl_widgets.compiler.source import make_source
from sycl_widgets.spirv.binary import parse
from sycl_widgets.spirv.codes import Op
from tests.generated.judging import pin
from tests.generated.running import run_batch


def test_an_index_that_overflows_is_checked_as_it_is_used(device):
    kernel = sw.compile("""SYCL_KERNEL void k(sycl::id<1> i, const int *at, int *out) {
        int own[40];
        for (int k = 0; k < 40; ++k) own[k] = k + i;
        own[at[i] * at[i]] = 1;
        out[i] = own[out[i]];
    }""").k
    with pytest.raises(sw.BoundsError, match="index -1794967296 "):
        kernel[64](np.full(64, 50_000, "i4"), np.zeros(64, "i4"))


def test_each_work_item_finds_its_own_array_behind_an_integer(device):
    kernel = sw.compile("""SYCL_KERNEL void k(sycl::id<1> i, int *out, unsigned zero) {
        int own[12];
        for (int k = 0; k < 12; ++k) own[k] = i * k + zero;
        out[i] = ((int *)((size_t)own ^ zero))[i % 2];
    }""").k
    kernel[32](out := np.zeros(32, "i4"), 0)
    assert out.tolist() == [i * (i % 2) for i in range(32)]


def test_a_loop_leaves_its_last_counter_behind(device):
    kernel = sw.compile("""
    __attribute__((noinline)) unsigned same(unsigned value, unsigned *) { return value; }
    SYCL_KERNEL void k(unsigned n, unsigned zero, sw::view<unsigned> out) {
        unsigned last[5] = {9, 9, 9, 9, 9};
        for (size_t row = 0; row != 4; ++row)
            for (unsigned k = 0, end = (n + zero) % 5; k < end; ++k) {
                out[0] = n = same(n, last);
                last[row] = k;
            }
        for (int row = 0; row < 5; ++row) n = n * 10 + last[row];
        out[0] = n;
    }""").k
    kernel(4, 0, out := np.zeros(1, "u4"))
    assert out[0] == 433339


def test_a_shift_that_is_too_wide_still_has_a_value_once_it_is_pinned(device):
    source = "SYCL_KERNEL void k(sycl::id<1> i, int n, int *x) { x[i] = x[64 + (1 << n)]; }"
    kernel, x = sw.compile(source).k, np.arange(128, dtype="i4")
    kernel[64](68, x)
    assert pin(kernel)
    kernel[64](68, x := np.arange(128, dtype="i4"))
    assert (x[:64] == 80).all()


def test_a_choice_between_private_arrays_is_each_work_items_own(device):
    kernel = sw.compile("""SYCL_KERNEL void k(sycl::id<1> i, int n, int *out) {
        alignas(16) int one[7], other[7];
        for (int k = 0; k < 7; ++k) one[k] = -1, other[k] = i * 10 + k + n;
        out[i] = (n > 2 ? one : other)[i % 7];
    }""").k
    kernel[32](0, out := np.zeros(32, "i4"))
    assert out.tolist() == [i * 10 + i % 7 for i in range(32)]


@pytest.fixture
def driver_builds(monkeypatch):
    """Has an item for each time that the driver has been given a kernel."""
    calls, call = [], build._call

    def counting(worker, function, *arguments, **options):
        calls.extend([function] * (function is build.jobs.machine_code))
        return call(worker, function, *arguments, **options)

    monkeypatch.setattr(build, "_call", counting)
    with sw.using("cpu"):
        yield calls


def test_a_loop_with_its_test_at_the_start_does_not_crash_the_vectoriser(driver_builds):
    source = """kernel void k(global uint *out, global const uint4 *x, uint n) {
        uint i = get_global_id(0), own[12], sum = i;
        for (int k = 0; k < 12; ++k) own[k] = (i + 3) * (k + n + 77) ^ k;
        for (uint k = 0, end = n % 5; k < end; ++k) sum = sum * 33 + x[i].x + x[i].w;
        out[i + 1] = own[7];
        for (int k = 0; k < 12; ++k) sum = sum * 31 + own[k];
        out[i] = sum;
    }"""
    kernel = sw.compile(source, lang="opencl").k
    kernel[1](out := np.zeros(2, "u4"), np.zeros((1, 4), "u4"), 2)
    assert out[0] == sum((3 * (k + 79) ^ k) * 31 ** (11 - k) for k in range(12)) % 2**32
    assert len(driver_builds) == 1


def test_a_kernel_that_crashes_the_vectoriser_is_built_without_it(driver_builds):
    """The crash depends on each detail, the unused parameter too."""
    source = """typedef struct { uint head, m[5], tail[2]; } Record;
    kernel void k(global const uint *y, global Record *x, uint zero, uint n, global uint *out) {
        uint i = get_global_id(0) * 17 + get_global_id(1), sum = i * 2654435761u + n, k = i % 4;
        do {
            x[i].m[k] ^= sum >> 7;
            global uint *p = (global uint *)(i >= 44 ? (ulong)x[i].m : (ulong)x[i].m);
            sum = sum * 33 + p[k];
            p[3] ^= 908948976u - n;
            ((global uint *)((ulong)p ^ (ulong)((p[k] + zero) % 64) << 8))[i % 2] = sum;
            out[i] = sum;
        } while (++k < 4 && (sum & 6));
        out[i] = sum;
    }"""
    kernel = sw.compile(source, lang="opencl").k
    kernel[1](np.zeros(1, "u4"), np.zeros((1, 8), "u4"), 0, 8, out := np.zeros(1, "u4"))
    assert out[0] == 8 * 33
    assert len(driver_builds) == 2


def test_a_phi_names_a_switch_once_however_many_cases_lead_to_it():
    source = """SYCL_KERNEL void k(int *x) {
        int found = x[1];
        switch (x[0]) { case 1: case 3: case 8: break; case 0: x[2] = 1; default: found = x[3]; }
        x[4] = found;
    }"""
    (image,) = build.build(make_source(source)).images
    guarded = parse(guard(image, sw.Device("cpu").handle.target, Pins(), checked=True).code)
    sources = [operands[3::2] for op, operands in guarded if op == Op.PHI]
    assert sources
    assert all(len(set(each)) == len(each) for each in sources)


def test_work_items_that_are_done_wait_for_as_many_turns_as_the_others_take(device):
    kernel = sw.compile("""SYCL_KERNEL void k(sycl::nd_item<1> it, int waits, char *x, int *goes) {
        unsigned i = it.get_global_id(0), k = i % 4, goes_on = goes[i];
        do {
            x[i * 4 + k] = 1;
            if (waits) sycl::group_barrier(it.get_group());
        } while (++k < 4 && goes_on);
        goes[i] = 2;
    }""").k
    kernel[sw.nd_range(16, 16)](1, x := np.zeros(64, "i1"), goes := np.ones(16, "i4"))
    assert x.tolist() == [k >= i % 4 for i in range(16) for k in range(4)]
    assert (goes == 2).all()


def test_a_saturated_index_is_not_taken_for_the_number_it_was_cut_from(device):
    source = "kernel void k(global long *x) { x[0] = convert_int_sat(x[0]); }"
    sw.compile(source, lang="opencl").k[1](x := np.array([2**63 - 1]))
    assert x[0] == 2**31 - 1


def test_a_sum_with_an_id_need_not_fit_an_int(device):
    kernel = sw.compile("""SYCL_KERNEL void k(sycl::id<1> i, size_t first, size_t *out) {
        size_t big = first + i, before = i - 1;
        out[i] = (big >> 32) + (before > 1000);
    }""").k
    kernel[2](7 << 32, out := np.zeros(2, "u8"))
    assert out.tolist() == [8, 7]


def test_a_remainder_that_no_lane_needs_indexes_nothing(device):
    """The crash takes a wild number in one register, so this one is not cut down."""
    [(_, _, verdict, problem, _)] = run_batch(range(31872, 31873), device.id, 7)
    assert verdict != "unknown" and not problem


def test_each_vector_of_a_row_has_its_own_multiples_of_the_id(device):
    kernel = sw.compile("""
    __attribute__((noinline)) unsigned mix(unsigned sum, unsigned id, unsigned n, unsigned zero,
                                           const unsigned *x) {
        x = (const unsigned *)((size_t)x + 4096 * n - 4096 * (n + zero));
        sum = sum * 33 + x[193];
        for (int k = 0; k < int(n); ++k) sum = sum * 33 + x[long(x[int(id + 2)] % 194)];
        return sum;
    }
    SYCL_KERNEL void k(sycl::item<2> it, unsigned n, unsigned zero, const unsigned *x,
                       unsigned *y) {
        const unsigned id = it[0] * 96 + it[1];
        y[id] = mix(mix(id * 2654435761u + n, id, n, zero, x), id, n, zero, x);
    }""").k
    launch, x = kernel[sw.nd_range((2, 96), (2, 96))], np.zeros(194, "u4")
    launch(2, 0, x, y := np.zeros(192, "u4"))
    assert pin(kernel)
    launch(2, 0, x, y)
    assert y.tolist() == [(i * 2654435761 + 2) * 33**6 % 2**32 for i in range(192)]


def test_the_least_integer_over_minus_one_wraps_once_it_is_pinned(device):
    source = """kernel void k(long a, long b, global long *x) {
        x[get_global_id(0)] = get_global_id(0) % 2 ? a / b : 7 + a % b;
    }"""
    kernel = sw.compile(source, lang="opencl").k
    kernel[2](-(2**63), -1, np.zeros(2, "i8"))
    assert pin(kernel)
    kernel[2](-(2**63), -1, x := np.zeros(2, "i8"))
    assert x.tolist() == [7, -(2**63)]
