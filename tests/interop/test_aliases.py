"""Views of one memory from different libraries: a write shows through all, or is refused."""

import dpctl.memory
import dpnp
import numpy as np
import pytest

import sycl_widgets as sw

SOURCE = """
SYCL_KERNEL void relay(int *first, const int *second) {
    first[1] = 7;
    printf("%d %d", second[0], second[1]);
}
"""


@pytest.fixture(scope="module")
def relay():
    with sw.using("cpu"):
        return sw.compile(SOURCE).relay


def of_ours():
    array = sw.zeros(8, "i4")
    return {"sw": array, "dpnp": dpnp.from_dlpack(array), "numpy": np.from_dlpack(array)}


def of_dpctl():
    memory = dpctl.memory.MemoryUSMShared(32, queue=sw.active_device().to_dpctl())
    memory.memset()
    tensor = dpnp.ndarray(8, "i4", buffer=memory)
    return {"memory": memory, "dpnp": tensor, "numpy": np.frombuffer(memory, "i4")}


ALIASES = pytest.mark.parametrize(
    ("make", "kind"), [(of_ours, "sw"), (of_ours, "dpnp"), (of_dpctl, "memory"), (of_dpctl, "dpnp")]
)
LAUNCHES = pytest.mark.parametrize("way", [lambda k: k, lambda k: k.check], ids=["plain", "check"])


@ALIASES
@LAUNCHES
def test_a_write_shows_through_a_view_that_needs_no_copy(relay, make, kind, way, capsys):
    for reader in ("numpy", "dpnp"):
        views = make()
        way(relay)(views[kind], views[reader][1:])
        sw.wait()
        assert capsys.readouterr().out.startswith("7 0")
    views = make()
    way(relay)(views["numpy"], views[kind])
    assert capsys.readouterr().out.startswith("0 7")


@ALIASES
@LAUNCHES
@pytest.mark.parametrize("odd", [lambda x: x[::2], lambda x: x[::-1], lambda x: x.view(">i4")])
def test_a_view_that_needs_a_copy_is_refused(relay, make, kind, way, odd):
    views = make()
    for pair in ((odd(views["numpy"]), views[kind]), (views[kind], odd(views["numpy"]))):
        with pytest.raises(TypeError, match="'first' and 'second' overlap"):
            way(relay)(*pair)
    assert not views["numpy"].any()


def test_views_that_do_not_overlap_are_taken(relay):
    views = of_ours()
    relay(views["numpy"][:4:2], views["dpnp"][4:])
    assert views["sw"].numpy().tolist() == [0, 0, 7, 0, 0, 0, 0, 0]


def test_readers_may_overlap_in_a_sharded_launch():
    add = sw.compile(
        "SYCL_KERNEL void add(sycl::id<1> i, const int *a, const int *b, sw::view<int> out) "
        "{ out[i] = a[i] + b[i]; }"
    ).add
    views, out = of_ours(), sw.devices("cpu").cycle(2).scatter(np.zeros(4, "i4"))
    views["dpnp"] += dpnp.arange(8, dtype="i4")
    add[4](views["numpy"][::2], views["sw"], out)
    assert out.gather().tolist() == [0, 3, 6, 9]
