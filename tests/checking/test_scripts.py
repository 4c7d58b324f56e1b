"""Work-items follow random scripts, and the check must agree with a search of all pairs."""

import itertools

import numpy as np
import pytest

import sycl_widgets as sw

NOTHING, READ, WRITE, WRITE_BYTE, LOAD, ADD = range(6)
NO_BARRIER, SUB_GROUP, WORK_GROUP = range(3)
ITEMS, GROUP, LANES, STEPS, WORDS = 24, 8, 4, 5, 2

SOURCE = """
using atomic = sycl::atomic_ref<unsigned, sycl::memory_order::relaxed, sycl::memory_scope::device>;

[[sycl::reqd_sub_group_size(4)]]
SYCL_KERNEL void follow(sycl::nd_item<1> item, int steps, const int *does, const int *places,
                        const int *barriers, unsigned *x, unsigned *sums) {
    unsigned sum = 0;
    for (int step = 0; step < steps; ++step) {
        const unsigned at = item.get_global_id(0) * steps + step, word = places[at] / 4;
        if (does[at] == 1) sum += x[word];
        if (does[at] == 2) x[word] = 0x01010101 * (at + 1);
        if (does[at] == 3) ((char *)x)[places[at]] = at + 1;
        if (does[at] == 4) sum += atomic(x[word]).load();
        if (does[at] == 5) ++atomic(x[word]);
        if (barriers[step] == 1) sycl::group_barrier(item.get_sub_group());
        if (barriers[step] == 2) sycl::group_barrier(item.get_group());
    }
    sums[item.get_global_id(0)] = sum;
}
"""


def races(does, places, barriers):
    """The pairs of work-items that have one."""

    def touched(at):
        word = places[at] // 4 * 4
        return {places[at]} if does[at] == WRITE_BYTE else set(range(word, word + 4))

    for one, other in itertools.combinations(map(tuple, np.argwhere(does)), 2):
        kinds, between = {does[one], does[other]}, barriers[slice(*sorted((one[1], other[1])))]
        is_ordered = any(
            one[0] // size == other[0] // size and between.max(initial=0) >= barrier
            for size, barrier in ((1, NO_BARRIER), (LANES, SUB_GROUP), (GROUP, WORK_GROUP))
        )
        conflict = not (kinds <= {READ, LOAD} or kinds <= {LOAD, ADD})
        if conflict and not is_ordered and touched(one) & touched(other):
            yield one[0], other[0]


def script(random):
    """Most of it is in one work-group, or nearly every script would have a race."""
    does = np.zeros((ITEMS, STEPS), np.int32)
    for _ in range(random.integers(2, 9)):
        item = random.integers(random.choice([LANES, GROUP, ITEMS], p=[0.5, 0.4, 0.1]))
        does[item, random.integers(STEPS)] = random.choice([READ] * 3 + [*range(WRITE, ADD + 1)])
    places = random.integers(4 * WORDS, size=does.shape, dtype=np.int32)
    return does, places, random.integers(3, size=STEPS, dtype=np.int32)


def test_a_race_is_found_if_and_only_if_there_is_one():
    with sw.using("cpu"):
        check = sw.compile(SOURCE).follow.check[sw.nd_range(ITEMS, GROUP)]
    random, racy = np.random.default_rng(0), 0
    arrays = np.zeros(WORDS, np.uint32), np.zeros(ITEMS, np.uint32)
    for _ in range(600):
        given = script(random)
        if pairs := [f"work-items {one} and {other} " for one, other in races(*given)]:
            racy += 1
            with pytest.raises(sw.RaceError, match="|".join(pairs)):
                check(STEPS, *given, *arrays)
        else:
            check(STEPS, *given, *arrays)
    assert 150 < racy < 450
