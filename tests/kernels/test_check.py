"""`kernel.check` is a guarded launch that changes nothing."""

import numpy as np
import pytest

import sycl_widgets as sw
from sycl_widgets.compiler.build import build
from sycl_widgets.compiler.source import make_source

SYCL = """
SYCL_KERNEL void copy(sycl::id<1> i, const float *x, float *y, long from, long to) {
    y[i + to] = x[i + from];
}
SYCL_KERNEL void show(int *written, const int *read) {
    written[1] = 7;
    printf("%d %d", read[0], read[1]);
}
SYCL_KERNEL void viewed(sycl::id<1> i, sw::view<float> x, int allowed) {
    assert(allowed);
    x[i] = 1;
}
SYCL_KERNEL void tiled(sycl::nd_item<1> item, sw::view<int> tile, int *spare, int *out) {
    tile[item.get_local_id(0)] = spare[0] = 1;
    sycl::group_barrier(item.get_group());
    out[item.get_global_id(0)] = tile[0];
}
SYCL_KERNEL void gather(sycl::id<1> i, const int *index, const double *table, double *out) {
    out[i] = table[index[long(i) - 1]];
}
SYCL_KERNEL void poke(unsigned long address) { *(volatile int *)address = 1; }
"""

OPENCL = """
kernel void copy(global const float *x, global float *y, long from, long to) {
    y[get_global_id(0) + to] = x[get_global_id(0) + from];
}
kernel void fours(global float *x, int last) {
    ((global float4 *)x)[get_global_id(0)] *= 2;
    x[last] = 0;
}
kernel void points(global float4 *p) { printf("here "); p[get_global_id(0)].z = 1; }
"""


@pytest.fixture(scope="module")
def sycl():
    return sw.compile(SYCL)


@pytest.fixture(scope="module")
def opencl():
    with sw.using("cpu"):
        return sw.compile(OPENCL, lang="opencl")


def floats(count):
    return np.arange(count, dtype=np.float32)


def test_a_sound_launch_says_so_and_changes_nothing(sycl, device, capsys):
    y, on_device = np.zeros(1001, np.float32), sw.zeros(1001, np.float32)
    sycl.copy.check[1001](floats(1001), y, 0, to=0)
    sycl.copy.check[1001](sw.asarray(floats(1001)), on_device, 0, 0)
    said = f"copy: no faults on {sw.Device('cpu').id}, and every access stayed inside 'x', 'y'.\n"
    said += "It has no races, and reads no memory that is unwritten.\n"
    assert capsys.readouterr().out == 2 * said
    assert not y.any() and not on_device.numpy().any()
    assert on_device.device is device


@pytest.mark.parametrize(
    ("start", "target", "message"),
    [
        (1, 0, "work-item 1000 read index 1001 of 'x', which has size 1001"),
        (0, 1, "work-item 1000 wrote index 1001 of 'y'"),
        (-1, 0, "work-item 0 read index -1 of 'x'"),
        (0, -1, "work-item 0 wrote index -1 of 'y'"),
    ],
)
def test_an_overrun_by_one_is_named(sycl, start, target, message):
    y = np.zeros(1001, np.float32)
    with pytest.raises(sw.BoundsError, match=f"(?s)copy: {message}.*arrays are unchanged"):
        sycl.copy.check[1001](floats(1001), y, start, target)
    assert not y.any()


@pytest.mark.parametrize("index", [10**6, -(2**31), 2**35, -(2**41)])
def test_a_far_overrun_is_named(sycl, index):
    with pytest.raises(sw.BoundsError, match=f"read index {index} of 'x'"):
        sycl.copy.check[1](floats(4), floats(4), index, 0)


@pytest.mark.parametrize("address", [0, 2**60])
def test_a_wild_write_is_survived(sycl, address):
    with pytest.raises(sw.BoundsError, match="poke: work-item 0 wrote through"):
        sycl.poke.check(address)


def test_the_first_of_two_linked_overruns_is_blamed(sycl):
    with pytest.raises(sw.BoundsError, match="read index -1 of 'index'"):
        sycl.gather.check[4](np.zeros(4, np.int32), np.zeros(4), np.zeros(4))


def test_a_slice_and_an_empty_array_have_their_own_bounds(sycl):
    whole = floats(100)
    with pytest.raises(sw.BoundsError, match="index 10 of 'y'"):
        sycl.copy.check[11](whole[50:], whole[:20:2], 0, 0)
    with pytest.raises(sw.BoundsError, match="index 0 of 'x', which is None or empty"):
        sycl.copy.check[1](whole[:0], whole, 0, 0)


def test_aliasing_is_kept(sycl, capsys):
    x = np.arange(4, dtype=np.int32)
    on_device = sw.asarray(x)
    for pair, shown in [((x, x[1:]), "7 2"), ((on_device, on_device), "0 7"), ((x, +x), "0 1")]:
        sycl.show.check(*pair)
        assert capsys.readouterr().out.startswith(f"{shown}show: no faults")
    y = floats(8)
    with pytest.raises(sw.BoundsError, match=r"wrote index 6 of 'y', which has size 6"):
        sycl.copy.check[7](y, y[2:], 0, 0)


def test_view_and_assert_faults_are_passed_on(sycl):
    with pytest.raises(sw.BoundsError, match="viewed: work-item 4 wrote index 4 of 'x'"):
        sycl.viewed.check[5](floats(4), 1)
    with pytest.raises(sw.KernelError, match=r"assert\(allowed\) failed"):
        sycl.viewed.check[4](floats(4), 0)


def test_local_arguments(sycl, capsys):
    check, out = sycl.tiled.check[sw.nd_range(8, 4)], np.zeros(8, np.int32)
    check(sw.local(4, np.int32), sw.local(1, np.int32), out)
    assert "every access stayed inside 'out'.\n" in capsys.readouterr().out
    with pytest.raises(sw.BoundsError, match="'spare'"):
        check(sw.local(4, np.int32), sw.local(0, np.int32), out)
    with pytest.raises(sw.BoundsError, match="'tile'"):
        check(sw.local(3, np.int32), sw.local(1, np.int32), out)


def test_wrong_arguments_are_refused_as_in_a_launch(sycl):
    with pytest.raises(TypeError, match="'x' takes float32"):
        sycl.copy.check[1](np.zeros(1), floats(1), 0, 0)
    with pytest.raises(TypeError, match="takes 4 arguments"):
        sycl.copy.check[1](floats(1))
    with pytest.raises(TypeError, match="needs a range"):
        sycl.copy.check(floats(1), floats(1), 0, 0)
    with pytest.raises(ValueError, match="negative"):
        sycl.copy.check[-1]


def test_opencl_and_spirv(opencl, capsys):
    with pytest.raises(sw.BoundsError, match=r"work-item 3 .* index 3 of 'p'"):
        opencl.points.check[4](np.zeros((3, 4), np.float32))
    assert capsys.readouterr().out.startswith("here ")
    (image,) = build(make_source(OPENCL, lang="opencl")).images
    with sw.using("cpu"), pytest.raises(sw.BoundsError, match=r"read index 4 .* 'x'"):
        sw.compile(image.code).copy.check[4](floats(4), floats(4), 1, 0)


def test_a_cast_to_a_vector_is_no_fault_and_hides_no_write(opencl, capsys):
    opencl.fours.check[2](floats(9), 8)
    assert "no faults" in capsys.readouterr().out
    with pytest.raises(sw.BoundsError, match="wrote index 9"):
        opencl.fours.check[2](floats(9), 9)


def test_an_unchecked_kernel_is_checked_with_guards():
    with sw.using("cpu"):
        unchecked = sw.compile(OPENCL, lang="opencl", checked=False)
    with pytest.raises(sw.BoundsError, match=f"wrote index {2**40} of 'y'"):
        unchecked.copy.check[1](floats(4), floats(4), 0, 2**40)


def test_global_variables_are_left_alone():
    text = "global int calls; kernel void count(global int *out) { *out = ++calls; }"
    out = np.zeros(1, np.int32)
    with sw.using("cpu"):
        count = sw.compile(text, lang="opencl").count
        count.check[1](out)
        count[1](out)
    assert out[0] == 1


def test_an_earlier_launchs_fault_is_not_the_checks(sycl):
    with sw.using("cpu"):
        sycl.viewed[5](sw.zeros(4, np.float32), 1)
    with pytest.raises(sw.BoundsError, match=r"^viewed") as caught:
        sycl.copy.check[1](floats(1), floats(1), 0, 0)
    assert "unchanged" not in str(caught.value)


def test_a_dpnp_array_is_copied_too(sycl):
    dpnp = pytest.importorskip("dpnp")
    y = dpnp.zeros(4, dtype="float32", device="cpu")
    with pytest.raises(sw.BoundsError, match="wrote index 4"):
        sycl.copy.check[5](floats(5), y, 0, 0)
    assert not y.any()
