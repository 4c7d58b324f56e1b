"""No fault leaves a work-group waiting, and a barrier means what it does on a GPU."""

import numpy as np
import pytest

import sycl_widgets as sw
from tests.support.guarded import counting, each_language, fault, ints, load, quoted

pytestmark = [pytest.mark.usefixtures("device"), each_language]

FILE = "groups.c"
GROUPS = sw.nd_range(24, 8)


@pytest.fixture
def k(language):
    return load(FILE, language)


def test_a_tile_has_its_bounds(k):
    at, out = np.tile(counting(8)[::-1], 3), ints(24)
    expected = counting(24).reshape(3, 8)[:, ::-1].flatten()
    at[10], expected[10] = 8, 0
    said = fault(k.mirror[GROUPS], at, counting(24), out)
    assert "work-item 10 read index 8 of" in said and "which has size 8." in said
    assert out.tolist() == expected.tolist()


@pytest.mark.parametrize("faulty", [[1], [8], [23], range(8, 16)], ids=str)
def test_the_others_pass_their_barriers_after_a_fault(k, faulty):
    at, x, out = counting(24), ints(24), ints(24)
    at[faulty] = 99
    assert "wrote index 99 of 'x'" in fault(k.fault_first[GROUPS], at, x, out)
    assert x.tolist() == (at != 99).tolist()
    assert out.tolist() == (3 * x).tolist()


@pytest.mark.parametrize("n", [24, 19, 17, 16, 1])
def test_an_early_return_loses_no_work(k, n):
    x = counting(n) + 1
    k.early_return[GROUPS](n, x)
    assert x.tolist() == [i + 1 + i // 8 * 8 + 1 for i in range(n)]


def test_work_items_meet_at_whichever_barrier_they_reach(k):
    x = counting(24)
    k.either_barrier[GROUPS](x)
    assert x.tolist() == [1 - i if i % 2 else i + 101 for i in range(24)]


def test_a_loop_with_barriers_may_end_sooner_for_some(k):
    x = ints(24)
    k.uneven_turns[GROUPS](x)
    assert x.tolist() == [sum(range(i % 8 + 1)) for i in range(24)]


def test_an_algorithm_that_part_of_a_group_misses_is_a_fault(k, language):
    x = np.ones(24, np.int32)
    k.partial_sum[GROUPS](16, x)
    assert x.tolist() == [8] * 16 + [1] * 8
    said = fault(k.partial_sum[GROUPS], 19, x, kind=sw.KernelError)
    assert "work-group algorithm that others of its group do not reach" in said
    assert language == "spirv" or said.endswith(quoted(FILE, "= GROUP_SUM"))


def test_a_wait_for_a_work_item_that_has_ended_is_stopped(k):
    said = fault(k.hand_over[sw.nd_range(2, 1)], 1, ints(1), ints(1))
    assert "work-item 0 wrote index 1 of 'x'" in said and "so it was stopped" in said
    flag = ints(1)
    k.hand_over[1](0, ints(1), flag)
    assert flag[0] == 1
