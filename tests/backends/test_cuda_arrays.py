"""The CUDA back end's bridge, and launches that copy, over a simulated driver that runs nothing."""

import pytest

from tests.simulated_cuda import run

pytest.importorskip("cuda.bindings")

CODE = """
import numpy as np
sw.select("cuda:0")
k = sw.compile("SYCL_KERNEL void k(sycl::id<1> i, float *a, float *b) { a[i] = b[i]; }").k

class Theirs:
    def __init__(self, memory):
        self.memory, self.__cuda_array_interface__ = memory, memory.__array_interface__

def refusal(*arguments):
    try: k[1](*arguments)
    except (TypeError, sw.KernelError) as error: return str(error)

x = np.arange(8, dtype="f4")
ours = sw.asarray(Theirs(x))
result = {
    "copies": [ours.numpy().tolist(), sw.asarray(Theirs(x[::-2])).numpy().tolist()],
    "dlpack": ours.__dlpack_device__(),
    "is sycl memory": hasattr(ours, "__sycl_usm_array_interface__"),
    "taken": [
        refusal(Theirs(x), ours), refusal(Theirs(x), Theirs(x[1:])), refusal(x[1:], x),
        refusal(x[::2], x[::2]), refusal(x[:4], Theirs(x[4:])),
    ],
    "strided": refusal(Theirs(x[::2]), ours),
    "aliased": refusal(x, Theirs(x[4:])),
    "afterwards": x.tolist(),
}
sw.select("cuda:1")
result["elsewhere"] = refusal(Theirs(x), x.copy())
"""


@pytest.fixture(scope="module")
def seen():
    return run(CODE)


def test_their_arrays_are_copied_and_taken(seen):
    assert seen["copies"] == [list(range(8)), [7, 5, 3, 1]]
    assert seen["taken"] == [None] * 5
    assert seen["afterwards"] == list(range(8))


def test_ours_is_offered_as_cuda_memory(seen):
    assert (seen["dlpack"], seen["is sycl memory"]) == ([2, 0], False)


def test_what_cannot_be_used_in_place_is_refused(seen):
    assert "not contiguous" in seen["strided"]
    assert "'a' and 'b' overlap in memory, and 'a' must be copied" in seen["aliased"]
    assert "'a' is on cuda:0, and the kernel runs on cuda:1" in seen["elsewhere"]
