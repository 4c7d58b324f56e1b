"""A fault reaches the thread or task that launched the kernel, and no bystander."""

import asyncio
import contextvars
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import sycl_widgets as sw
from tests.support.sources import load

pytestmark = pytest.mark.usefixtures("device")


def poke(offset):
    """Queues a launch that overruns at `offset`, unless that is 0."""
    load("faults").poke[1](offset, array := sw.zeros(1, np.int32))
    return array


def in_thread(pool, function, *arguments):
    return pool.submit(contextvars.copy_context().run, function, *arguments).result()


def run(coroutine):
    """On a thread of its own, as browser tests leave a loop running on the main one."""
    with ThreadPoolExecutor(1) as pool:
        return in_thread(pool, asyncio.run, coroutine)


def outcome(action):
    try:
        action()
    except sw.BoundsError as error:
        return int(str(error).partition(" index ")[2].split()[0])
    return 0


@pytest.mark.parametrize("count", [3, 100])
@pytest.mark.parametrize("finish", [sw.Array.numpy, lambda _: sw.wait()], ids=["read", "wait"])
def test_each_task_gets_its_own_fault(count, finish):
    offsets = [n if n % 2 else 0 for n in range(count)]

    async def work(offset):
        array = poke(offset)
        await asyncio.sleep(0)
        return outcome(lambda: finish(array)), outcome(sw.wait)

    async def main():
        return await asyncio.gather(*map(work, offsets))

    assert run(main()) == [(offset, 0) for offset in offsets]


def test_a_task_and_its_creator_are_apart():
    async def child():
        return outcome(poke(0).numpy), outcome(sw.wait)

    async def parent():
        poke(7)
        return await asyncio.create_task(child()), outcome(sw.wait)

    assert run(parent()) == ((0, 0), 7)


def test_every_array_of_many_finished_tasks_raises_its_fault():
    async def work(offset):
        return poke(offset)

    async def main():
        return await asyncio.gather(*map(work, range(300)))

    assert [outcome(array.numpy) for array in run(main())] == list(range(300))


def test_a_wait_leaves_another_threads_fault_until_that_has_ended():
    with ThreadPoolExecutor(1) as pool:
        in_thread(pool, poke, 5)
        assert outcome(sw.wait) == 0
        assert in_thread(pool, outcome, sw.wait) == 5
        in_thread(pool, poke, 6)
    assert (outcome(sw.wait), outcome(sw.wait)) == (6, 0)


def test_the_reader_of_a_spoiled_array_is_told_as_well():
    with ThreadPoolExecutor(1) as pool:
        earlier = in_thread(pool, poke, 0)
        sw.wait()
        spoiled = in_thread(pool, poke, 5)
        assert [outcome(array.numpy) for array in (earlier, spoiled, spoiled)] == [0, 5, 0]
        assert in_thread(pool, outcome, sw.wait) == 5


def test_more_threads_than_reports():
    def work(number):
        return {outcome(poke(number).numpy) for _ in range(50)}

    with ThreadPoolExecutor(24) as pool:
        jobs = [pool.submit(contextvars.copy_context().run, work, n) for n in range(24)]
    assert [job.result() for job in jobs] == [{n} for n in range(24)]
