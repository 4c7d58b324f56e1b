"""DeviceGroup, and flat listings."""

import pytest

import sycl_widgets as sw
from tests.simulated_driver import ODD_NAMES, run


@pytest.fixture
def pair():
    return sw.DeviceGroup(["cpu", "cpu/parts=1/0"])


def test_it_is_a_sequence(pair):
    first, second = pair
    assert (pair[-1], pair.index(second), first in pair) == (second, 1, True)
    assert pair[::-1] == sw.DeviceGroup([second, first]) != pair
    assert list(pair + pair[:1]) == [first, second, first]
    assert sw.devices(pair) == pair
    with pytest.raises(IndexError, match="no device 2 in a group of 2"):
        pair[2]


@pytest.mark.parametrize(
    ("n", "taken", "cycled"),
    [(0, [], []), (1, [0], [0]), (2, [0, 1], [0, 1]), (5, [0, 1], [0, 1, 0, 1, 0])],
)
def test_take_and_cycle(pair, n, taken, cycled):
    assert pair.take(n) == sw.DeviceGroup(pair[i] for i in taken)
    assert pair.cycle(n) == sw.DeviceGroup(pair[i] for i in cycled)


def test_no_devices():
    empty = sw.devices("cpu:99")
    assert empty.take(3) == empty.cycle(0) == empty.numa() == sw.DeviceGroup()
    assert repr(empty) == "DeviceGroup of no devices"
    with pytest.raises(sw.DeviceNotFoundError, match="empty group"):
        empty.cycle(1)


def test_bad_counts(pair):
    for method in (pair.take, pair.cycle):
        with pytest.raises(ValueError, match="0 or more"):
            method(-1)
        with pytest.raises(TypeError):
            method(1.5)
    with pytest.raises(ValueError, match="at most"):
        pair.cycle(10**12)


def test_a_selector_is_not_taken_for_a_list_of_letters():
    with pytest.raises(TypeError, match=r"sw\.devices\('cpu'\)"):
        sw.DeviceGroup("cpu")


def test_the_repr_reports_a_remainder():
    assert run("result = repr(sw.Device('opencl:3').partition(units=7))") == (
        "DeviceGroup of 2 devices, with 2 compute units left over:\n"
        "  opencl:3/units=7/0   cpu   Simulated Server CPU (7 compute units)\n"
        "  opencl:3/units=7/1   cpu   Simulated Server CPU (7 compute units)"
    )


def test_html_reprs_keep_a_drivers_markup_as_text():
    code = "result = sw.Device()._repr_html_(), sw.devices().cycle(40)._repr_html_()"
    one, many = run(code, ODD_NAMES)
    for page in (one, many):
        assert "<code>opencl:0</code>" in page
        assert "&lt;img src=x" in page
        assert "<img" not in page
    assert "DeviceGroup of 40 devices" in many
    assert "and 8 more" in many


def test_numa_and_flat_keep_what_does_not_split():
    code = """
        mix = sw.devices("opencl:0,2,4")
        groups = mix.numa(), mix.numa().numa(), sw.devices(mix, flat=True)
        groups += sw.devices("opencl:0,0.0", flat=True)[:3],
        result = [" ".join(d.id for d in group) for group in groups]
    """
    numa = "opencl:0/affinity=numa/0 opencl:0/affinity=numa/1 opencl:2 opencl:4"
    assert run(code) == [
        numa,
        numa,
        "opencl:0.0 opencl:0.1 opencl:2 opencl:4",
        "opencl:0.0 opencl:0.1 opencl:0.0.0",
    ]
