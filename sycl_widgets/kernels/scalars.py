"""Which 0-d arrays a kernel fetches for itself, so that its launch need not wait for them."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from sycl_widgets.arrays import Array
from sycl_widgets.arrays.layout import computes_with
from sycl_widgets.compiler.signature import Element, Image, Signature
from sycl_widgets.hardware import Device
from sycl_widgets.kernels.elements import dtype_of

Scalars = tuple[tuple[int, str], ...]  # each with its position and its array's element


def scalars_among(arguments: Sequence[Any], signature: Signature, device: Device) -> Scalars:
    return tuple(
        (position, value.dtype.str[1:])
        for position, value in enumerate(arguments)
        if isinstance(value, Array) and not value.shape
        if signature.parameters[position].kind == "value"
        if _always_fits(value.dtype, signature.parameters[position].element, device)
    )


def _always_fits(given: np.dtype[Any], element: Element, device: Device) -> bool:
    """The host has to see a number that may be too large for its parameter, or the wrong kind."""
    wanted = dtype_of(element)
    are_numbers = computes_with(device, given) and computes_with(device, wanted)
    return are_numbers and (wanted.kind == "f" or np.can_cast(given, wanted))


def fetching(image: Image, signature: Signature, scalars: Scalars) -> Image:
    """An image of just that kernel, which fetches those arguments."""
    parameters = list(signature.parameters)
    for position, element in scalars:
        parameters[position] = replace(parameters[position], read_as=element, const=True)
    return replace(image, kernels=(replace(signature, parameters=tuple(parameters)),))
