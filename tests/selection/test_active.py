import asyncio
import os
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

import sycl_widgets as sw
from sycl_widgets import selection

pytestmark = pytest.mark.filterwarnings("ignore:ONEAPI_DEVICE_SELECTOR cannot name")


@pytest.fixture(autouse=True)
def nothing_selected():
    sw.select(None)
    yield
    sw.select(None)


@pytest.fixture
def first():
    return sw.Device("cpu/counts=1/0")


@pytest.fixture
def second():
    return sw.Device("cpu/parts=1/0")


def in_thread(function):
    with ThreadPoolExecutor(1) as pool:
        return pool.submit(function).result()


def test_the_default_is_active_until_something_is_selected(first):
    assert (sw.active_device(), selection.selected()) == (sw.Device(), None)
    sw.select(first.id)
    assert sw.active_device() is selection.selected() is first
    sw.select(None)
    assert (sw.active_device(), selection.selected()) == (sw.Device(), None)


def test_the_selection_is_shared_by_threads(first, second):
    sw.select(first)
    assert in_thread(sw.active_device) is first
    in_thread(lambda: sw.select(second))
    assert sw.active_device() is second


@pytest.mark.parametrize(
    ("bad", "error"),
    [("cpuu", sw.SelectorError), ("gpu:99", sw.DeviceNotFoundError), (1.5, TypeError)],
)
def test_a_bad_selector_changes_nothing(first, bad, error):
    sw.select(first)
    environment = dict(os.environ)
    with pytest.raises(error):
        sw.select(bad)
    assert sw.active_device() is first
    assert dict(os.environ) == environment


def test_using_nests_and_ends_with_its_block(first, second):
    with sw.using(first) as device:
        assert sw.active_device() is device is first
        with pytest.raises(KeyError), sw.using(second.id):
            assert sw.active_device() is second
            raise KeyError
        assert sw.active_device() is first
        assert selection.selected() is None
    assert sw.active_device() is sw.Device()


def test_using_outranks_a_selection_made_inside_it(first, second):
    with sw.using(first):
        sw.select(second)
        assert sw.active_device() is first
    assert sw.active_device() is second


def test_using_is_private_to_its_thread(first, second):
    both_inside = threading.Barrier(2, timeout=30)

    def look(device):
        with sw.using(device):
            both_inside.wait()
            seen = sw.active_device()
            both_inside.wait()
        return seen

    with ThreadPoolExecutor(2) as pool:
        assert list(pool.map(look, [first, second])) == [first, second]


def test_using_is_private_to_its_task(first, second):
    async def look(device):
        with sw.using(device):
            await asyncio.sleep(0)
            return sw.active_device()

    async def both():
        return await asyncio.gather(look(first), look(second))

    # After the browser tests, Playwright has an event loop running in the main thread.
    with ThreadPoolExecutor(1) as pool:
        assert pool.submit(asyncio.run, both()).result() == [first, second]


def test_observers_hear_of_changes_only(first):
    heard = []
    stop = selection.observe(lambda: heard.append(selection.selected()))
    for device in (first, first, None, None):
        sw.select(device)
    with sw.using(first):
        pass
    stop()
    sw.select(first)
    assert heard == [first, None]


def test_a_failing_observer_stops_neither_the_change_nor_the_others():
    heard = []
    stops = [selection.observe(lambda: 1 / 0), selection.observe(lambda: heard.append(True))]
    with pytest.warns(sw.SyclWarning, match="ZeroDivisionError"):
        sw.select("cpu")
    for stop in stops:
        stop()
    assert heard
    assert selection.selected() is sw.Device("cpu")


def test_resetting_restores_the_environment(first, second):
    before = dict(os.environ)
    for device in (first, second, "cpu"):
        sw.select(device)
        assert os.environ["ONEAPI_DEVICE_SELECTOR"] == sw.Device("cpu").id
    sw.select(None)
    assert dict(os.environ) == before


def test_a_variable_that_the_user_sets_meanwhile_is_theirs(first, second, monkeypatch):
    monkeypatch.setenv("LD_LIBRARY_PATH", "/theirs")
    sw.select(first)
    assert os.environ["LD_LIBRARY_PATH"].startswith("/theirs:")
    os.environ["ONEAPI_DEVICE_SELECTOR"] = "*:gpu"
    sw.select(second)
    assert os.environ["ONEAPI_DEVICE_SELECTOR"] == second.root.id
    os.environ["LD_LIBRARY_PATH"] = "/newer"
    sw.select(None)
    assert os.environ["LD_LIBRARY_PATH"] == "/newer"
    assert os.environ.pop("ONEAPI_DEVICE_SELECTOR") == "*:gpu"
