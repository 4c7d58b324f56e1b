"""What could give a wrong answer gives an error."""

import numpy as np
import pytest

import sycl_widgets as sw


@pytest.fixture
def x(three):
    return three.scatter(np.arange(9), halo=1)


@pytest.mark.parametrize(("by", "row"), [(2, 4), (-2, 1)])
def test_a_read_beyond_the_halo(kernels, three, x, by, row):
    y = three.scatter(np.arange(9))
    kernels.shift[9](by, x, y)
    with pytest.raises(sw.BoundsError, match="wider halo") as caught:
        y.gather()
    assert f"shift: work-item {row - by} read row {row} of 'x', which is out" in str(caught.value)


@pytest.mark.parametrize("row", [3, 8])
def test_a_write_outside_the_segment_even_into_its_halo(kernels, x, row):
    kernels.put[9](row, x)
    said = rf"put: work-item \d wrote row {row} of 'x', which is outside .* not const"
    with pytest.raises(sw.BoundsError, match=said):
        sw.wait()
    assert x.gather().tolist() == list(range(9))


def test_a_negative_index_is_out_of_bounds_as_ever(kernels, x):
    kernels.put[9](-1, x)
    with pytest.raises(sw.BoundsError, match="index -1 of 'x', which has size 9"):
        x.gather()


def test_a_fault_is_raised_before_its_rows_spread(kernels, slices):
    group = slices.take(1) + sw.devices("cpu").take(1)
    x, y = group.scatter(np.arange(99), halo=1), group.scatter(np.arange(99))
    kernels.add[100](1, x)
    with pytest.raises(sw.BoundsError, match="add: work-item 99 read index 99"):
        kernels.shift[99](1, x, y)
        y.gather()
    kernels.shift[99](1, x, y)
    assert y.gather().tolist() == [*range(2, 100), -1]


def test_a_launch_with_a_numpy_argument_raises_its_own_faults(kernels, x):
    with pytest.raises(sw.BoundsError, match="of 'table', which has size 2"):
        kernels.look_up[9](np.arange(2), x)


@pytest.mark.parametrize(
    ("name", "words"),
    [("grouped", "work-groups"), ("pointer", "raw pointer"), ("through_data", r"calls data\(\)")],
)
def test_other_kinds_of_kernel(kernels, x, name, words):
    with pytest.raises(sw.KernelError, match=words):
        kernels[name][9](x)
    assert x.gather().tolist() == list(range(9))


def test_a_single_task(kernels, x):
    with pytest.raises(sw.KernelError, match="single task"):
        kernels.single(x)


@pytest.mark.parametrize(
    ("text", "options", "words"),
    [
        ("SYCL_KERNEL void k(sycl::id<1> i, sw::view<long> x) {}", {"checked": False}, "unchecked"),
        ("kernel void k(global long *x) { x[0] = 1; }", {"lang": "opencl"}, "OpenCL C"),
        (
            """SYCL_KERNEL void k(sycl::id<1> i, sw::view<long> x) {
                 x[i] = sycl::ext::oneapi::this_work_item::get_nd_item<1>().get_global_id(0); }""",
            {},
            "this_work_item",
        ),
    ],
)
def test_other_kinds_of_source(x, text, options, words):
    with pytest.raises(sw.KernelError, match=f"k cannot take sharded arrays: .*{words}"):
        sw.compile(text, **options).k[9](x)


@pytest.mark.parametrize("make", [np.arange, lambda n: sw.zeros(n, np.int64)])
def test_an_unsharded_output(kernels, x, make):
    with pytest.raises(sw.KernelError, match="shift: 'y' is not sharded"):
        kernels.shift[9](0, x, make(9))


def test_local_memory(kernels, x):
    with pytest.raises(sw.KernelError, match="'y' is in local memory"):
        kernels.shift[9](0, x, sw.local(9, np.int64))


def test_mismatched_shardings(kernels, three, x):
    whole = sw.devices("cpu").take(1)
    others = [(three, 10), (three.take(2), 9), (three.take(2) + whole, 9)]
    for group, rows in others:
        with pytest.raises(sw.KernelError, match=f"'y' is sharded as {rows} rows .* 'x' as 9 rows"):
            kernels.shift[9](0, x, group.scatter(np.arange(rows)))


def test_arguments_are_checked_as_on_one_device(kernels, three, x):
    for launch, error, words in [
        (lambda: kernels.add[9](1, three.scatter(np.zeros(9))), TypeError, "takes int64"),
        (lambda: kernels.add[9](1, three.scatter([[1]])), TypeError, "1-dimensional view"),
        (lambda: kernels.add[9](x, x), TypeError, "'amount' takes one int64"),
        (lambda: kernels.add[9](2**70, x), OverflowError, "cannot hold"),
        (lambda: kernels.add[9, 1](1, x), TypeError, "1-dimensional"),
        (lambda: kernels.look_up[9]([1, 2], x), TypeError, "takes an array"),
    ]:
        with pytest.raises(error, match=words):
            launch()
    assert x.gather().tolist() == list(range(9))
