"""Three engines on this machine's own CPU."""

import os
import re
import signal
import socket

import ipyparallel as ipp
import numpy as np
import pytest

import sycl_widgets as sw

SLICES = "cpu/units=1/*"
SOURCE = """
SYCL_KERNEL void add(sycl::id<1> i, long n, sw::view<long> x) { x[i] += n; }
template <class T> SYCL_KERNEL void twice(sycl::id<1> i, sw::view<T> x) { x[i] *= 2; }
"""

pytestmark = [
    pytest.mark.skipif(sw.Device("cpu").max_compute_units < 2, reason="slices take two cores"),
    pytest.mark.filterwarnings("error::sycl_widgets.SyclWarning"),
]


@pytest.fixture(scope="module")
def client(start_cluster):
    with start_cluster({}, {}, {}) as client:
        client[:].execute("import numpy as np, sycl_widgets as sw; sw.devices()", block=True)
        yield client


@pytest.fixture(scope="module")
def module():
    return sw.compile(SOURCE)


def evaluate(view, expression):
    view.execute(f"answer = {expression}", block=True)
    return view["answer"]


def test_engines_get_distinct_slices_and_the_tree_shows_it(client):
    ids = [device.id for device in sw.devices(SLICES).take(2)]
    overview = sw.cluster.assign(client[:2], SLICES, timeout=60)
    assert [engine.device for engine in overview.engines.values()] == ids
    assert evaluate(client[:2], "sw.active_device().id") == ids

    overview = sw.cluster.devices(client)
    assert overview.ready == [0, 1, 2]
    text = repr(overview)
    assert text.startswith(f"Host {socket.gethostname()}: 3 engines\n")
    for engine, id in enumerate([*ids, sw.Device().id]):
        assert len(re.findall(rf" {re.escape(id)} .*<- engine {engine}\b", text)) == 1
        assert f"engine {engine}" in overview._repr_html_()


def test_devices_are_repeated_only_when_too_few_and_that_is_said(client):
    two = sw.devices(SLICES).take(2)
    with pytest.warns(sw.SyclWarning, match="2 devices for 3 engines, so engines 0, 2 share"):
        overview = sw.cluster.assign(client, two, timeout=60)
    assert [engine.device for engine in overview.engines.values()] == [d.id for d in two.cycle(3)]


def test_a_selector_that_is_wrong_changes_nothing(client):
    before = evaluate(client[:], "sw.active_device().id")
    with pytest.raises(sw.SelectorError):
        sw.cluster.assign(client, "cpu/prats=2")
    with pytest.raises(sw.DeviceNotFoundError, match=r"engines 0-2 .* nothing there matches"):
        sw.cluster.assign(client, "opencl:99")
    with pytest.raises(sw.DeviceNotFoundError, match="99999"):
        sw.cluster.assign(client, "cpu/parts=99999/*")
    assert evaluate(client[:], "sw.active_device().id") == before


def test_other_bad_arguments(client):
    with pytest.raises(TypeError, match="ipyparallel Client"):
        sw.cluster.devices("cpu")
    with pytest.raises(TypeError, match="a selector is"):
        sw.cluster.assign(client, 0)
    with pytest.raises(ValueError, match="positive number of seconds"):
        sw.cluster.devices(client, timeout=0)


def test_devices_kernels_and_arrays_travel(client, module):
    view, device = client[:2], sw.devices(SLICES)[1]
    sw.cluster.assign(view, SLICES, timeout=60)
    sharded = sw.devices(SLICES).take(2).scatter(np.arange(4), halo=1)
    view.push(
        {"device": device, "module": module, "x": sw.asarray([1, 2]), "s": sharded}, block=True
    )
    assert view["device"] == [device, device]
    assert evaluate(view, "x.device is sw.active_device()") == [True, True]
    view.execute("module.twice['long'][2](x); module.add[4](10, s)", block=True)
    assert [x.numpy().tolist() for x in view["x"]] == [[2, 4]] * 2
    assert [s.gather().tolist() for s in view["s"]] == [[10, 11, 12, 13]] * 2

    @ipp.interactive
    def run(kernel, x):
        kernel[x.size](5, x)
        return x.numpy().tolist()

    assert view.apply_sync(run, module.add, sw.asarray([1, 2])) == [[6, 7]] * 2


def test_a_px_cell_fails_with_its_kernel(client, module):
    view = client[0]
    sw.cluster.assign(view, SLICES, timeout=60)
    view["add"] = module.add
    with pytest.raises(ipp.RemoteError, match="BoundsError: add: work-item 2 read index 2 of 'x'"):
        view.execute("add[3](1, sw.zeros(2, 'i8'))", silent=False, block=True)


def test_a_busy_engine_is_shown_and_keeps_its_device(client, tmp_path):
    first, second = sw.devices(SLICES).take(2)
    sw.cluster.assign(client[:2], SLICES, timeout=60)
    sw.cluster.assign(client[1], first, timeout=60)
    gate = tmp_path / "gate"
    os.mkfifo(gate)
    job = client[1].execute(f"open({str(gate)!r}).read()", block=False)
    try:
        overview = sw.cluster.devices(client[:2], timeout=2)
        assert overview.ready == [0]
        assert "engine 1: busy (no answer within 2 s)" in repr(overview)
        assert overview.engines[1].host == socket.gethostname()
        with pytest.warns(sw.SyclWarning, match="engine 1 got no device: busy"):
            overview = sw.cluster.assign(client[:2], SLICES, timeout=2)
        assert overview.engines[0].device == second.id
    finally:
        gate.write_text("")
    job.get(60)
    assert sw.cluster.devices(client).ready == [0, 1, 2]
    assert evaluate(client[1], "sw.active_device().id") == first.id


def test_the_rest_carry_on_when_an_engine_is_killed(client, module):
    """This comes last, as it uses up an engine."""
    cell = "x = np.arange(3); add[3](rank, x)"
    client[:]["add"] = module.add
    client[:].scatter("rank", client.ids, flatten=True, block=True)
    client[:].execute(cell, block=True)
    assert [x.tolist() for x in client[:]["x"]] == [[0, 1, 2], [1, 2, 3], [2, 3, 4]]

    sw.cluster.devices(client)
    os.kill(client[1].apply_sync(os.getpid), signal.SIGKILL)
    overview = sw.cluster.devices(client, timeout=60)
    assert overview.ready == [0, 2]
    assert "engine 1: dead" in repr(overview)
    assert overview.engines[1].host == socket.gethostname()

    with pytest.warns(sw.SyclWarning, match="engine 1 got no device: dead"):
        overview = sw.cluster.assign(client, SLICES, timeout=60)
    rest = client[overview.ready]
    rest.execute(cell, block=True)
    assert [x.tolist() for x in rest["x"]] == [[0, 1, 2], [2, 3, 4]]
    assert evaluate(rest, "sw.active_device()") == list(sw.devices(SLICES).take(2))
