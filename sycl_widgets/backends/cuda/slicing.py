"""Slices of a GPU, through green contexts.

The driver splits only into equal groups, and splits again only inside a context. So a GPU is split
once, into its smallest groups, and each slice at any depth is a run of those.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from cuda.bindings import driver

from sycl_widgets.backends.cuda.failures import checked
from sycl_widgets.errors import SyclError

OLDEST_DRIVER = 12050  # the first whose green contexts have streams of their own

# Keeping each group inside one cluster of the chip would strand some multiprocessors. Kernels
# that need that, those with thread block clusters, cannot be written in SYCL here.
_IGNORE_CLUSTERS = 1
_DEFAULT_STREAM = 1


def group_size(major_capability: int) -> int:
    """The multiprocessors in the smallest slice, as NVIDIA documents it."""
    return 8 if major_capability >= 9 else 4 if major_capability == 8 else 2


def smallest_groups(ordinal: int, size: int, count: int) -> list[Any]:
    kind = driver.CUdevResourceType.CU_DEV_RESOURCE_TYPE_SM
    whole = checked(driver.cuDeviceGetDevResource(ordinal, kind), "split the GPU")
    groups, made, _ = checked(
        driver.cuDevSmResourceSplitByCount(count, whole, _IGNORE_CLUSTERS, size), "split the GPU"
    )
    sizes = [group.sm.smCount for group in groups[:made]]
    if set(sizes) != {size}:
        raise SyclError(f"it makes groups of {sizes} multiprocessors, not of {size}")
    return list(groups[:made])


def green_context(ordinal: int, groups: Sequence[Any]) -> int:
    """A context that runs on just those groups. It lasts as long as the process."""
    doing = "open a slice of the GPU"
    resources = checked(driver.cuDevResourceGenerateDesc(list(groups), len(groups)), doing)
    return int(checked(driver.cuGreenCtxCreate(resources, ordinal, _DEFAULT_STREAM), doing))
