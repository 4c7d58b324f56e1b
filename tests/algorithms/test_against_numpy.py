"""Each dtype costs a compile, so each algorithm gets a few that differ in kind and in size.

SYCL_WIDGETS_TEST_ALL_DTYPES=1 tries them all.
"""

import math
import os

import numpy as np
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal

import sycl_widgets as sw
from sycl_widgets.algorithms import teams

pytestmark = pytest.mark.usefixtures("device")

ALL = "? i1 u1 i2 u2 i4 u4 i8 u8 f2 f4 f8"
SIZES = st.integers(0, 70) | st.integers(0, 10_000) | st.integers(30_000, 300_000)


def dtypes(some):
    chosen = ALL if os.environ.get("SYCL_WIDGETS_TEST_ALL_DTYPES") else some
    return pytest.mark.parametrize("dtype", [*map(np.dtype, chosen.split())], ids=str)


def over_inputs(test):
    """With a size, a seed, and a step through a larger array."""
    for size in (0, 1, 4096, 140_001):
        test = example(size=size, seed=0, step=1)(test)
    drawn = given(size=SIZES, seed=st.integers(0, 999), step=st.sampled_from([1, 1, -1, 2]))
    return settings(max_examples=15)(drawn(test))


@pytest.fixture(params=["its own teams", "a GPU's teams"])
def either_teams(request, device, monkeypatch):
    """The CPU can run what a GPU would."""
    if request.param == "a GPU's teams":
        if not device.queue.is_cpu:
            pytest.skip("they are its own")
        monkeypatch.setattr(teams, "lanes_on", lambda _: 32)


def both(host, step):
    """On the device, it starts at an odd address."""
    spread = np.zeros(1 + abs(step) * len(host), host.dtype)
    spread[1:][::step] = host
    return host, sw.asarray(spread)[1:][::step]


def any_bits(dtype, size, seed):
    """With many equal ones for some seeds, and for floats NaNs, infinities and both zeros."""
    random = np.random.default_rng(seed)
    host = random.integers(0, 2 if dtype.kind == "b" else 256, size * dtype.itemsize, "u1").view(
        dtype
    )
    if dtype.kind == "f":
        host[np.isnan(host)] = -0.0
        specials = [0, -0.0, np.inf, -np.inf, *[np.nan, -np.nan] * (seed % 2)]
        host[::7] = random.choice(specials, len(host[::7]))
    return host if seed % 3 or not size else random.choice(host[:20], size)


def summable(dtype, size, seed):
    """Floats whose sums are exact in any order, and integers that overflow."""
    if dtype.kind != "f":
        return any_bits(dtype, size, seed)
    return np.random.default_rng(seed).choice([-1, 0, 0, 0, 0, 1], size).astype(dtype)


def same(ours, expected):
    assert isinstance(ours, sw.Array)
    assert_array_equal(ours.numpy(), np.asarray(expected), strict=True)


@dtypes("? i1 u8 f2 f4")
@over_inputs
def test_sum(dtype, size, seed, step):
    host, ours = both(summable(dtype, size, seed), step)
    same(ours.sum(), host.sum())


@dtypes("i2 f4")
@over_inputs
def test_dot(dtype, size, seed, step):
    (x, our_x), (y, our_y) = (both(summable(dtype, size, seed + n), step) for n in (0, 1))
    same(sw.dot(our_x, our_y), np.dot(x, y))


@dtypes("i1 f4 f8")
@over_inputs
def test_min_and_max(dtype, size, seed, step):
    host = any_bits(dtype, size + 1, seed)
    host, ours = both(host[np.isfinite(host)] if seed % 4 == 2 and size else host, step)
    same(ours.min(), host.min())
    same(ours.max(), host.max())


@dtypes("i1 f4")
@pytest.mark.usefixtures("either_teams")
@over_inputs
def test_cumsum(dtype, size, seed, step):
    host, ours = both(summable(dtype, size, seed), step)
    same(sw.cumsum(ours), np.cumsum(host))


@dtypes("i2 f8")
@pytest.mark.usefixtures("either_teams")
@over_inputs
def test_sort(dtype, size, seed, step):
    host, ours = both(any_bits(dtype, size, seed), step)
    assert sw.sort(ours).numpy().tobytes() == np.sort(host, stable=True).tobytes()
    same(ours, host)


@dtypes("u1 f4")
@pytest.mark.usefixtures("either_teams")
@over_inputs
def test_argsort(dtype, size, seed, step):
    host, ours = both(any_bits(dtype, size, seed), step)
    same(sw.argsort(ours), np.argsort(host, stable=True))


@pytest.mark.usefixtures("either_teams")
@over_inputs
def test_bincount(size, seed, step):
    bins = [1, 100, 8192, 50_000][seed % 4]
    host, ours = both(np.random.default_rng(seed).integers(0, bins, size), step)
    same(sw.bincount(ours, minlength=seed), np.bincount(host, minlength=seed))


@pytest.mark.usefixtures("either_teams")
def test_bincount_with_weights():
    random = np.random.default_rng(0)
    bins, weights = random.integers(0, 99, 50_000, "u1") * 2, random.random(50_000, "f4")
    same(sw.bincount(bins, weights), np.bincount(bins, weights))


@pytest.mark.parametrize("size", [1000, 1_000_003, 5_000_000])
def test_float_sums_are_as_accurate_as_numpys_and_repeat(size):
    for host in (np.full(size, 0.1, "f4"), np.random.default_rng(size).random(size, "f4")):
        exact, ours = host.sum(dtype="f8"), sw.asarray(host)
        (total,) = {ours.sum().item() for _ in range(5)}
        assert abs(total - exact) <= max(abs(float(host.sum()) - exact), exact * 2**-22)
        sums, exact = sw.cumsum(ours).numpy(), host.cumsum(dtype="f8")
        assert np.array_equal(sw.cumsum(ours), sums)
        assert abs(sums - exact).max() <= abs(host.cumsum() - exact).max()


def test_a_nan_reaches_sums():
    x = sw.asarray([1, np.inf, 1, -np.inf], "f4")
    assert math.isnan(x.sum()) and x[:3].sum(axis=0).item() == np.inf
    assert_allclose(sw.cumsum(x), [1, np.inf, np.inf, np.nan])


@settings(max_examples=60)
@given(
    st.tuples(*[st.integers(-99, 99) | st.floats(-99, 99)] * 2),
    st.sampled_from([1, -3, 0.1, -0.7]),
    st.sampled_from([None, "f4", "i8"]),
)
def test_arange(ends, step, dtype):
    same(sw.arange(*ends, step, dtype), np.arange(*ends, step, dtype))


def test_creation():
    same(sw.arange(4), np.arange(4))
    same(sw.ones((2, 3), "f4"), np.ones((2, 3), "f4"))
    same(sw.ones(3, complex), np.ones(3, complex))
    same(sw.full(3, 7), np.full(3, 7))
    same(sw.full((2, 2), [0.5, 2]), np.full((2, 2), [0.5, 2]))
    same(sw.full(2, sw.arange(4)[3]), np.full(2, 3))
    same(sw.zeros_like([[1.5, 2]]), np.zeros((1, 2)))
    same(sw.zeros_like(sw.arange(6)[::2], "u1"), np.zeros(3, "u1"))


def test_results_stay_on_the_arrays_device(device):
    with sw.using("cpu/counts=1/0") as part:
        x = sw.asarray([3, 1, 2], "f4")
    x[0] = sw.asarray(4, "f4")
    results = [x, x.sum(), sw.dot(x, sw.ones(3, "f4")), sw.cumsum(x), sw.argsort(x), x[::2].copy()]
    assert all(result.device is part for result in [*results, sw.empty_like(x)])
    assert [r.numpy().tolist() for r in results] == [[4, 1, 2], 7, 7, [4, 5, 7], [1, 2, 0], [4, 2]]


@pytest.mark.parametrize(
    ("code", "error", "message"),
    [
        ("x.sum(axis=0)", TypeError, "no axis.*array_namespace"),
        ("x.max(1)", TypeError, "no axis.*array_namespace"),
        ("sw.cumsum(x, axis=1)", TypeError, "no axis.*array_namespace"),
        ("sw.sort(x)", ValueError, "one dimension.*array_namespace"),
        ("sw.dot(x, x)", ValueError, "one dimension.*array_namespace"),
        ("sw.zeros(2, complex).sum()", TypeError, "not complex128.*array_namespace"),
        ("sw.dot(x[0], x[0, 1:])", ValueError, r"\(3,\) and \(2,\)"),
        ("x[:0].min()", ValueError, "empty array has no min"),
        ("sw.bincount([0.5])", TypeError, "counts integers"),
        ("sw.bincount(np.int8([1, -2]))", ValueError, "negative numbers, such as -2"),
        ("sw.bincount([1], [1, 2])", ValueError, "2 weights for 1"),
        ("sw.bincount([2**60])", MemoryError, "larger than any"),
        ("sw.arange(0, 1, 0)", ZeroDivisionError, "step"),
        ("sw.arange(np.inf)", ValueError, "cannot count"),
        ("sw.arange('9')", TypeError, "real numbers"),
    ],
)
def test_refusals(code, error, message):
    with pytest.raises(error, match=message):
        exec(code, {"x": sw.zeros((2, 3), "f4"), "np": np, "sw": sw})
