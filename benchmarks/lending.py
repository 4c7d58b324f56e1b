"""Launches on the arrays of dpnp, CuPy and PyTorch, against each library's own launch."""

from __future__ import annotations

import importlib.util
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

import sycl_widgets as sw
from benchmarks.harness import Comparison, in_turns, repeated

SOURCE = """
SYCL_KERNEL void add_one(sycl::id<1> i, sw::view<float> x) { x[i] += 1; }
SYCL_KERNEL void saxpy(sycl::id<1> i, float a, sw::view<const float> x, sw::view<float> y) {
  y[i] += a * x[i];
}
"""
CUDA_SOURCE = """
extern "C" __global__ void add_one(float *x) { x[threadIdx.x] += 1; }
extern "C" __global__ void saxpy(float a, const float *x, float *y) {
  y[threadIdx.x] += a * x[threadIdx.x];
}
"""
SIZE = 256

Operation = Callable[[], object]


def measure() -> list[Comparison]:
    rows = []
    if importlib.util.find_spec("dpnp"):
        with sw.using("cpu"):
            rows += _dpnp(sw.compile(SOURCE))
    for name, compare in (("cupy", _cupy), ("torch", _torch)):
        if sw.devices("cuda:*") and importlib.util.find_spec(name):
            with sw.using("cuda:0"):
                rows += compare(sw.compile(SOURCE))
    return rows


def _dpnp(kernels: Any) -> list[Comparison]:
    import dpnp

    def at_size(size: int, times: int) -> list[Comparison]:
        ours, theirs = (dpnp.zeros(size, dtype="f4") for _ in range(2))
        rows = _compare(
            f"a dpnp array of {size:,}",
            lambda: kernels.add_one[size](ours),
            "x += 1",
            lambda: theirs.__iadd__(1),
            ours.sycl_queue.wait,
            times,
        )
        assert float(ours[0]) > 0 and bool((ours == theirs).all())
        return rows

    return at_size(SIZE, 200) + at_size(1 << 22, 10)


def _cupy(kernels: Any) -> list[Comparison]:
    import cupy

    peer = cupy.RawModule(code=CUDA_SOURCE)
    add_one, saxpy = map(peer.get_function, ("add_one", "saxpy"))
    x, ours, theirs = (cupy.ones(SIZE, np.float32) for _ in range(3))
    a, compare = np.float32(2), partial(_compare, wait=cupy.cuda.runtime.deviceSynchronize)
    rows = compare(
        "a CuPy array",
        lambda: kernels.add_one[SIZE](ours),
        "RawKernel",
        lambda: add_one((1,), (SIZE,), (theirs,)),
    ) + compare(
        "two CuPy arrays and a number",
        lambda: kernels.saxpy[SIZE](2.0, x, ours),
        "RawKernel",
        lambda: saxpy((1,), (SIZE,), (a, x, theirs)),
    )
    assert ours[0] > 1 and (ours == theirs).all()
    return rows


def _torch(kernels: Any) -> list[Comparison]:
    import torch

    x, ours, theirs = (torch.ones(SIZE, device="cuda") for _ in range(3))
    compare = partial(_compare, wait=torch.cuda.current_stream().synchronize)
    rows = compare(
        "a PyTorch tensor", lambda: kernels.add_one[SIZE](ours), "x.add_(1)", lambda: theirs.add_(1)
    ) + compare(
        "two PyTorch tensors and a number",
        lambda: kernels.saxpy[SIZE](2.0, x, ours),
        "y.add_(x, alpha=2)",
        lambda: theirs.add_(x, alpha=2.0),
    )
    assert ours[0] > 1 and (ours == theirs).all()
    return rows


def _compare(
    what: str, ours: Operation, peer: str, theirs: Operation, wait: Operation, times: int = 1000
) -> list[Comparison]:
    """Both sides wait in the library's way. A run of queued launches ends with one wait."""
    contenders: dict[str, Operation] = {}
    for side, launch in (("ours", ours), ("theirs", theirs)):
        contenders[f"{side} queued"] = lambda run=launch: (repeated(run, times)(), wait())
        contenders[f"{side} waited"] = repeated(lambda run=launch: (run(), wait()), times)
    samples = in_turns(contenders, rounds=9, per=times)
    sw.wait()
    return [
        Comparison(f"{title}, on {what}", samples[f"ours {how}"], peer, samples[f"theirs {how}"], 1)
        for how, title in (("queued", "Queue a launch"), ("waited", "Launch and wait"))
    ]
