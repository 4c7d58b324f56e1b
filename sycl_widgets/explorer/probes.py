"""Short kernels that measure a device. Each result is checked before its figure is believed."""

from __future__ import annotations

import functools
import statistics
import time
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from sycl_widgets import arrays, kernels
from sycl_widgets._native.stream import stream_of
from sycl_widgets.errors import KernelError
from sycl_widgets.hardware import Device
from sycl_widgets.presentation.units import readable_rate, readable_seconds

KERNEL_PREFIX = "sw_measure_"

_ARRAY_BYTES = 128 << 20  # two of them, which few caches hold
_CHAINS = 12  # enough independent multiply-adds to fill a core's pipelines
_STEPS = 256
_BATCH_SECONDS = 0.04
_BURSTS = 8
_BURST_LAUNCHES = 200

_SOURCE = """
SYCL_KERNEL void sw_measure_fill(sycl::id<1> i, float *x, float *y) { x[i] = 1; y[i] = 0; }

SYCL_KERNEL void sw_measure_bandwidth(sycl::id<1> i, float a, const float *x, float *y) {
    y[i] += a * x[i];
}

SYCL_KERNEL void sw_measure_arithmetic(sycl::id<1> i, float a, float b, float *out) {
    float chains[CHAINS];
    #pragma unroll
    for (int c = 0; c < CHAINS; c++) chains[c] = c + i[0] % 2;
    #pragma unroll 4
    for (int step = 0; step < STEPS; step++) {
        #pragma unroll
        for (int c = 0; c < CHAINS; c++) chains[c] = chains[c] * a + b;
    }
    float sum = 0;
    #pragma unroll
    for (int c = 0; c < CHAINS; c++) sum += chains[c] - c;
    out[i] = sum;
}

SYCL_KERNEL void sw_measure_latency(sycl::id<1> i, int *count) { count[i] += 1; }
"""


class Probe(NamedTuple):
    """`run` measures the device that it is given, which must be the active one."""

    title: str
    note: str
    run: Callable[[Device], float]
    write: Callable[[float], str]


@functools.cache
def _module() -> kernels.Module:
    return kernels.compile(_SOURCE, options=[f"-DCHAINS={_CHAINS}", f"-DSTEPS={_STEPS}"])


def _bandwidth(device: Device) -> float:
    size = min(_ARRAY_BYTES, device.global_mem_size // 16) // 4
    x, y = arrays.empty(size, np.float32), arrays.empty(size, np.float32)
    _module().sw_measure_fill[size](x, y)
    seconds, launches = _best_time(device, lambda: _module().sw_measure_bandwidth[size](1.0, x, y))
    _check(y, launches)
    return 3 * y.nbytes / seconds


def _arithmetic(device: Device) -> float:
    size = min(device.max_compute_units << 16, 1 << 23)
    out = arrays.empty(size, np.float32)
    seconds, _ = _best_time(device, lambda: _module().sw_measure_arithmetic[size](1.0, 1.0, out))
    _check(out, _CHAINS * (_STEPS + np.arange(size) % 2))
    return 2 * _CHAINS * _STEPS * size / seconds


def _latency(device: Device) -> float:
    count = arrays.zeros(1, np.int32)
    launch = functools.partial(_module().sw_measure_latency[1], count)
    medians = []
    for _ in range(_BURSTS):
        # Spread out, since the first bursts share the CPU with the browser drawing our progress.
        time.sleep(_BATCH_SECONDS)
        medians.append(statistics.median(_time(device, launch, 1) for _ in range(_BURST_LAUNCHES)))
    _check(count, _BURSTS * _BURST_LAUNCHES)
    return min(medians)


def _best_time(device: Device, launch: Callable[[], object]) -> tuple[float, int]:
    """Seconds for each launch in the quickest of a few batches, and the launches made in all."""
    _time(device, launch, 1)  # This one builds the kernel for the device.
    batch = min(int(_BATCH_SECONDS / _time(device, launch, 1)) + 1, 1000)
    batches = [_time(device, launch, batch) for _ in range(5)]
    return min(batches) / batch, 2 + batch * len(batches)


def _time(device: Device, launch: Callable[[], object], launches: int) -> float:
    stream = stream_of(device)
    start = time.perf_counter()
    for _ in range(launches):
        launch()
    stream.drain()  # Unlike sw.wait, this leaves the errors of the user's kernels to the user.
    return time.perf_counter() - start


def _check(result: arrays.Array, expected: object) -> None:
    if not np.all(result.numpy() == expected):
        raise KernelError("a measuring kernel gave a wrong result, so its time means nothing.")


PROBES = (
    Probe(
        "Memory bandwidth",
        "longer is better",
        _bandwidth,
        functools.partial(readable_rate, unit="B/s"),
    ),
    Probe(
        "Arithmetic",
        "float multiply-adds; longer is better",
        _arithmetic,
        functools.partial(readable_rate, unit="FLOP/s"),
    ),
    Probe("Launch latency", "launch and wait; shorter is better", _latency, readable_seconds),
)
