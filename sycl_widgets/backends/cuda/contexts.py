"""Each GPU's primary context, which its slices and other libraries share."""

from __future__ import annotations

import functools
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from sycl_widgets._native.cuda_context import CudaContext


class OnGpu:
    """Base of the handles of this back end."""

    ordinal: int  # the driver's number for the GPU


@functools.cache
def context_of(ordinal: int) -> CudaContext:
    from sycl_widgets._native.cuda_context import CudaContext

    return CudaContext(ordinal)
