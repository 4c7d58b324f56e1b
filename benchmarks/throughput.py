"""Large kernels against the same algorithm under PyOpenCL, and views against raw pointers."""

from __future__ import annotations

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

import sycl_widgets as sw
from benchmarks.harness import Comparison, in_turns
from sycl_widgets.kernels.hot import warming_up

if TYPE_CHECKING:
    from benchmarks.opencl_peer import OpenClPeer

KERNELS = Path(__file__).parent / "kernels"
STREAMING, INNER_LOOP = 0.9, 0.75
LAUNCHES = 3


class Case(NamedTuple):
    name: str
    n: int
    range: tuple[int, ...]
    shape_in: tuple[int, ...]
    shape_out: tuple[int, ...]
    views_target: float
    group: tuple[int, ...] | None = None
    tiles: int = 0  # arguments in local memory, each of 256 floats


def _cases() -> list[Case]:
    return [
        *(Case("saxpy", n, (n,), (n,), (n,), STREAMING) for n in (1 << 20, 50_000_000)),
        *(Case("difference", n, (n - 1,), (n,), (n,), STREAMING) for n in (40_000_001,)),
        *(Case("lookup", n, (n,), (1024,), (n,), STREAMING) for n in (30_000_000,)),
        *(Case("stencil", n, (n, n), (n, n), (n, n), STREAMING) for n in (1000, 6144)),
        *(Case("reduction", n, (n,), (n,), (n // 1024,), STREAMING, (1024,)) for n in (1 << 25,)),
        *(Case("product", n, (n, n), (n, n), (n, n), INNER_LOOP) for n in (512, 800)),
        Case("tiled_product", 640, (640, 640), (640, 640), (640, 640), INNER_LOOP, (16, 16), 2),
        *(Case("nbody", n, (n,), (n, 3), (n,), INNER_LOOP) for n in (4096, 12_000)),
        *(Case("nbody_2d", n, (n,), (3, n), (n,), INNER_LOOP) for n in (6000,)),
    ]


def measure() -> list[Comparison]:
    from benchmarks.opencl_peer import OpenClPeer  # the GPU's benchmark shares the rest

    sw.select("cpu")
    source = (KERNELS / "throughput.cpp").read_text()
    modules = {"views": sw.compile(source), "pointers": sw.compile(source, options="-DRAW")}
    peer = OpenClPeer((KERNELS / "throughput.cl").read_text())
    return [row for case in _cases() for row in _compare(case, modules, peer)]


def _compare(case: Case, modules: dict[str, sw.Module], peer: OpenClPeer) -> list[Comparison]:
    data = np.random.default_rng(0).random(case.shape_in, np.float32)
    zeros = np.zeros(case.shape_out, np.float32)
    sizes = sw.nd_range(case.range, case.group) if case.group else case.range
    on_device, buffers = sw.asarray(data), (peer.upload(data), peer.upload(zeros))
    tiles, their_tiles = [sw.local(256, "f4")] * case.tiles, [peer.local(1024)] * case.tiles
    outputs = {name: sw.asarray(zeros) for name in modules}

    def ours(name: str) -> Callable[[], None]:
        def run() -> None:
            for _ in range(LAUNCHES):
                modules[name][case.name][sizes](case.n, on_device, outputs[name], *tiles)
            sw.wait()

        return run

    def theirs() -> None:
        arguments = np.uint64(case.n), *buffers, *their_tiles
        for _ in range(LAUNCHES):
            peer.kernels[case.name](peer.queue, case.range, case.group, *arguments)
        peer.queue.finish()

    contenders = {**{name: ours(name) for name in modules}, "peer": theirs}
    with warming_up():
        for run in contenders.values():
            run()
    times = in_turns(contenders, per=LAUNCHES)
    expected = peer.download(buffers[1], zeros)
    assert expected.any()
    for output in outputs.values():
        np.testing.assert_allclose(output.numpy(), expected, atol=1e-4 * abs(expected).max())
    what = f"{case.name}, n = {case.n:,}"
    return [
        Comparison(f"{what}, pointers", times["pointers"], "PyOpenCL", times["peer"], 1),
        Comparison(
            f"{what}, checked views",
            times["views"],
            "our pointers",
            times["pointers"],
            case.views_target,
        ),
    ]
