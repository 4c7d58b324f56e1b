import itertools
from collections import Counter

from hypothesis import given
from hypothesis import strategies as st

from sycl_widgets.cluster.matching import share_out
from sycl_widgets.cluster.overview import engines_phrase


def test_engines_take_devices_in_order_and_then_start_over():
    assert share_out(dict.fromkeys(range(5), "ab")) == dict(enumerate("ababa"))


def test_a_device_that_is_taken_is_given_last():
    assert share_out(dict.fromkeys(range(3), "abc"), taken="a") == dict(enumerate("bca"))


@given(st.lists(st.lists(st.sampled_from("abcd"), min_size=1, unique=True), max_size=5))
def test_no_assignment_uses_more_devices(choices):
    given = share_out(dict(enumerate(choices)))
    assert all(given[engine] in own for engine, own in enumerate(choices))
    assert len(set(given.values())) == max(len(set(way)) for way in itertools.product(*choices))


def test_a_large_host():
    devices = [str(n) for n in range(128)]
    load = Counter(share_out(dict.fromkeys(range(256), devices)).values())
    assert load == dict.fromkeys(devices, 2)


def test_runs_of_engines_are_abbreviated():
    assert engines_phrase([3]) == "engine 3"
    assert engines_phrase([5, 0, 1, 2, 6]) == "engines 0-2, 5, 6"
