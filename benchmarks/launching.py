"""What a launch and an allocation cost, with a kernel too small to count."""

from __future__ import annotations

import ctypes
from collections.abc import Callable

import sycl_widgets as sw  # isort: skip  # first, as it makes the CPU driver visible to the peers

import dpctl
import dpctl.memory
import dpctl.program
import dpnp
import numpy as np

from benchmarks.harness import Comparison, in_turns, repeated
from benchmarks.opencl_peer import OpenClPeer
from benchmarks.stock_sycl import StockSycl

N = 64
TIMES = 2000
ROUNDS = 15
SYCL = """
SYCL_KERNEL void saxpy(sycl::id<1> i, float a, sw::view<const float> x, sw::view<float> y) {
    y[i] += a * x[i];
}"""
OPENCL = """kernel void saxpy(float a, global const float *x, global float *y) {
    y[get_global_id(0)] += a * x[get_global_id(0)];
}"""

Action = Callable[[], object]


def _batch(launch: Action, wait: Action, wait_for_each: bool) -> Action:
    def queued() -> None:
        for _ in range(TIMES):
            launch()
        wait()

    def waited() -> None:
        for _ in range(TIMES):
            launch()
            wait()

    return waited if wait_for_each else queued


def _launches(
    wait_for_each: bool, stock: StockSycl, targets: dict[str, float | None]
) -> list[Comparison]:
    ones, zeros = np.ones(N, np.float32), np.zeros(N, np.float32)
    saxpy, x, y = sw.compile(SYCL).saxpy, sw.asarray(ones), sw.asarray(zeros)

    queue = dpctl.SyclQueue("cpu", property="in_order")
    kernel = dpctl.program.create_program_from_source(queue, OPENCL).get_sycl_kernel("saxpy")
    usm = [dpnp.asarray(array, sycl_queue=queue) for array in (ones, zeros)]
    arguments = [ctypes.c_float(1), *(dpctl.memory.as_usm_memory(array) for array in usm)]

    peer = OpenClPeer(OPENCL)
    buffers = [peer.upload(ones), peer.upload(zeros)]
    enqueue = peer.kernels["saxpy"]
    enqueue.set_scalar_arg_dtypes([np.float32, None, None])

    stock.x[:], stock.y[:] = 1, 0
    times = in_turns(
        {
            "ours": _batch(lambda: saxpy[N](1.0, x, y), sw.wait, wait_for_each),
            "dpctl": _batch(
                lambda: queue.submit_async(kernel, arguments, [N], [N]), queue.wait, wait_for_each
            ),
            "PyOpenCL": _batch(
                lambda: enqueue(peer.queue, (N,), (N,), 1.0, *buffers),
                peer.queue.finish,
                wait_for_each,
            ),
            "C++ SYCL loop": lambda: stock.launch(1.0, TIMES, wait_for_each=wait_for_each),
        },
        rounds=ROUNDS,
        per=TIMES,
    )
    for result in (y.numpy(), usm[1].asnumpy(), peer.download(buffers[1], zeros), stock.y):
        np.testing.assert_array_equal(result, TIMES * (ROUNDS + 1))
    what = "Launch and wait" if wait_for_each else "Launch, queued"
    return [Comparison(what, times["ours"], name, times[name], targets[name]) for name in targets]


def _host_data() -> list[Comparison]:
    saxpy, x, y = sw.compile(SYCL).saxpy, np.ones(N, np.float32), np.zeros(N, np.float32)
    strided = np.zeros(2 * N, np.float32)[::2]
    contenders = {
        "numpy": lambda: saxpy[N](1.0, x, y),
        "strided": lambda: saxpy[N](1.0, x, strided),
        "copies": lambda: dpnp.asarray(x).asnumpy(),
        "empty": lambda: sw.empty(N, np.float32),
        "dpnp.empty": lambda: dpnp.empty(N, dtype=np.float32),
    }
    times = in_turns(
        {name: repeated(run, 300) for name, run in contenders.items()}, rounds=ROUNDS, per=300
    )
    np.testing.assert_array_equal([y, strided], 300 * (ROUNDS + 1))
    copies = "dpnp, two copies only"
    return [
        Comparison(
            "Small NumPy array in, kernel, result out", times["numpy"], copies, times["copies"], 10
        ),
        Comparison("The same, strided", times["strided"], copies, times["copies"]),
        Comparison("Allocate a small array", times["empty"], "dpnp", times["dpnp.empty"], 10),
    ]


def measure() -> list[Comparison]:
    sw.select("cpu")
    stock = StockSycl(N)
    stock.compile("y[i] += a * x[i];")
    return [
        *_launches(False, stock, {"dpctl": 2, "PyOpenCL": 2, "C++ SYCL loop": round(1 / 1.15, 2)}),
        *_launches(True, stock, {"dpctl": 2.5, "PyOpenCL": 1, "C++ SYCL loop": None}),
        *_host_data(),
    ]
