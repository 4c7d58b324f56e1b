import pickle

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra import numpy as hnp
from numpy.testing import assert_array_equal

import sycl_widgets as sw
from tests.support.sources import load

pytestmark = pytest.mark.usefixtures("device")

ELSEWHERE = "cpu/counts=1/0"
SHAPES = hnp.array_shapes(min_dims=0, max_dims=5, min_side=0, max_side=5)
ODD_STRUCT = np.dtype([("a", "u2"), ("b", "u4")])


def numbered(shape, dtype="f4"):
    return np.arange(np.prod(shape, dtype=int)).reshape(shape).astype(dtype)


def indices(shape):
    return hnp.basic_indices(shape, allow_newaxis=True)


def same(ours, expected):
    assert_array_equal(ours.numpy(), np.asarray(expected), strict=True)


@settings(max_examples=150)
@given(st.data(), SHAPES, st.sampled_from(["f4", "c16", ODD_STRUCT]))
def test_views_of_views(data, shape, dtype):
    host = numbered(shape, dtype)
    ours = sw.asarray(host)
    for _ in range(2):
        index = data.draw(indices(host.shape))
        host, ours = np.asarray(host[index]), ours[index]
        same(ours, host)
    same(ours.copy(), host)
    same(ours.reshape(-1), host.reshape(-1))
    same(ours.reshape(host.shape[::-1]), host.reshape(host.shape[::-1]))
    same(pickle.loads(pickle.dumps(ours)), host)
    assert (ours.size, ours.nbytes) == (host.size, host.nbytes)


@settings(max_examples=150)
@given(st.data(), SHAPES, st.sampled_from(["number", "host", "device", "cast"]))
def test_assignment_broadcasts_and_casts(data, shape, kind):
    host = numbered(shape)
    ours, index = sw.asarray(host), data.draw(indices(shape))
    full = np.shape(host[index])
    kept = full[data.draw(st.integers(0, len(full))) :]
    value = -1.5 - numbered([data.draw(st.sampled_from([n, 1])) for n in kept], "f8")
    if kind == "number":
        ours[index] = value = 7
    else:
        ours[index] = (
            value if kind == "host" else sw.asarray(value, "f8" if kind == "cast" else "f4")
        )
    host[index] = value
    same(ours, host)


@settings(max_examples=100)
@given(st.slices(12), st.slices(12), st.booleans())
def test_overlapping_assignment(to, source, has_columns):
    host = numbered((12, 3) if has_columns else 12)
    ours, length = sw.asarray(host), min(len(host[to]), len(host[source]))
    ours[to][:length] = ours[source][:length]
    host[to][:length] = host[source][
        :length
    ].copy()  # NumPy overlooks some overlaps in one dimension
    same(ours, host)


def test_large_views_with_gaps():
    host = numbered((1500, 701))
    ours = sw.asarray(host)
    for array in (host, ours):
        array[1:, ::-2] = array[:-1, ::2]
    same(ours[:, 5], host[:, 5])
    same(ours, host)


def test_reshape_is_a_view_where_numpy_gives_one():
    ours = sw.zeros((4, 6), "f4")
    ours[:, ::2].reshape(12).fill(1)
    ours[:, :2].reshape(8).fill(2)
    same(ours, np.tile(np.float32([1, 0]), (4, 3)))


def test_a_slice_moves_with_its_array(device):
    whole = sw.asarray(np.ones(8, "f4"))
    low, high = whole[:4], whole[4:]
    with sw.using(ELSEWHERE) as part:
        load("basics").saxpy[4](2.0, low, high)
    assert whole.device is low.device is part
    for _ in range(2):
        load("basics").saxpy[4](1.0, high, low)
    assert high.device is device
    del whole
    assert [low.numpy().tolist(), high.numpy().tolist()] == [[7] * 4, [3] * 4]


def test_kernels_take_slices_with_gaps():
    host = numbered(10)
    ours = sw.asarray(host)
    for array in (host, ours):
        load("basics").saxpy[5](1.0, array[:5], array[5:])
        load("basics").saxpy[5](2.0, array[::2], array[::-2])
        load("basics").saxpy[5](3.0, array[::2], array[::2])
        load("basics").saxpy[5](1.0, array[1:6], array[1:6])
    same(ours, host)
    with pytest.raises(TypeError, match="overlap in memory"):
        load("basics").saxpy[5](1.0, ours[:5], ours[::2])


def test_a_kernel_stays_inside_its_slice():
    whole = sw.zeros(8, "f4")
    load("basics").saxpy[5](1.0, sw.ones(5, "f4"), whole[2:6])
    with pytest.raises(sw.BoundsError, match="size 4"):
        sw.wait()
    assert whole.numpy().tolist() == [0, 0, 1, 1, 1, 1, 0, 0]


def test_one_number():
    x = sw.asarray([[0, 3]], "i4")
    assert (bool(x[0, 0]), bool(x[:, 1]), int(x[0, 1]), float(x[0, -1])) == (False, True, 3, 3.0)
    assert (x[0, 1].item(), "abcd"[x[0, 1]], f"{x[0, 1]} {x[0, 1]:.1f}") == (3, "d", "3 3.0")
    assert [[int(each) for each in row] for row in x] == [[0, 3]]


@pytest.mark.parametrize(
    ("shape", "index"),
    [((), ...), (5, ...), ((2, 3), ...), (5000, ...), ((40, 5, 60), np.s_[::-2])],
)
def test_repr_shows_what_numpy_would(shape, index, device):
    host = numbered(shape)
    shown = repr(sw.asarray(host)[index])
    assert shown.startswith(f"<sw.Array {host[index].shape} float32 on {device.id}:")
    assert shown.endswith(np.array2string(host[index], separator=", ") + ">")


def test_repr_leaves_a_fault_to_the_next_wait():
    x = sw.zeros(2, "f4")
    load("basics").saxpy[3](1.0, x, x)
    assert "[0., 0.]" in repr(x)
    with pytest.raises(sw.BoundsError):
        sw.wait()


def test_numpy_still_works_on_a_copy():
    x = sw.asarray([[1, 2], [3, 4]])
    assert (np.sum(x), np.max(x, axis=0).tolist(), np.mean(x)) == (10, [3, 4], 2.5)
    assert (x == np.reshape(x, (2, 2))).all()
    assert x not in (None, "x") and x in {x}


@pytest.mark.parametrize(
    ("code", "error", "message"),
    [
        *((code, TypeError, "array_namespace") for code in ("x + x", "2 * x", "x == 0", "-x")),
        ("x.mean()", AttributeError, "has no mean.*array_namespace"),
        ("x.nothing", AttributeError, "no attribute 'nothing'"),
        ("x += 1", TypeError, "array_namespace"),
        ("x[0] < 1e-6", TypeError, r"item\(\)"),
        *((f"x[{i}]", IndexError, "array_namespace") for i in ("[0]", "x", "np.ones(3, bool)")),
        ("x[True] = 1", IndexError, "array_namespace"),
        ("x[3]", IndexError, "out of bounds for axis 0 with size 3"),
        ("x[0, 0]", IndexError, "too many"),
        ("x[..., ...]", IndexError, "one ellipsis"),
        ("x[1.0]", IndexError, "an integer or a slice"),
        ("x[::0]", ValueError, "zero"),
        ("x[:] = [1, 2]", ValueError, r"broadcast .* \(2,\) into the shape \(3,\)"),
        ("x[:2] = x", ValueError, "broadcast"),
        ("x[0] = 300", OverflowError, "300"),
        ("x[:] = sw.zeros(3, complex)", TypeError, "cannot be cast"),
        ("x.fill([1, 2, 3])", ValueError, "one number"),
        ("x.reshape(2, -1)", ValueError, "cannot reshape"),
        ("bool(x)", ValueError, "3 elements"),
        ("float(x)", TypeError, "3 elements"),
        ("list(x[0])", TypeError, "no dimensions"),
    ],
)
def test_refusals(code, error, message):
    with pytest.raises(error, match=message):
        exec(code, {"x": sw.zeros(3, "u1"), "np": np, "sw": sw})
