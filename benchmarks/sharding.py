"""Sharded launches over four slices of a device, against the same launches on the whole of it."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import numpy as np

import sycl_widgets as sw
from benchmarks.harness import Comparison, in_turns

SOURCE = """
SYCL_KERNEL void orbit(sycl::id<1> i, int turns, sw::view<const float> x, sw::view<float> y) {
  float value = x[i];
  for (int turn = 0; turn < turns; ++turn) value = 2.9f * value * (1 - value);
  y[i] = value + x[i];
}

SYCL_KERNEL void heat(sycl::id<2> at, sw::view<const float, 2> u, sw::view<float, 2> next) {
  const size_t i = at[0], j = at[1];
  if (i == 0 || j == 0 || i + 1 == u.shape(0) || j + 1 == u.shape(1)) next[at] = u[at];
  else next[at] = (u(i - 1, j) + u(i + 1, j) + u(i, j - 1) + u(i, j + 1)) * 0.25f;
}
"""
TURNS = 2000
STEPS = 20


def measure() -> list[Comparison]:
    cpu, comparisons = sw.Device("cpu"), []
    if cpu.max_compute_units >= 2:
        comparisons += _over(cpu.partition(parts=min(4, cpu.max_compute_units)), cpu, (4096, 512))
    for gpu in sw.devices("cuda:*").take(1):
        if gpu.split_offers:
            comparisons += _over(gpu.partition(parts=4), gpu, (8192, 4096, 512))
    return comparisons


def _over(slices: sw.DeviceGroup, device: sw.Device, sides: tuple[int, ...]) -> list[Comparison]:
    random = np.random.default_rng(0)
    with sw.using(device):
        kernels = sw.compile(SOURCE)

        def orbit(x: Any, y: Any) -> None:
            kernels.orbit[x.size](TURNS, x, y)

        def heat(u: Any, next: Any) -> None:
            for _ in range(STEPS // 2):
                kernels.heat[u.shape](u, next)
                kernels.heat[u.shape](next, u)

        points = random.random(device.max_compute_units << 17, np.float32)
        comparisons = [_compare("Compute-bound kernel", orbit, points, slices, target=0.9)]
        for side in sides:
            what = f"Stencil step with halos, {side} x {side}"
            plate = random.random((side, side), np.float32)
            target = 0.9 if side >= 4096 else None
            comparisons.append(_compare(what, heat, plate, slices, 1, STEPS, target))
    return comparisons


def _compare(
    what: str,
    work: Callable[[Any, Any], None],
    start: np.ndarray[Any, Any],
    slices: sw.DeviceGroup,
    halo: int = 0,
    per: int = 1,
    target: float | None = None,
) -> Comparison:
    sharded = slices.scatter(start, halo), slices.scatter(0 * start, halo)
    whole = sw.asarray(start), sw.asarray(0 * start)
    samples = in_turns(
        {
            "sharded": lambda: (work(*sharded), sw.wait()),
            "whole": lambda: (work(*whole), sw.wait()),
        },
        rounds=9,
        per=per,
    )
    assert whole[1].numpy().any()
    np.testing.assert_array_equal(sharded[1].gather(), whole[1].numpy())
    what, peer = f"{what}, over {len(slices)} slices", f"the whole {whole[0].device.device_type}"
    return Comparison(what, samples["sharded"], peer, samples["whole"], target)
