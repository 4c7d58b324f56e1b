"""Each access through a pointer stays inside what the pointer came from, in every language."""

import numpy as np
import pytest

import sycl_widgets as sw
from tests.support.guarded import counting, each_language, fault, ints, load, quoted

pytestmark = [pytest.mark.usefixtures("device"), each_language]

FILE = "pointers.c"


@pytest.fixture
def k(language):
    return load(FILE, language)


@pytest.fixture
def line(language):
    return lambda part: "" if language == "spirv" else quoted(FILE, part)


def test_the_message_has_the_work_item_the_argument_and_the_line(k, line):
    said = "shift: work-item 99 read index 100 of 'x', which has size 100."
    assert fault(k.shift[100], 1, 0, ints(100), ints(100)) == said + line("ITEM + from")
    said = "shift: work-item 0 wrote index -1 of 'y', which has size 100."
    assert fault(k.shift[100], 0, -1, ints(100), ints(100)) == said + line("ITEM + to")
    said = "through_helper: work-item 0 wrote index 3 of 'y', which has size 3."
    assert fault(k.through_helper[1], 3, ints(9), ints(3)) == said + line("void put")


@pytest.mark.parametrize("to", [8, -1, 2**31, 2**40, -(2**40)])
def test_a_write_reaches_no_neighbour(k, to):
    memory = ints(3, 8)
    assert f"wrote index {to} of 'y'" in fault(k.shift[1], 0, to, memory[2], memory[1])
    assert not memory.any()


@pytest.mark.parametrize("n", [5, 64, 1000, 100_003])
def test_only_the_faulty_work_item_ends(k, n):
    y = ints(n)
    assert f"work-item {n - 1} read" in fault(k.shift[n], 1, 0, counting(n), y)
    assert y.tolist() == [*range(2, n + 1), 0]


@pytest.mark.parametrize("name", ["chosen", "swapped", "listed", "in_struct", "in_integer"])
@pytest.mark.parametrize(("which", "array", "size"), [(0, "x", 3), (1, "y", 5)])
def test_a_pointer_that_is_picked_at_run_time_keeps_its_own_bounds(k, name, which, array, size):
    memory = ints(16)
    x, y = memory[:3], memory[8:13]
    k[name][1](which, size - 1, x, y)
    assert np.flatnonzero(memory).tolist() == [8 * which + size - 1]
    memory[:] = 0
    said = fault(k[name][1], which, size, x, y)
    assert f"wrote index {size} of '{array}', which has size {size}." in said
    if name != "in_integer":  # which belongs to whichever argument it points into
        fault(k[name][1], which, -8 if which else 8, x, y)  # that is where the other one starts
    assert not memory.any()


@pytest.mark.parametrize("address", [0, 4096, 2**60])
def test_an_address_from_nowhere(k, address):
    assert "wrote through a pointer" in fault(k.from_nowhere[1], address)


@pytest.mark.parametrize("away", [4, -1, 2**40])
def test_forming_an_address_is_no_access(k, away):
    x = ints(4)
    k.there_and_back[1](away, away, 4, x)
    assert x.tolist() == [1] * 4


def test_none(k):
    out = ints(1)
    k.optional[1](0, None, out)
    assert out[0] == -1
    assert "read index 0 of 'maybe', which is None or empty." in fault(k.optional[1], 1, None, out)


def test_a_const_argument_is_never_written(k):
    x = ints(4)
    x.flags.writeable = False
    assert "wrote to 'x', which is const." in fault(k.cast_off_const[4], x)
    assert not x.any()


def test_an_atomic(k):
    memory = ints(8)
    said = fault(k.count[4], np.int32([1, 4, 1, 3]), memory[:4])
    assert "work-item 1 wrote index 4 of 'counts'" in said
    assert memory.tolist() == [0, 2, 0, 1, 0, 0, 0, 0]


def test_a_private_array(k, language):
    out, name = ints(1), "a private array" if language == "sycl" else "'kept'"
    k.scratch[1](3, 3, out)
    assert out[0] == 7
    assert f"wrote index 4 of {name}, which has size 4." in fault(k.scratch[1], 4, 0, out)
    assert f"read index -1 of {name}, which has size 4." in fault(k.scratch[1], 0, -1, out)
    assert out[0] == 7


def test_a_search_that_runs_off_the_end_stops_there(k, line):
    out = ints(64)
    k.search[64](3, counting(5), out)
    said = fault(k.search[64], 9, counting(5), out)
    assert said.endswith("read index 5 of 'edges', which has size 5." + line("while (edges"))
    assert set(out) == {3}


@pytest.mark.parametrize(("name", "results"), [("divide", [7, 14, 3]), ("rest", [0, 14, 2])])
def test_division_by_zero(k, line, name, results):
    x = np.int32([14, 14, 14])
    said = fault(k[name][3], np.int32([2, 0, 4]), x, kind=sw.KernelError)
    assert said == f"{name}: work-item 1 divided an integer by zero." + line(f"KERNEL({name},")
    assert x.tolist() == results


def test_the_one_division_that_overflows_wraps_around(k):
    x = np.int32([-(2**31), 6])
    k.divide[2](np.int32([-1, -1]), x)
    assert x.tolist() == [-(2**31), -6]
