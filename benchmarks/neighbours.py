"""A chain of elementwise operations as one kernel."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import numba
import numpy as np

import sycl_widgets as sw
from benchmarks.harness import Comparison, in_turns, repeated

SOURCE = """
SYCL_KERNEL void chain(sycl::id<1> i, sw::view<const float> x, sw::view<const float> y,
                       sw::view<float> out) {
    out[i] = sycl::sqrt(x[i] * x[i] + y[i] * y[i]) * sycl::exp(-x[i]) + 0.5f * y[i];
}
"""


def chain(xp: Any, x: Any, y: Any) -> Any:
    return xp.sqrt(x * x + y * y) * xp.exp(-x) + 0.5 * y


@numba.njit(parallel=True)
def numba_chain(x: Any, y: Any, out: Any) -> None:
    for i in numba.prange(x.size):
        out[i] = np.sqrt(x[i] * x[i] + y[i] * y[i]) * np.exp(-x[i]) + np.float32(0.5) * y[i]


def measure() -> list[Comparison]:
    with sw.using("cpu"):
        kernels = sw.compile(SOURCE)
        return [
            *_chain(kernels, 1_000, 100),
            *_chain(kernels, 100_000, 20),
            *_chain(kernels, 10_000_000, 1),
        ]


def _chain(kernels: Any, size: int, times: int) -> list[Comparison]:
    """Each contender starts from arrays of its own kind, and ends with a new one."""
    import dpnp

    x, y = np.random.default_rng(size).random((2, size), np.float32)
    in_dpnp = dpnp.asarray(x), dpnp.asarray(y)
    on_device = sw.asarray(x), sw.asarray(y)

    def ours() -> Any:
        out = sw.empty(size, np.float32)
        kernels.chain[size](*on_device, out)
        sw.wait()
        return out

    def with_dpnp() -> Any:
        out = chain(dpnp, *in_dpnp)
        out.sycl_queue.wait()
        return out

    def with_numba() -> Any:
        out = np.empty_like(x)
        numba_chain(x, y, out)
        return out

    contenders = {
        "ours": ours,
        "NumPy": lambda: chain(np, x, y),
        "dpnp": with_dpnp,
        "Numba parallel=True": with_numba,
    }
    exact = chain(np, x.astype(float), y.astype(float))
    for run in contenders.values():
        np.testing.assert_allclose(sw.asarray(run()).numpy(), exact, rtol=1e-5)
    samples = _sample(contenders, times)
    mine = samples.pop("ours")
    what = f"A chain of 9 operations on {size:,} floats"
    return [
        Comparison(what, mine, name, theirs, 2 if name in ("NumPy", "dpnp") else None)
        for name, theirs in samples.items()
    ]


def _sample(contenders: dict[str, Callable[[], Any]], times: int) -> dict[str, list[float]]:
    return in_turns({name: repeated(run, times) for name, run in contenders.items()}, per=times)
