import math

import numpy as np
import pytest
from numpy.testing import assert_allclose

import sycl_widgets as sw
from sycl_widgets.kernels.hot import warming_up
from tests.support.sources import load

pytestmark = pytest.mark.usefixtures("device")

SIZE = 200_000
# Random123's known answers for Philox4x32-10: a counter and a key, and the result.
PUBLISHED = {
    "00000000 " * 6: "6627e8d5 e169c58d bc57ac4c 9b00dbd8",
    "ffffffff " * 6: "408f276d 41c83b0e a20bc7c6 6d5451fd",
    "243f6a88 85a308d3 13198a2e 03707344 a4093822 299f31d0": "d16cfe09 94fdcceb 5001e420 24126ea1",
}


def philox(*words):
    load("random").block(np.uint32(words), out := np.zeros(4, "u4"))
    return out.tolist()


def drawn(name, sizes=SIZE):
    kernel = load("random")[name]
    kernel[sizes](out := np.zeros((4, SIZE), kernel.dtypes["out"]))
    return out


@pytest.mark.parametrize(("given", "expected"), PUBLISHED.items())
def test_published_vectors(given, expected):
    assert philox(*(int(w, 16) for w in given.split())) == [int(w, 16) for w in expected.split()]


def test_a_stream_is_its_blocks_in_order():
    load("random").words[3](5 << 32 | 6, 8 << 32 | 9, out := np.zeros((3, 8), "u4"))
    for i, stream in enumerate(out.tolist()):
        assert stream == philox(0, 0, 9 + i, 8, 6, 5) + philox(1, 0, 9 + i, 8, 6, 5)


@pytest.mark.parametrize("name", ["floats", "doubles"])
def test_distributions(name):
    out = drawn(name)
    u, v, first, second = out.astype("f8")
    assert out[:2].min() >= 0 and out[:2].max() < 1
    angle = (4 * v % 1 - 0.5) * np.pi / 2
    height = np.where(4 * v // 1 % 2, np.sin(angle), np.cos(angle)) * np.where(v < 0.5, 1, -1)
    assert_allclose(first, np.sqrt(-2 * np.log(1 - u)) * height, rtol=8 * np.finfo(out.dtype).eps)
    as_uniform = (1 + np.vectorize(math.erf)(second / 2**0.5)) / 2
    for sample in (u, as_uniform):  # Kolmogorov and Smirnov's test, at a level of 0.1 %
        assert abs(np.sort(sample) - np.linspace(0, 1, SIZE)).max() < 1.95 / SIZE**0.5
    for one, other in [(first, second), (u[1:], u[:-1])]:
        assert abs(np.corrcoef(one, other)[0, 1]) < 4 / SIZE**0.5


@pytest.mark.parametrize("name", ["floats", "doubles"])
def test_the_same_bits_on_every_device_and_in_every_build(name):
    with sw.using("cpu/counts=1/0"):
        expected = drawn(name, sw.nd_range(SIZE, 1)).tobytes()
    with warming_up():
        assert drawn(name).tobytes() == expected
    assert drawn(name).tobytes() == expected


def test_onedpl_needs_no_option_and_has_the_same_generator():
    kernel = sw.compile("""#include <oneapi/dpl/random>
        SYCL_KERNEL void k(sycl::id<1> i, sw::view<unsigned> bits, sw::view<float> normal) {
            oneapi::dpl::philox4x32 engine(5);
            engine.discard(4 * i[0]);
            bits[i] = engine();
            normal[i] = oneapi::dpl::normal_distribution<float>()(engine);
        }""").k
    kernel[10_000](bits := np.zeros(10_000, "u4"), normal := np.zeros(10_000, "f4"))
    assert bits[9] == philox(9, 0, 0, 0, 5, 0)[0]
    assert abs(normal.mean()) < 0.05 and abs(normal.std() - 1) < 0.05
