"""The memory behind other libraries' arrays, on a device or on the host."""

from __future__ import annotations

from typing import Any

import numpy as np
from numpy.typing import NDArray

from sycl_widgets import backends
from sycl_widgets.backends.bridge import HOST, Foreign

_BACKENDS = backends.all_backends()


def borrow(value: Any) -> Foreign | None:
    """A device array, without a copy and without waiting. None for anything on the host."""
    for backend in _BACKENDS:
        if bridge := backend.bridge_for(value):
            return bridge.borrow(value)
    return None


def host_view(value: Any) -> NDArray[Any] | None:
    """A tensor on the host, as NumPy sees it. None if it does not speak DLPack."""
    if not hasattr(value, "__dlpack_device__"):
        return None
    try:
        return np.from_dlpack(value)
    except (BufferError, RuntimeError) as error:
        name, kind = type(value).__name__, int(value.__dlpack_device__()[0])
        if kind == HOST[0]:
            raise TypeError(f"this {name} cannot be shared through DLPack: {error}") from None
        raise TypeError(
            f"this {name} is in device memory that cannot be used here (DLPack's kind {kind}). "
            "Have its library copy it to the host first."
        ) from None
