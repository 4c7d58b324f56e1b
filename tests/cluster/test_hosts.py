"""Engines that differ: in their host's name, in their (simulated) GPUs, in what is installed."""

import ipyparallel as ipp
import pytest

import sycl_widgets as sw
from tests.simulated_driver import Simulated, environment

TILED = {"Simulated Graphics": [Simulated("Tiled <b>GPU</b>", tiles=2)]}
PLAIN = {"Simulated Graphics": [Simulated("Plain GPU")]}
HOSTS = ["north", "north", "south", "south"]


@pytest.fixture(scope="module")
def client(start_cluster):
    with start_cluster(*map(environment, [TILED, TILED, PLAIN, PLAIN])) as client:
        for id, host in enumerate(HOSTS):
            client[id].execute(f"import socket; socket.gethostname = lambda: {host!r}", block=True)
        hide = """if True:
            import sys
            class Hiding:
                def find_spec(name, *_):
                    if name == 'sycl_widgets':
                        raise ModuleNotFoundError(f'No module named {name!r}')
            sys.meta_path.insert(0, Hiding)
        """
        client[3].execute(hide, block=True)
        yield client


def test_each_host_has_its_own_tree(client):
    overview = sw.cluster.devices(client, timeout=60)
    north, south = repr(overview).split("\n\n")
    assert north.startswith("Host north: 2 engines")
    assert north.count("Tiled <b>GPU</b>") == 1
    assert "<- engines 0, 1" in north
    assert "Plain GPU" in south
    assert "engine 3: no package (pip install sycl_widgets there)" in south
    assert "Tiled &lt;b&gt;GPU" in overview._repr_html_()


def test_hosts_share_out_their_devices_separately(client):
    with pytest.warns(sw.SyclWarning) as caught:
        overview = sw.cluster.assign(client, "gpu", timeout=60)
    shared, missing = str(caught[0].message).splitlines()
    assert shared.startswith("on north, 'gpu' gives 1 device for 2 engines, so engines 0, 1 share")
    assert missing.startswith("engine 3 got no device: no package")
    assert [e.device for e in overview.engines.values()] == ["opencl:0"] * 3 + [None]


def test_a_host_without_a_match_is_left_as_it_was(client):
    with pytest.warns(sw.SyclWarning, match="engine 2 got no device: nothing there matches"):
        overview = sw.cluster.assign(client[:3], "opencl:0.*", timeout=60)
    assert [e.device for e in overview.engines.values()] == ["opencl:0.0", "opencl:0.1", "opencl:0"]


def test_a_device_that_an_engine_lacks_is_refused_there(client):
    with pytest.raises(ipp.RemoteError, match=r"DeviceNotFoundError.*was pickled as"):
        client[2].push({"device": sw.Device("cpu")}, block=True)
