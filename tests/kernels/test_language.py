"""What kernels can be written, each against NumPy's answer."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal

import sycl_widgets as sw
from tests.support.sources import load

pytestmark = pytest.mark.usefixtures("device")


def random(*shape):
    return np.random.default_rng(0).uniform(-1, 1, shape).astype(np.float32)


@pytest.mark.parametrize("name", ["saxpy", "raw_saxpy"])
@pytest.mark.parametrize("n", [1, 17, 4099, 1_000_003])
def test_any_range_runs_each_item_once(name, n):
    x, y = random(n + 5), np.ones(n + 5, np.float32)
    load("basics")[name][n](2.0, x, y)
    assert_allclose(y[:n], 1 + 2 * x[:n], rtol=1e-6)
    assert_array_equal(y[n:], 1)


@settings(max_examples=25)
@given(st.tuples(*[st.integers(0, 37)] * 3))
def test_indices_are_in_c_order(shape):
    cube, plane = np.zeros(shape, np.int64), np.zeros(shape[1:], np.int64)
    load("basics").number_3d[shape](cube)
    load("basics").number_2d[plane.shape](plane)
    assert_array_equal(cube, np.arange(cube.size).reshape(shape))
    assert_array_equal(plane, np.add.outer(10**6 * np.arange(shape[1]), np.arange(shape[2])))


def test_more_rows_than_a_gpu_takes_in_one_launch():
    tall = np.zeros((150_001, 2), np.int64)
    load("basics").number_2d[sw.nd_range(tall.shape, (1, 2))](tall)
    assert_array_equal(tall[:, 1], 10**6 * np.arange(len(tall)) + 1)


def test_range_above_two_to_the_32():
    out = np.zeros(8, np.uint64)
    load("basics").mark_far[2**32 + 3](2**32 - 2, out)
    assert out.tolist() == [2**32, 2**32 + 1, 2**32 + 2, 0, 0, 0, 2**32 - 2, 2**32 - 1]


def test_nd_range():
    out = np.zeros((6, 20, 4), np.int32)
    load("basics").groups_2d[sw.nd_range((6, 20), (3, 4))](out)
    row, column = np.indices((6, 20))
    expected = [row // 3, column // 4, row % 3 * 4 + column % 4, np.full((6, 20), 6)]
    assert_array_equal(out, np.stack(expected, axis=-1))


def test_nd_item_kernel_runs_exactly_a_prime_range():
    out = np.zeros((7, 1009, 4), np.int32)
    load("basics").groups_2d[7, 1009](out)
    assert_array_equal(out[..., 3], 7)


def test_single_task():
    out = np.zeros(1, np.int32)
    load("basics").total(np.arange(10, dtype=np.int32), out)
    assert out[0] == 45


def test_stencil_through_a_helper():
    u, out = random(33, 70), np.zeros((33, 70), np.float32)
    load("basics").relax[u.shape](u, out)
    u[1:-1, 1:-1] = (u[:-2, 1:-1] + u[2:, 1:-1] + u[1:-1, :-2] + u[1:-1, 2:]) / 4
    assert_allclose(out, u, atol=1e-6)


def test_templates():
    basics = load("basics")
    x, counts = np.ones(3, np.float32), np.ones(3, np.int16)
    basics["scale<float>"][3](x)
    basics["shapes::scale<float, 5>"][3](x)
    basics.scale[np.int16, 3][3](counts)
    assert (x.tolist(), counts.tolist()) == ([10] * 3, [3] * 3)


@pytest.mark.parametrize("tile", [4, 16])
def test_tiled_matrix_product(tile):
    a, b, c = random(32, 48), random(48, 64), np.zeros((32, 64), np.float32)
    scratch = sw.local((tile, tile), np.float32)
    for _ in range(2):
        load("groups").matmul[sw.nd_range(c.shape, (tile, tile))](a, b, c, scratch, scratch)
        assert_allclose(c, a @ b, atol=1e-5)


def test_group_local_memory_and_a_required_group_size():
    a = np.arange(16 * 32, dtype=np.int32).reshape(16, 32)
    expected = a.reshape(2, 8, 2, 16)[:, ::-1, :, ::-1].reshape(16, 32) + 1000
    load("groups").flip_tiles[a.shape](a)
    assert_array_equal(a, expected)


@pytest.mark.parametrize("kind", ["static", "view", "pointer", "accessor", "local_ptr"])
def test_each_kind_of_local_memory(kind):
    x = np.arange(96, dtype=np.int32)
    local = [] if kind == "static" else [sw.local(32, np.int32)]
    load("groups")[f"reverse_{kind}"][sw.nd_range(96, 32)](x, *local)
    assert_array_equal(x, np.arange(96).reshape(3, 32)[:, ::-1].ravel())


def test_group_scan_and_reduction():
    x, sums = np.arange(256, dtype=np.int32), np.zeros(4, np.int32)
    rows = x.reshape(4, 64).copy()
    load("groups").scan[sw.nd_range(256, 64)](x, sums)
    assert_array_equal(x, rows.cumsum(axis=1).ravel())
    assert_array_equal(sums, rows.sum(axis=1))


def test_sub_groups():
    out = np.zeros((128, 3), np.int32)
    load("groups").sub_groups[sw.nd_range(128, 64)](out)
    width = out[0, 0]
    first = np.arange(128) // width * width
    assert_array_equal(out, np.stack([np.full(128, width), first, first + width - 1], axis=1))


def test_histogram():
    values = np.random.default_rng(0).integers(0, 50, 100_000, np.int32)
    counts = np.zeros(50, np.uint32)
    load("groups").histogram[values.size](values, counts)
    assert_array_equal(counts, np.bincount(values))


def test_free_function_kernels():
    module = load("free_functions")
    ramp, ids, x = np.zeros(14, np.float32), np.zeros((2, 8), np.int32), np.arange(8, dtype="i4")
    module.count_from[13](3, ramp)
    assert ramp.tolist() == [*range(3, 16), 0]
    module.local_ids[2, 8](ids)
    assert ids.tolist() == [[0, 1, 2, 3] * 2, [4, 5, 6, 7] * 2]
    module.rotate_groups[sw.nd_range(8, 4)](x, sw.local(4, np.int32))
    module.store(-1, x)
    assert x.tolist() == [-1, 2, 3, 0, 5, 6, 7, 4]


def test_maths():
    x, out = random(100), np.zeros((100, 6), np.float32)
    load("numbers").maths[100](x, out)
    expected = [np.sin(x), np.exp(x), np.hypot(x, 1), abs(x), x.clip(-0.5, 0.5), x.clip(0)]
    assert_allclose(out, np.stack(expected, axis=1), atol=1e-6)


def test_scalars_of_every_kind():
    out, exact = np.zeros(7), np.zeros(1, np.uint64)
    given = True, -128, 65535, np.int64(-5), 2**64 - 1, 0.5, np.float32(1.5), 1e300
    load("numbers").scalars(*given, 1, out, exact)
    assert out.tolist() == [-1, 128, -65535, 5, -0.5, -1.5, -1e300]
    assert exact[0] == 2**64 - 1


def test_half_and_complex():
    x, z = np.arange(9, dtype=np.float16), np.array([1j, 2 + 1j], np.complex64)
    load("numbers").halve[9](x)
    load("numbers").square_plus[2](1 - 1j, z)
    assert_array_equal(x, np.arange(9) / 2)
    assert z.tolist() == [-1j, 4 + 3j]


@pytest.mark.parametrize("start", [0, 1])
def test_vec_is_a_last_axis_however_the_array_is_aligned(start):
    points = np.ones(13, np.float32)[start : start + 12].reshape(3, 4)
    load("numbers").shift[3]((1, 2, 3, 4), points)
    assert points.tolist() == [[2, 3, 4, 5]] * 3


BODY = np.dtype(
    [("at", "f4", 3), ("velocity", "f4", 3), ("mass", "f8"), ("fixed", "?")], align=True
)


@pytest.mark.parametrize("place", [np.array, sw.asarray])
def test_structs(place):
    bodies = np.zeros(2, BODY)
    bodies["velocity"], bodies["fixed"] = 2, [False, True]
    bodies = place(bodies)
    drift = load("numbers").drift
    drift[2]((0.5, 3), bodies)
    drift[2](np.array((1, 1), drift.dtypes["step"]), bodies)
    assert np.asarray(bodies)["at"].tolist() == [[0, 5, 0], [0, 0, 0]]
    assert np.asarray(bodies)["mass"].tolist() == [2, 2]


def test_n_body_on_plain_triples():
    at, pull = random(200, 3), np.zeros((200, 3), np.float32)
    load("numbers").gravity[200](at, pull)
    apart = at[None].astype(float) - at[:, None]
    expected = (apart / ((apart**2).sum(-1, keepdims=True) + 0.01) ** 1.5).sum(1)
    assert_allclose(pull, expected, atol=2e-3)
