"""Version 0.1.0 wrote the files in stored/. They must open for good, so never renew them."""

import pickle
from pathlib import Path

import numpy as np
import pytest

import sycl_widgets as sw
from tests import simulated_cuda

STORED = Path(__file__).with_name("stored")


def test_an_array_opens_on_the_active_device(device):
    array = pickle.loads((STORED / "array.pickle").read_bytes())
    assert isinstance(array, sw.Array) and array.device is device
    assert array.dtype == np.dtype([("a", "u1"), ("b", "i1")])
    assert array.numpy().tolist() == [(65, 66), (67, 68)]


def test_a_sharded_array_opens_on_its_devices():
    """It names two simulated cards, which unlike real devices are the same on every machine."""
    pytest.importorskip("cuda.bindings")
    code = f"""
        import pickle
        x = pickle.load(open({str(STORED / "sharded.pickle")!r}, "rb"))
        result = [[s.device.id, s.size] for s in x.segments], x.halo, x.gather().tolist()
    """
    rows = np.arange(65, 73).reshape(4, 2).tolist()
    assert simulated_cuda.run(code) == [[["cuda:0", 6], ["cuda:1", 2]], 1, rows]
