import sys

import pytest

import sycl_widgets as sw
from tests.support.sources import load


def test_its_arrays_are_on_the_active_device(device):
    xp = sw.array_namespace()
    assert xp.__name__ == ("dpnp" if device.queue.is_cpu else "cupy")
    x = xp.arange(4, dtype="f4") + 1
    load("basics").saxpy[4](1.0, x, x)
    ours = sw.cumsum(x)
    ours[:2] = x[2:]
    assert (xp.from_dlpack(ours[1::2]) + x[:2]).tolist() == [10, 24]


def test_a_missing_library_is_named(device, monkeypatch):
    for name in ("dpnp", "cupy"):
        monkeypatch.setitem(sys.modules, name, None)
    with pytest.raises(sw.SyclError, match=r"needs (dpnp|CuPy): pip install"):
        sw.array_namespace()
