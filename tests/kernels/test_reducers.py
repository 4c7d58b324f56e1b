"""`sw::reducer`, and 0-d arrays in place of numbers."""

import numpy as np
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

import sycl_widgets as sw
from sycl_widgets.compiler.build import build, file_of
from sycl_widgets.compiler.source import read_source
from sycl_widgets.kernels.hot import warming_up
from tests.support.sources import SOURCES, load

pytestmark = pytest.mark.usefixtures("device")


@pytest.fixture
def kernels():
    return load("reducers")


def results(*dtypes):
    """They hold something to be overwritten."""
    return [sw.asarray(99, dtype) for dtype in dtypes]


def statistics(kernels, x, sizes=None):
    found = results("f4", "f4", "i8")
    kernels.statistics[len(x) if sizes is None else sizes](x, *found)
    return [each.item() for each in found]


def expected(host):
    kept = host[host >= 0]
    return [kept.sum(), kept.max(initial=-np.inf), kept.size]


def whole_numbers(size):
    return np.random.default_rng(size).integers(-3, 4, size).astype("f4")


@settings(max_examples=40)
@given(st.integers(0, 300) | st.integers(0, 3_000_000), st.sampled_from([0, 0, 1, 7, 256]))
@example(0, 0)
@example(2_000_003, 1)
def test_any_range_and_any_groups(kernels, size, group):
    host = whole_numbers(size)
    sizes = sw.nd_range(size, group) if group else size
    assert statistics(kernels, sw.asarray(host), sizes) == expected(host)


def test_a_hot_kernel_gives_the_same_bits(kernels):
    x = sw.asarray(np.random.default_rng(0).normal(size=300_001), "f4")
    with warming_up():
        cold = statistics(kernels, x)
    assert statistics(kernels, x) == cold
    x[123_456] = np.nan
    assert np.isnan(statistics(kernels, x)[:2]).all()


@pytest.mark.parametrize("shape", [(0, 5), (3, 3), (301, 777)])
def test_operations(kernels, shape):
    found = results("i4", "i1", "u4", "f8", "?")
    kernels.in_a_plane[shape](*found)
    rows, columns = np.indices(shape).reshape(2, -1)
    assert [each.item() for each in found] == [
        2 * rows.sum(),
        (-(columns % 100)).min(initial=127),
        np.bitwise_xor.reduce(rows * 1000 + columns),
        2 ** min(*shape, 9),
        500 not in columns,
    ]


def test_work_items_that_return_before_a_barrier_count(kernels):
    kernels.around_a_barrier[sw.nd_range(256, 64)](100, count := np.zeros(1, "i4"))
    assert count[0] == 256 + 1000


def test_a_fault_before_a_barrier_holds_nobody_up(kernels):
    launch, total = kernels.faulty_at_a_barrier[sw.nd_range(256, 64)], np.zeros(1, "i4")
    with pytest.raises(sw.BoundsError):
        launch(np.ones(100, "i4"), total)
    launch(np.ones(256, "i4"), total)
    assert total[0] == 256


def test_its_result_goes_to_any_array_of_one_element(kernels):
    history, host = sw.zeros(4, "f4"), np.zeros((), "f4")
    for n, place in enumerate([history[0], history[2:3], host], 1):
        kernels.alone(0.5, n, place)
    assert (history.numpy().tolist(), host) == ([0.5, 0, 1, 0], 1.5)
    for wrong in (history, history[:0], np.zeros(2, "f4"), 0.0, None, sw.local(1, "f4")):
        kernels.alone(0.5, 1, history[0])
        with pytest.raises(TypeError, match=r"'total' is a reducer.*sw.empty\(\(\), np.float32"):
            kernels.alone(0.5, 1, wrong)
    with pytest.raises(TypeError, match="takes float32, and this array is float64"):
        kernels.alone(0.5, 1, sw.empty(()))


def test_a_fault_is_still_reported(kernels):
    with pytest.raises(sw.BoundsError, match="work-item 9000 read index 9000 of 'x'"):
        statistics(kernels, sw.zeros(9000, "f4"), 9001)


def test_a_check_finds_nothing_wrong(kernels, capsys):
    kernels.statistics.check[9000](whole_numbers(9000), *results("f4", "f4", "i8"))
    assert "no faults" in capsys.readouterr().out


def test_views_have_a_begin_and_an_end(kernels):
    kernels.add_rows[1](np.arange(6, dtype="i4").reshape(2, 3), total := np.zeros(1, "i4"))
    assert total[0] == 15


@pytest.mark.parametrize("size", [0, 1, 10_001])
def test_sharded_arrays(kernels, size):
    host, group = whole_numbers(size), sw.DeviceGroup([sw.active_device(), "cpu/counts=1/0"])
    x = group.scatter(host, halo=1)
    assert statistics(kernels, x) == expected(host)
    assert [x.sum().item(), sw.dot(x, x).item(), sw.dot(host, x).item()] == [
        host.sum(),
        *[host @ host] * 2,
    ]
    if size:
        assert [x.min().item(), x.max().item()] == [host.min(), host.max()]
    kernels.divide[size](sw.asarray(2, "f4"), x)
    assert (x.gather() == host / 2).all()


def test_a_scalar_from_the_device_needs_no_wait(kernels):
    """A wait would raise the fault."""
    total, three = sw.asarray(1, "f4"), sw.asarray(3, "i2")

    def multiply_by_18():
        for n in (three, three, 2):
            kernels.alone(total, n, total)

    multiply_by_18()
    kernels.divide[2](1, sw.zeros(1, "f4"))
    multiply_by_18()
    with pytest.raises(sw.BoundsError):
        sw.wait()
    assert total.item() == 18 * 18


def test_scalars_are_converted_as_numbers_are(kernels):
    total = sw.empty((), "f4")
    kernels.alone(sw.asarray(0.25), sw.asarray(8), total)
    assert total.item() == 2
    with pytest.raises(OverflowError, match="'n' is int32"):
        kernels.alone(1, sw.asarray(2**40), total)
    with pytest.raises(TypeError, match="'n' takes one int32"):
        kernels.alone(1, total, total)
    kernels.alone(total, 1, total)
    for wrong in (total.reshape(1), None):
        with pytest.raises(TypeError, match="'a' takes one float32"):
            kernels.alone(wrong, 1, total)


def test_a_scalar_is_read_before_the_kernel_overwrites_it(kernels):
    x = sw.empty(1_000_000, "f4")
    for _ in range(2):
        x.fill(4)
        kernels.divide[x.size](x[0], x)
        assert (x.numpy() == 1).all()


@pytest.mark.parametrize(
    ("parameter", "body", "message"),
    [
        ("sw::reducer<float> t", "t = 1;", "not assigned to"),
        ("sw::reducer<int, sycl::maximum<>> t", "t += 1;", r"total.combine\(value\)"),
        ("sw::reducer<float, sycl::bit_or<>> t", "", "the operation of a sw::reducer is"),
    ],
)
def test_mistakes(parameter, body, message):
    with pytest.raises(sw.CompileError, match=message):
        sw.compile(f"SYCL_KERNEL void k(sycl::id<1> i, {parameter}) {{ {body} }}")


def test_a_file_of_spirv_keeps_its_reducers_and_takes_scalars():
    source = read_source(SOURCES / "reducers.cpp")
    image = next(i for i in build(source).images if any(k.name == "alone" for k in i.kernels))
    total = sw.asarray(3, "f4")
    sw.compile(file_of(image, source, None)).alone(total, 2, total)
    assert total.item() == 6


def test_opencl_c_takes_scalars():
    text = "kernel void k(double a, int n, global double *x) { x[get_global_id(0)] = a + n; }"
    x = np.zeros(3)
    sw.compile(text, lang="opencl").k[3](sw.asarray(7, "u1"), sw.asarray(-2, "i1"), x)
    assert x.tolist() == [5] * 3
