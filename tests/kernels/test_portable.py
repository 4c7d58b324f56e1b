"""Control flow, address spaces, atomics and collectives, on every device."""

import functools

import numpy as np
import pytest

import sycl_widgets as sw
from tests.support import sources


@functools.cache
def load(name="portable"):
    return sw.compile((sources.SOURCES / f"{name}.cl").read_text(), lang="opencl")


def numbers(count):
    return np.random.default_rng(count).integers(-100, 100, count, np.int32)


def steps_from(i):
    steps, left = 0, i - 2 * (i % 2)
    while left > 0:
        steps, left = (steps + 3) * 2, left - 3
    return steps


def test_the_language(device):
    out, kernel = np.zeros((16, 10), np.int64), load().language
    settings = np.array(([1, 2, 3, 4, 5], [0, 20, 0, 0]), kernel.dtypes["settings"])[()]
    tiles = sw.local(16, "i4"), sw.local(16, "i4")
    kernel[sw.nd_range((16, 1), (16, 1))](-3, 7, settings, (0, 0, 0, 100), *tiles, out)
    for i, row in enumerate(out.tolist()):  # a CPU does not tell the address spaces apart
        first, second, own, in_row = (n + 1 + 10 * (i % 4 == n) for n in range(4))
        assert row == [
            *(steps_from(i), {0: 7, 1: 7, 5: 9}.get(i, 1), [2, 13, 5, 19][i % 4] + 43),
            *(2 * (i % 5 + 1) + 100, 126, in_row, first + 100 * second + 10000 * own),
            *([3, 3, 2, 1][i % 4] if device.device_type == "gpu" else row[7], second + own, 4 * i),
        ]


def test_asynchronous_copies(device):
    x, out = numbers(200), np.zeros((100, 3), np.int32)
    load().copies[sw.nd_range(48, 48)](x, sw.local(100, "i4"), out)
    assert np.array_equal(out[:, 0], x[::2])
    assert not out[:, 1:].any()


def test_atomics(device):
    def updates(x):
        folds = (np.add, np.subtract, np.minimum, np.maximum, np.bitwise_or, np.bitwise_xor)
        return np.array([fold.reduce(x, initial=0, dtype=x.dtype) for fold in folds])

    x, ints, longs, old = numbers(512), np.zeros(7, "i4"), np.zeros(6, "u8"), np.zeros(9, "i4")
    load().atomics[sw.nd_range(512, 64)](x, ints, longs, old, np.zeros(1, "i4"))
    assert ints.tolist() == [*updates(x), x.sum()]
    assert np.array_equal(longs, updates(x.astype("u8")))
    of_groups = np.bitwise_xor.reduce([updates(group) for group in x.astype("u4").reshape(8, 64)])
    assert old.tolist() == [*of_groups.astype("i4"), 512, -512, 1]


def check_collectives(kind, size, stays):
    x, out = numbers(stays.size), np.zeros((stays.size, 11), np.int64)
    load()[kind][sw.nd_range(stays.size, size)](stays.astype("i4"), x, out)
    width = size if kind == "work_groups" else out[0, 10]
    for group in np.arange(stays.size).reshape(-1, size):
        for members in np.split(group, range(width, size, width)):
            members = members[stays[members]]
            if members.size:
                v = x[members].astype(np.int64)
                expected = np.broadcast_arrays(
                    *(v.sum(), v.min(), v.max() << 32, v.sum(), v.cumsum(), v.cumsum() - v),
                    *(np.maximum.accumulate(v), v[0], (v > 90).any(), (v > -90).all()),
                )
                assert out[members, :10].T.tolist() == np.array(expected).tolist()


@pytest.mark.parametrize("kind", ["work_groups", "sub_groups"])
@pytest.mark.parametrize("size", [1, 7, 32, 45, 256, 1024])
def test_collectives(device, kind, size):
    check_collectives(kind, size, np.ones(3 * size, bool))


@pytest.mark.gpu
@pytest.mark.parametrize("size", [45, 256])
def test_on_a_gpu_a_sub_group_leaves_out_those_that_returned(size):
    place = np.arange(2000 * size) % size
    stays = (np.random.default_rng(0).random(place.size) < 0.7) | (place % 32 == 0)
    stays[: 10 * size] = True
    stays &= (place // 32 != 1) | (np.arange(place.size) // size % 2 == 0)
    with sw.using("cuda:0"):
        check_collectives("sub_groups", size, stays)


@pytest.mark.gpu
def test_the_extensions_for_sub_groups():
    x, lane = abs(numbers(64)).astype("u4"), np.arange(32)
    together, apart = np.zeros(9 * 64, "u4"), np.zeros((64, 10), "u4")
    with sw.using("cuda:0"):
        load("warps").together[sw.nd_range(64, 64)](x, together)
        load("warps").apart[sw.nd_range(64, 64)](x, apart)
    assert np.array_equal(together[-64:], x)
    for warp, v in enumerate(x.reshape(2, 32)):
        expected = np.broadcast_arrays(
            *(v[::-1], v[lane ^ 5], np.r_[v, v + 1000][3:35], np.r_[v + 1000, v][29:61], x[32:]),
            *(v.reshape(8, 4).sum(1).repeat(4), 2**32 - (2 << lane), warp + 200),
        )
        assert np.array_equal(together[:-64].reshape(2, 32, 8)[warp].T, expected)
        odd = lane[v % 2 == 1]
        expected = np.broadcast_arrays(
            *((1 << odd).sum(), range(odd.size), odd[-1], odd == odd[0], v[odd[0]]),
            *(v[odd].prod(dtype="u4"), np.bitwise_xor.accumulate(v[odd]), 1, (v[odd] > 90).any()),
            1 + (3 in odd),
        )
        assert np.array_equal(apart[32 * warp + odd].T, expected)


def test_sycls_algorithms_over_sub_groups(device):
    module, x = sources.load("sub_groups"), abs(numbers(128))
    out, votes, sums = np.zeros((128, 10), "i8"), np.zeros(128, "i8"), np.zeros(2, "f4")
    module.exchange[sw.nd_range(128, 128)](x, out)
    subs, found = x.reshape(-1, out[0, 0]), out.T.reshape(10, -1, out[0, 0])
    assert (found[1] == subs[:, 1:2]).all()
    assert (found[2].ravel() == x[np.arange(128) ^ 1]).all()
    assert (found[3, :, :-1] == subs[:, 1:]).all()
    assert (found[4, :, 1:] == subs[:, :-1]).all()
    assert (found[5] == np.bitwise_xor.accumulate(subs, 1) ^ subs).all()
    assert (out[:, 6:9] == [(x % 2 * 2 - 1).prod(), (x > 90).any(), x[5]]).all()
    assert (out[:, 9] == np.bitwise_count(x)).all()
    module.vote[sw.nd_range(128, 128)](x, votes)
    assert ((subs > 50).sum(1) == votes.reshape(subs.shape).T).all()
    module.add_for_all[128](x, sums)
    assert sums.tolist() == [x.sum(), x.max()]
