"""Reductions, scans, sorting and a whole solver, against dpnp and NumPy, or else CuPy."""

from __future__ import annotations

import importlib.util
import os
import subprocess
import sys
import tempfile
from collections.abc import Callable
from typing import Any

import numpy as np

import sycl_widgets as sw
from benchmarks.harness import Comparison, in_turns
from benchmarks.throughput import KERNELS

STEPS = 20
# From a library and its arrays of floats, of more floats and of integers below 1000.
CASES: dict[str, Callable[[Any, Any, Any, Any], Any]] = {
    "sum": lambda xp, x, y, bins: x.sum(),
    "dot": lambda xp, x, y, bins: xp.dot(x, y),
    "min": lambda xp, x, y, bins: x.min(),
    "max": lambda xp, x, y, bins: x.max(),
    "cumsum": lambda xp, x, y, bins: xp.cumsum(x),
    "bincount": lambda xp, x, y, bins: xp.bincount(bins),
    "sort": lambda xp, x, y, bins: xp.sort(x),
    "sort integers": lambda xp, x, y, bins: xp.sort(bins),
    "argsort": lambda xp, x, y, bins: xp.argsort(x, kind="stable"),
}
FIRST_USES = """
import time, numpy as np, sycl_widgets as sw
from benchmarks.algorithms import CASES
sw.compile("SYCL_KERNEL void k(int *x) { *x = 1; }").k(sw.zeros(1, "i4"))
x, bins = sw.zeros(1000, "f4"), sw.zeros(1000, "i4")
for name, case in CASES.items():
    time.sleep(0.3)
    start = time.perf_counter()
    case(sw, x, x, bins).numpy()
    print(f"{name} {time.perf_counter() - start:.2f} s", end="; ")
"""


def measure() -> list[Comparison]:
    on_gpu = not sw.active_device().queue.is_cpu
    if not importlib.util.find_spec("cupy" if on_gpu else "dpnp"):
        return []
    _show_first_uses()
    sizes = (1000, 1_000_003, 100_000_000 if on_gpu else 10_000_000)
    return [
        *(row for size in sizes for row in _algorithms(size, on_gpu)),
        *(_solver(size) for size in (10**4, 10**7)),
    ]


def _show_first_uses() -> None:
    print("First uses, after one kernel cell and with an empty cache: ", end="", flush=True)
    with tempfile.TemporaryDirectory() as cache:
        environment = os.environ | {"SYCL_WIDGETS_CACHE": cache}
        subprocess.run([sys.executable, "-c", FIRST_USES], env=environment, check=True)
    print("\n")


def _waiter(xp: Any, array: Any) -> Any:
    if xp.__name__ == "cupy":
        return xp.cuda.get_current_stream().synchronize
    return {sw: sw.wait, np: lambda: None}.get(xp) or array.sycl_queue.wait


def _algorithms(size: int, on_gpu: bool) -> list[Comparison]:
    random, peer = np.random.default_rng(size), sw.array_namespace()
    hosts = (
        random.random(size, "f4"),
        random.random(size, "f4"),
        random.integers(0, 1000, size, "i4"),
    )
    libraries = [sw, peer] if on_gpu else [sw, peer, np]
    arrays = {xp: [xp.asarray(host) for host in hosts] for xp in libraries}
    rows = []
    for name, case in CASES.items():
        sorts = "sort" in name
        ours, theirs = peer.from_dlpack(case(sw, *arrays[sw])), case(peer, *arrays[peer])
        assert float(abs(ours - theirs).max()) <= (0 if sorts else 1e-3 * float(theirs.max()))
        times = max(1, min(100, (5 * 10**8 if on_gpu else 10**7) // size // (20 if sorts else 1)))

        def timed(xp: Any, case: Any = case, times: int = times) -> Callable[[], None]:
            given, wait = arrays[xp], _waiter(xp, arrays[xp][0])

            def run() -> None:
                for _ in range(times):
                    case(xp, *given)
                    wait()

            return run

        contenders = {xp.__name__: timed(xp) for xp in libraries if not (sorts and xp is np)}
        samples = in_turns(contenders, rounds=3 if sorts else 7, per=times)
        targets = {"cupy": 0.5 if sorts else 0.9, "dpnp": 1 if sorts else 2}
        targets |= {"numpy": 1} if size >= 10**6 else {}
        own = samples.pop(sw.__name__)
        rows += [
            Comparison(f"{name} of {size:,}", own, library, theirs, targets.get(library))
            for library, theirs in samples.items()
        ]
    return rows


def _solver(size: int) -> Comparison:
    kernels, xp = sw.compile((KERNELS / "solver.cpp").read_text()), sw.array_namespace()
    host = np.random.default_rng(0).random(size)
    our_b, their_b = sw.asarray(host), xp.asarray(host)

    def ours() -> sw.Array:
        x, r, p, ap = sw.zeros_like(our_b), our_b.copy(), our_b.copy(), sw.empty_like(our_b)
        rr, next_rr, pap = sw.dot(r, r), sw.empty(()), sw.empty(())
        for _ in range(STEPS):
            kernels.multiply[size](p, ap, pap)
            kernels.advance[size](rr, pap, p, ap, x, r, next_rr)
            kernels.turn[size](rr, next_rr, r, p)
            rr, next_rr = next_rr, rr
        assert float(rr) < 1e-9 * size
        return x

    def theirs() -> Any:
        """In place where that can be, and with its numbers on the device too."""
        x, r, p, ap = xp.zeros_like(their_b), their_b.copy(), their_b.copy(), xp.empty_like(their_b)
        rr = xp.dot(r, r)
        for _ in range(STEPS):
            xp.multiply(p, 2.5, out=ap)
            ap[1:] -= p[:-1]
            ap[:-1] -= p[1:]
            alpha = rr / xp.dot(p, ap)
            x += alpha * p
            ap *= alpha
            r -= ap
            rr, last_rr = xp.dot(r, r), rr
            p *= rr / last_rr
            p += r
        assert float(rr) < 1e-9 * size
        return x

    assert float(abs(xp.from_dlpack(ours()) - theirs()).max()) < 1e-9
    samples = in_turns({"ours": ours, "theirs": theirs}, rounds=3 if size > 10**6 else 9)
    what = f"{STEPS} steps of conjugate gradients, {size:,} unknowns"
    return Comparison(what, samples["ours"], xp.__name__, samples["theirs"], 2)
