"""Kernels as people write them, with default settings, against each peer and our own unchecked."""

from __future__ import annotations

import importlib.util
import itertools
import statistics
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

import sycl_widgets as sw
from benchmarks.dialects import Problem, in_cuda, in_opencl, in_sycl
from benchmarks.fresh_problems import written_afterwards
from benchmarks.harness import Comparison, Samples, in_turns, repeated
from benchmarks.problems import tuned_on
from sycl_widgets.kernels.hot import settle

LAUNCHES = 5
BLOCKS = {1: [(128,), (256,)], 2: [(256, 1), (32, 8)], 3: [(128, 2, 1), (32, 4, 2)]}


class Contender(NamedTuple):
    launch: Callable[[], object]
    wait: Callable[[], object]
    result: Callable[[], NDArray[Any]]

    def run(self) -> None:
        repeated(self.launch, LAUNCHES)()
        self.wait()


def measure() -> list[Comparison]:
    rows = []
    if importlib.util.find_spec("pyopencl"):
        sw.select("cpu")
        rows += _on_device("CPU", 1, "PyOpenCL", _under_pyopencl, 2)
    if sw.devices("cuda:*") and importlib.util.find_spec("cupy"):
        sw.select("cuda:0")
        rows += _on_device("GPU", 4, "CuPy", _under_cupy, 1.5)
    return rows


def _on_device(
    device: str,
    scale: int,
    peer: str,
    under_peer: Callable[[Problem, bool], list[Contender]],
    mean_target: float,
) -> list[Comparison]:
    rows = []
    for problem in itertools.chain(tuned_on(scale), written_afterwards(scale)):
        contenders = {
            "hot": [_ours(problem, checked=True, hot=True)],
            "first": [_ours(problem, checked=True, hot=False)],
            "unchecked": [_ours(problem, checked=False, hot=True)],
            "unchecked first": [_ours(problem, checked=False, hot=False)],
            "peer": under_peer(problem, False),
            "pinned": under_peer(problem, True),
        }
        times = _best_times(contenders)
        expected = contenders["peer"][0].result()
        assert expected.any()
        for contender in (each for group in contenders.values() for each in group):
            np.testing.assert_allclose(
                contender.result(), expected, atol=1e-4 * abs(expected).max()
            )
        assert (contenders["hot"][0].result() == contenders["first"][0].result()).all()
        what, least = f"{device}, {problem.name}", 0.7 if problem.indices_from_data else 0.95
        rows += [
            Comparison(what, times["hot"], peer, times["peer"], least),
            Comparison(what, times["hot"], f"{peer}, pinned by hand", times["pinned"], 0.9),
            Comparison(what, times["hot"], "unchecked", times["unchecked"], 0.9),
            Comparison(
                f"{what}, not yet hot", times["first"], "unchecked", times["unchecked first"], 0.5
            ),
        ]
    for kind, target in enumerate((mean_target, 0.9, 0.9, 0.5)):
        ratios = [row.ratio for row in rows[kind::4]]
        mean, first = statistics.geometric_mean(ratios), rows[kind]
        fresh = statistics.geometric_mean(ratios[len(ratios) // 2 :])
        print(
            f"- {device}{', not yet hot,' * (kind == 3)} against {first.peer_name}: geometric mean "
            f"{mean:.2f}x ({fresh:.2f}x on the later half), "
            f"from {min(ratios):.2f}x to {max(ratios):.2f}x "
            f"(target {target:g}x{' missed' * (mean < target)})"
        )
    print()
    return rows


def _best_times(contenders: dict[str, list[Contender]]) -> dict[str, Samples]:
    """A peer that must choose its block size gets the best of several."""
    runs = {f"{name}/{n}": c.run for name, group in contenders.items() for n, c in enumerate(group)}
    times = in_turns(runs, rounds=9, per=LAUNCHES)
    return {
        name: min((times[f"{name}/{n}"] for n in range(len(group))), key=statistics.median)
        for name, group in contenders.items()
    }


def _ours(problem: Problem, *, checked: bool, hot: bool) -> Contender:
    kernel = sw.compile(in_sycl(problem), checked=checked).run
    sizes = sw.nd_range(problem.range, problem.group) if problem.group else problem.range
    out = sw.asarray(problem.out)
    arguments = (*problem.sizes.values(), *map(sw.asarray, problem.inputs.values()), out)
    contender = Contender(lambda: kernel[sizes](*arguments), sw.wait, out.numpy)
    pinning = kernel._definition.plan(sw.active_device(), sizes, arguments).pinning
    if hot:
        settle(contender.run)
        assert pinning.builds
    else:
        pinning.hot = float("inf")
    return contender


def _under_pyopencl(problem: Problem, pinned: bool) -> list[Contender]:
    from benchmarks.opencl_peer import OpenClPeer

    peer = OpenClPeer(in_opencl(problem, pinned=pinned))
    kernel, out = peer.kernels["run"], peer.upload(problem.out)
    arguments = (*map(np.int32, problem.sizes.values()), *map(peer.upload, problem.inputs.values()))
    sizes = problem.range[::-1], problem.group and problem.group[::-1]
    return [
        Contender(
            lambda: kernel(peer.queue, *sizes, *arguments, out),
            peer.queue.finish,
            lambda: peer.download(out, problem.out),
        )
    ]


def _under_cupy(problem: Problem, pinned: bool) -> list[Contender]:
    import cupy

    kernel = cupy.RawKernel(in_cuda(problem, pinned=pinned), "run")
    out = cupy.asarray(problem.out)
    arguments = (
        *map(np.int32, problem.sizes.values()),
        *map(cupy.asarray, problem.inputs.values()),
    )

    def in_blocks(block: tuple[int, ...]) -> Contender:
        grid = tuple(-(-n // size) for n, size in zip(problem.range[::-1], block, strict=True))
        wait = cupy.cuda.runtime.deviceSynchronize
        return Contender(lambda: kernel(grid, block, (*arguments, out)), wait, out.get)

    return list(
        map(in_blocks, [problem.group[::-1]] if problem.group else BLOCKS[len(problem.range)])
    )
