"""Overruns, failed assertions and printf."""

from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import sycl_widgets as sw
from tests.support.sources import load

pytestmark = pytest.mark.usefixtures("device")


@pytest.mark.parametrize("offset", [8, -1, 2**40, -(2**62)])
def test_an_overrun_touches_no_memory(offset):
    around = np.zeros(24, np.int32)
    said = f"poke: work-item 0 wrote index {offset} of 'target', which has size 8"
    with pytest.raises(sw.BoundsError, match=said):
        load("faults").poke[1](offset, around[8:16])
    assert not around.any()
    load("faults").poke[8](0, around[8:16])
    assert around.sum() == 56


@pytest.mark.parametrize("n", [8, 1000, 100_000])
def test_only_the_last_work_item_overruns(n):
    with pytest.raises(sw.BoundsError, match=f"work-item {n - 1} wrote index {n} of"):
        load("faults").poke[n](1, np.zeros(n, np.int32))


def test_a_read_names_its_own_argument():
    at = np.array([0, 1, 10**12, 2])
    with pytest.raises(sw.BoundsError, match=r"index 1000000000000 .* 'table'"):
        load("faults").peek[4](at, np.zeros(4, np.int32), np.zeros(4, np.int32))


@pytest.mark.parametrize(("row", "column", "said"), [(0, 5, "5 on axis 1"), (3, 0, "3 on axis 0")])
def test_each_axis_is_checked(row, column, said):
    grid = np.zeros((3, 5), np.int32)
    with pytest.raises(sw.BoundsError, match=f"index {said} of 'grid'"):
        load("faults").poke_2d(row, column, grid)
    assert not grid.any()


def test_an_atomic_out_of_bounds():
    counts = np.zeros(4, np.uint32)
    with pytest.raises(sw.BoundsError, match=r"index 99999999 .* 'counts'"):
        load("groups").histogram[2](np.array([1, 99999999], np.int32), counts)
    assert counts.tolist() == [0, 1, 0, 0]


def test_an_overrun_of_local_memory_between_barriers():
    with pytest.raises(sw.BoundsError, match="'memory', which has size 16"):
        load("groups").reverse_view[sw.nd_range(64, 32)](np.zeros(64, "i4"), sw.local(16, "i4"))


@pytest.mark.parametrize("read", [lambda _: sw.wait(), sw.Array.numpy, np.asarray])
def test_an_asynchronous_fault_is_raised_once_by_the_next_read(read):
    x = sw.zeros(4, np.int32)
    load("basics").total(x, x)
    load("faults").poke[1](4, x)
    load("basics").total(x, x)
    with pytest.raises(sw.BoundsError, match="poke: work-item 0 wrote index 4"):
        read(x)
    assert x.numpy().tolist() == [0] * 4


def test_assert():
    x = np.array([2, 4], np.int32)
    load("faults").halve_evens[2](x)
    said = r"halve_evens: assert\(value % 2 == 0\) failed in work-item 0.\n   11 \|"
    with pytest.raises(sw.KernelError, match=said):
        load("faults").halve_evens[2](x)


def test_division_by_zero_ends_only_its_launch():
    with pytest.raises(sw.KernelError, match="divided an integer by zero"):
        load("faults").divide[64](0, np.ones(64, np.int32))
    x = np.full(4, 6, np.int32)
    load("faults").divide[4](3, x)
    assert x.tolist() == [2] * 4


def test_printf(capsys):
    load("faults").greet[3](np.array([0, 2.5, 0], np.float32))
    assert capsys.readouterr().out == "1:   2.50 text -3% z ffffffff\n"


def test_runaway_printf_is_cut_off_at_a_whole_line(capsys):
    load("faults").chatter[10_000_000]()
    sw.wait()
    printed = capsys.readouterr()
    assert 500_000 < len(printed.out) < 1 << 20
    assert all(line.endswith(" of very many") for line in printed.out.splitlines())
    assert "the rest was dropped" in printed.err


def test_each_thread_gets_its_own_results_and_errors(device):
    poke, saxpy = load("faults").poke, load("basics").saxpy
    shared = sw.asarray(np.ones(100, np.float32))

    def work(number):
        y, errors = sw.zeros(100, np.float32), 0
        with sw.using(device):
            for _ in range(200):
                saxpy[100](float(number), shared, y)
                try:
                    poke[4](number % 2, np.zeros(4, np.int32))
                except sw.BoundsError:
                    errors += 1
        return y.numpy()[-1], errors

    with ThreadPoolExecutor(6) as pool:
        assert list(pool.map(work, range(6))) == [(200 * n, 200 * (n % 2)) for n in range(6)]


def test_a_fault_that_its_thread_never_waited_for(device):
    x = sw.zeros(4, np.int32)

    def overrun():
        with sw.using(device):
            load("faults").poke[5](0, x)

    for read in (x.numpy, sw.wait):
        with ThreadPoolExecutor(1) as pool:
            pool.submit(overrun).result()
        with pytest.raises(sw.BoundsError):
            read()
