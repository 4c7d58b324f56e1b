"""A wrong launch is refused before anything runs, with the cause."""

import numpy as np
import pytest

import sycl_widgets as sw
from tests.support.sources import load

pytestmark = pytest.mark.usefixtures("device")

X = np.ones(4, np.float32)


@pytest.mark.parametrize(
    ("arguments", "error", "message"),
    [
        ((2.0,), TypeError, r"takes 3 arguments \(a, x, y\), and got 2"),
        ((2.0, X, X), TypeError, "got 4"),
        ((2.0, X.astype(float)), TypeError, "'x' takes float32, and this array is float64"),
        ((2.0, X.astype(np.int32)), TypeError, "have the kernel take int"),
        ((2.0, X.astype(object)), TypeError, "this array is object"),
        ((2.0, X.reshape(2, 2)), TypeError, r"1-dimensional view.*shape \(2, 2\)"),
        ((2.0, [1, 2, 3, 4]), TypeError, r"not a list of 4.*dtype=np.float32"),
        ((2.0, None), TypeError, "'x' takes an array, not None"),
        ((2.0, 12345), TypeError, "'x' takes an array"),
        ((2.0, np.ma.masked_array(X)), TypeError, "mask"),
        ((X, X), TypeError, r"'a' takes one float32, not an array of shape \(4,\)"),
        (("2", X), TypeError, "not a str"),
        ((2j, X), TypeError, "not a complex"),
        ((1e39, X), OverflowError, "cannot hold 1e"),
        ((10**5000, X), OverflowError, "cannot hold"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
@pytest.mark.parametrize("place", [np.array, sw.asarray])
def test_wrong_arguments(arguments, error, message, place):
    saxpy, y = load("basics").saxpy, place(np.zeros(4, np.float32))
    saxpy[4](1.0, place(X), y)
    with pytest.raises(error, match=message):
        saxpy[4](*arguments, y)
    assert np.asarray(y).tolist() == [1] * 4


@pytest.mark.parametrize(
    ("position", "value", "error"),
    [
        (0, 2, OverflowError),
        (1, 128, OverflowError),
        (1, np.int64(-129), OverflowError),
        (2, -1, OverflowError),
        (3, 2**31, OverflowError),
        (3, 1.0, TypeError),
        (4, -1, OverflowError),
        (4, 2**64, OverflowError),
        (5, 70000.0, OverflowError),
    ],
)
def test_numbers_that_do_not_fit(position, value, error):
    arguments = [0] * 9
    arguments[position] = value
    with pytest.raises(error, match="scalars: '"):
        load("numbers").scalars(*arguments, np.zeros(7), np.zeros(1, np.uint64))


def test_infinity_is_a_float():
    y = np.zeros(4, np.float32)
    load("basics").saxpy[4](-np.inf, X, y)
    assert y.tolist() == [-np.inf] * 4


def test_arguments_by_name():
    saxpy, y = load("basics").saxpy, np.zeros(4, np.float32)
    saxpy[4](3, y=y, x=X)
    assert y.tolist() == [3] * 4
    with pytest.raises(TypeError, match="got 'a' twice"):
        saxpy[4](3, X, y, a=1)


@pytest.mark.parametrize(
    "dtype",
    [
        [("at", "f4", 3), ("velocity", "f4", 3), ("mass", "f8"), ("fixed", "?")],
        np.dtype([("at", "f4", 6), ("mass", "i8"), ("fixed", "?")], align=True),
        "V40",
    ],
    ids=["packed", "other type", "bytes"],
)
def test_struct_layout_is_checked(dtype):
    with pytest.raises(TypeError, match=r"layout differs.*'itemsize': 40"):
        load("numbers").drift[1]((1, 1), np.zeros(1, dtype))


def test_swapped_field_names_are_refused():
    swapped = np.zeros(1, [("y", "f4"), ("x", "f4"), ("z", "f4")])
    with pytest.raises(TypeError, match="layout differs"):
        load("numbers").gravity[1](swapped, np.zeros((1, 3), np.float32))


@pytest.mark.parametrize(
    ("sizes", "error", "message"),
    [
        ((2, 2), TypeError, "1-dimensional.*sw.nd_range"),
        (-1, ValueError, "negative"),
        (4.0, TypeError, "n // 2"),
        (X, TypeError, "x.size"),
        (slice(4), TypeError, "not slice"),
        (2**64, OverflowError, "fewer than"),
        ((1, 1, 1, 1), ValueError, "one to three"),
        (None, TypeError, r"needs a range.*saxpy\[n\]"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_wrong_ranges(sizes, error, message):
    with pytest.raises(error, match=message):
        load("basics").saxpy[sizes](1.0, X, X.copy())


def test_single_task_takes_no_range():
    with pytest.raises(TypeError, match="single task"):
        load("basics").total[4](np.zeros(1, np.int32), np.zeros(1, np.int32))


def test_wrong_work_groups():
    groups, x = load("groups"), np.zeros(1 << 20, np.int32)
    with pytest.raises(sw.KernelError, match=r"32 does not divide the global size 100.*up to 128"):
        groups.reverse_static[sw.nd_range(100, 32)](x)
    with pytest.raises(sw.KernelError, match=r"over .* limit"):
        groups.scan[sw.nd_range(1 << 20, 1 << 20)](x, x)
    with pytest.raises(sw.KernelError, match=r"requires work-groups of \(8, 16\)"):
        groups.flip_tiles[sw.nd_range((16, 16), (4, 4))](x.reshape(1024, 1024))
    with pytest.raises(ValueError, match="cannot be empty"):
        sw.nd_range(8, 0)
    with pytest.raises(ValueError, match="same number of dimensions"):
        sw.nd_range((8, 8), 4)


def test_wrong_local_memory():
    groups, x, launch = load("groups"), np.zeros(32, np.int32), sw.nd_range(32, 32)
    with pytest.raises(sw.KernelError, match="bytes of local memory"):
        groups.reverse_view[launch](x, sw.local(1 << 40, np.int32))
    with pytest.raises(TypeError, match="takes int32"):
        groups.reverse_view[launch](x, sw.local(32, float))
    with pytest.raises(TypeError, match=r"takes sw.local"):
        groups.reverse_accessor[launch](x, x)


def test_an_array_that_shares_no_memory_is_named():
    class Sealed:
        shape = (4,)

    with pytest.raises(TypeError, match=r"'x' cannot reach the memory of a .*Sealed"):
        load("basics").saxpy[4](2.0, Sealed(), X.copy())
