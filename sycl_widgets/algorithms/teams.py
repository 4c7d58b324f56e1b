"""How work is shared among teams: the host's side of sw/intel/team.hpp."""

from __future__ import annotations

from sycl_widgets.hardware import Device
from sycl_widgets.kernels import nd_range

_GPU_LANES, _GPU_TEAM = 32, 256


def lanes_on(device: Device) -> int:
    """A CPU's core does best with a plain loop of its own."""
    return 1 if device.queue.is_cpu else _GPU_LANES


def team_size(lanes: int) -> int:
    return 1 if lanes == 1 else _GPU_TEAM


def in_teams(work_items: int, lanes: int) -> nd_range:
    return nd_range(work_items, team_size(lanes))


def share_out(size: int, most: int, shortest: int) -> tuple[int, int]:
    """The number and the length of runs that cover `size`. That is a multiple of `shortest`."""
    length = -(-size // (most * shortest)) * shortest
    return -(-size // length), length
