"""Structs, unions, bfloat16, complex numbers and null pointers, through each kind of launch."""

import functools

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import sycl_widgets as sw
from sycl_widgets.kernels.values import to_bytes
from tests.support.sources import load

OPENCL = """
typedef union { struct { double a, b; }; struct { double re, im; }; } pair;
typedef union { int whole; float real; } word;
typedef struct { float x, y; } point;
typedef struct { point pos, vel; word word; } particle;
kernel void unions(pair p, global pair *pairs, global word *words, global double *out) {
    *out = p.im + pairs[1].re + words[1].real;
}
kernel void nested(particle p, global particle *all, global double *out) {
    *out = p.word.whole + all->vel.x;
}
kernel void flip(double2 by, global float2 *z, global const int *mask) {
    z[get_global_id(0)].y *= mask ? *mask : by.y;
}
"""
XY = [("x", "f4"), ("y", "f4")]


def plain(kernel, *arguments):
    """The first launch is described, and the second takes the shortcut."""
    results = [np.zeros(2, "f4"), sw.zeros(2, "f4")]
    for out in results:
        kernel[2](*arguments, out)
    assert results[0].tolist() == results[1].numpy().tolist()
    return results[0].tolist()


def sharded(kernel, *arguments):
    out = sw.DeviceGroup([sw.active_device()] * 2).scatter(np.zeros(2, "f4"))
    kernel[2](*arguments, out)
    return out.gather().tolist()


def checking(kernel, *arguments):
    kernel.check[2](*arguments, np.zeros(2, "f4"))
    return plain(kernel, *arguments)


@pytest.fixture(params=[plain, sharded, checking])
def run(request, device):
    return lambda name, *arguments: request.param(load("types")[name], *arguments)


def counting(fields):
    """Two elements that hold 0, 1, 2 and so on as float32."""
    dtype = np.dtype(fields)
    return np.arange(dtype.itemsize // 2, dtype="f4").view(dtype)


def bits(*numbers):
    return (np.float32(numbers).view("u4") >> 16).astype("u2")


def test_fields_under_other_names_go_by_their_offsets(run):
    bodies = counting([*XY, ("m", "f4")])
    assert run("weigh", bodies[1], bodies) == [7, 10]
    assert run("speed", counting([*XY, ("vx", "f4"), ("vy", "f4")])) == [2, 6]
    assert run("speed", counting([("pos", XY), ("vel", XY)])) == [2, 6]
    assert run("speed", counting(load("types").speed.dtypes["all"])) == [2, 6]


@pytest.mark.parametrize(
    ("name", "fields", "said"),
    [
        ("weigh", [("mass", "f4"), *XY], "'mass' is at byte 0, not at 8"),
        ("weigh", [("_Mass", "f4"), *XY], "'_Mass' is at byte 0"),
        ("weigh", [("m", "f4"), ("pos", XY)], "'pos' is at byte 4"),
        ("speed", [("vel", XY), ("pos", XY)], "'vel' is at byte 0, not at 8"),
        ("speed", [("vel", "f4", 2), ("at", "f4", 2)], "'vel' is at byte 0"),
        ("speed", [("pos", XY), ("vel", XY[::-1])], "'y' is at byte 8, not at 12"),
        ("speed", [("x_2", "f4"), ("y_2", "f4"), *XY], "'x_2' is at byte 0"),
        ("follow", [("next", XY), ("own", "f4", 2), ("tag", "f4")], "'next' is at byte 0"),
    ],
)
def test_a_field_in_the_place_of_another_is_refused(run, name, fields, said):
    leading = [(0, 0, 0)] if name == "weigh" else []
    with pytest.raises(TypeError, match=said):
        run(name, *leading, counting(fields))


def test_a_value_with_its_fields_in_another_order_is_refused(run):
    with pytest.raises(TypeError, match=r"'body' .* 'mass' is at byte 0"):
        run("weigh", counting([("mass", "f4"), *XY])[0], np.zeros((2, 3), "f4"))


def test_bfloat16(run):
    assert run("widen", 2) == run("widen", np.float64(2.001)) == [2, 2]
    for x in (bits(1, -3), bits(1, -3).view("V2"), sw.asarray(bits(1, -3))):
        assert run("scale", (0.5, 4), x) == [2, -6]
    weighted = np.array([(bits(1.5)[0], 2)] * 2, [("weight", "u2"), ("count", "i2")])
    assert run("total", (0, 10), weighted) == [13, 13]
    with pytest.raises(TypeError, match=r"'x' takes bfloat16, and this array is float16"):
        run("scale", (1, 1), np.ones(2, "f2"))
    with pytest.raises(OverflowError, match="'value' is bfloat16, which cannot hold"):
        run("widen", 3.4e38)


@given(st.integers(0, 0x7F7E), st.sampled_from([0, 0.25, 0.5 - 2**-30, 0.5, 0.5 + 2**-30]))
def test_a_number_becomes_the_nearest_bfloat16(below, way):
    low, high = (np.uint32([below, below + 1]) << 16).view("f4").tolist()
    nearest = below + (way > 0.5 or (way == 0.5 and below % 2))
    for sign, bit in ((1, 0), (-1, 0x8000)):
        packed = to_bytes(sign * (low + way * (high - low)), "bfloat16", False)
        assert int.from_bytes(packed, "little") == nearest | bit


def test_intels_conversions_to_bfloat16_round_as_their_names_say():
    ways = "".join(
        f"out(i, {n}) = sycl::ext::intel::math::float2bfloat16{way}(x[i]);"
        for n, way in enumerate(["", "_rz", "_ru", "_rd"])
    )
    convert = sw.compile(f"""#include <sycl/ext/intel/math.hpp>
        SYCL_KERNEL void k(sycl::id<1> i, const float *x, sw::view<float, 2> out) {{ {ways} }}""").k
    convert[4](np.float32([257.5, -257.5, 256, np.nan]), out := np.zeros((4, 4), "f4"))
    assert out[:3].tolist() == [[258, 256, 258, 256], [-258, -256, -256, -258], [256] * 4]
    assert np.isnan(out[3]).all()


def test_none_is_a_null_pointer(run):
    assert run("masked", None) == [-1, -1]
    assert run("masked", np.int32([3, 4])) == [3, 4]
    assert run("masked", None) == [-1, -1]


def test_complex_numbers_are_pairs(run):
    z = np.array([1 + 2j, 3 + 4j], "c8")
    for array in (z, z.astype(">c8"), sw.asarray(z), z.view("f4").reshape(2, 2)):
        assert run("imaginary", 5 + 10j, array) == [12, 14]
    assert run("mixed", (1j, 2j), np.complex64(30j)) == [32, 32]
    with pytest.raises(TypeError, match="'z' takes float32, and this array is complex128"):
        run("imaginary", 0j, z.astype("c16"))
    with pytest.raises(TypeError, match="'c' takes 2 numbers"):
        run("imaginary", 1.0, z)


def test_a_union_takes_any_of_its_members(run):
    reals, dtype = np.float32([0.5, 1.5]), load("types").words.dtypes["all"]
    for array in (reals, reals.view("i4"), reals.view(dtype), reals.view("V4")):
        assert run("words", 7, array) == [7.5, 8.5]
    assert run("words", np.int32([7]).view(dtype)[0], reals) == [7.5, 8.5]
    with pytest.raises(TypeError, match="layout differs"):
        run("words", 7, reals.view("u4"))


def test_unions_in_a_struct(run):
    cells = np.zeros(2, load("types").cells.dtypes["all"])
    cells["halves"], cells["real"] = (0, 100), 1000
    chosen = cells.view([("kind", "i4"), ("halves", "i2", 2), ("word", "f4")])
    for array in (cells, chosen):
        assert run("cells", (0, 0.5, 20), array) == [1120.5] * 2


@functools.cache
def opencl():
    return sw.compile(OPENCL, lang="opencl")


@pytest.fixture(params=["plain", "checking"])
def launch(request):
    def both(name, *arguments):
        if request.param == "checking":
            opencl()[name].check[1](*arguments)
        opencl()[name][1](*arguments)

    with sw.using("cpu"):
        yield both


def test_unions_in_opencl_c(launch):
    out, z = np.zeros(1), np.array([0, 20 + 1j])
    for pairs in (z, z.view("f8").reshape(2, 2), z.view([("re", "f8"), ("im", "f8")])):
        for value in ((1.0, 2.0), 1 + 2j):
            launch("unions", value, pairs, np.float32([0, 300]), out)
            assert out[0] == 322
    particles = counting([("pos", XY), ("vel", XY), ("word", "f4")])
    launch("nested", (0, 0, 0, 0, 40), particles, out)
    assert out[0] == 42
    with pytest.raises(TypeError, match="'vel' is at byte 0"):
        launch("nested", particles[0], counting([("vel", XY), ("p", XY), ("w", "f4")]), out)


def test_complex_numbers_and_null_pointers_in_opencl_c(launch):
    z = np.array([1 + 2j], "c8")
    for mask in (None, np.int32([5]), None):
        launch("flip", -1j, z, mask)
    assert z[0] == 1 + 10j
