"""`x[...] = value`: copies between views of any strides, with NumPy's broadcasting and casts."""

from __future__ import annotations

import itertools
import math
from collections.abc import Iterator
from typing import Any

import numpy as np

from sycl_widgets._native.launch import run_on
from sycl_widgets._native.memory import view_of
from sycl_widgets.algorithms import library
from sycl_widgets.algorithms.inputs import UNSIGNED
from sycl_widgets.arrays import Array, asarray
from sycl_widgets.arrays.layout import is_real, refuse_masked
from sycl_widgets.arrays.operators import ELSEWHERE
from sycl_widgets.arrays.views import reach_of, strides_of
from sycl_widgets.interop.borrowing import borrow

_Axis = tuple[int, ...]  # its length, and then each array's step along it


def assign(target: Array, value: Any) -> None:
    if not isinstance(value, Array):
        refuse_masked(value)
        if isinstance(value, int | float | np.ndarray) or not borrow(value):
            value = np.asarray(value, target.dtype)
            _broadcast(value.shape, value.strides, target.shape)
            if value.size == 1 and value.itemsize in UNSIGNED:
                _fill(target, int.from_bytes(value.tobytes(), "little"))
                return
    source = asarray(value, device=target.device)
    if source.whole is target.whole and _overlap(reach_of(source), reach_of(target)):
        source = source.copy()
    _copy(target, source)


def _overlap(one: range, other: range) -> bool:
    return one.start < other.stop and other.start < one.stop


def _broadcast(
    shape: tuple[int, ...], strides: tuple[int, ...], wanted: tuple[int, ...]
) -> tuple[int, ...]:
    """The strides with which such an array fills the wanted shape."""
    extra = max(0, len(shape) - len(wanted))
    axes = [(1, 0)] * (len(wanted) - len(shape)) + [*zip(shape, strides, strict=True)][extra:]
    if math.prod(shape[:extra]) != 1 or any(
        length not in (1, full) for (length, _), full in zip(axes, wanted, strict=True)
    ):
        raise ValueError(f"cannot broadcast an array of shape {shape} into the shape {wanted}")
    return tuple([0 if length == 1 else stride for length, stride in axes])


def _fill(target: Array, bits: int) -> None:
    if target.nbytes:
        device, word = target.device, UNSIGNED[target.dtype.itemsize]
        kernel = library.kernels("fill", device, TARGET=word)["fill"]
        for sizes, arguments in _launches([(target, strides_of(target), word)]):
            run_on(device, kernel, sizes, *arguments, bits)


def _copy(target: Array, source: Array) -> None:
    strides = _broadcast(source.shape, strides_of(source), target.shape)
    to, given = target.dtype, source.dtype
    if to != given and not (is_real(to) and is_real(given)):
        raise TypeError(f"a sw.Array of {given} cannot be cast to {to}. {ELSEWHERE}")
    if not target.nbytes:
        return
    if to == given:
        is_one_run = (
            target.view_strides is source.view_strides is None and target.nbytes == source.nbytes
        )
        if is_one_run and not (target.block.exported or source.block.exported):
            target.block.copy_from(
                source.block, target.byte_offset, source.byte_offset, target.nbytes
            )
            return
        to = given = UNSIGNED[math.gcd(to.itemsize, 8)]
    kernel = library.kernels("copy", target.device, TARGET=to, SOURCE=given)["copy"]
    for sizes, arguments in _launches([(target, strides_of(target), to), (source, strides, given)]):
        run_on(target.device, kernel, sizes, *arguments)


def _launches(
    sides: list[tuple[Array, tuple[int, ...], np.dtype[Any]]],
) -> Iterator[tuple[tuple[int, int], list[Any]]]:
    """Ranges and arguments, for arrays with their strides and the words that a kernel sees."""
    target, _, word = sides[0]
    steps = [[stride // each.itemsize for stride in strides] for _, strides, each in sides]
    words_of_an_element = (target.dtype.itemsize // word.itemsize, *[1] * len(sides))
    axes = _merged([*zip(target.shape, *steps, strict=True), words_of_an_element])
    # A kernel takes three axes. Of any more, the shortest are gone through here.
    *others, last = [(1, *[0] * len(sides))] * (3 - len(axes)) + axes
    *looped, outer, middle = sorted(others) if len(others) > 2 else others
    blocks = [
        view_of(array, 0, (array.block.size // each.itemsize,), None, each)
        for array, _, each in sides
    ]
    for index in itertools.product(*(range(axis[0]) for axis in looped)):
        arguments: list[Any] = [middle[0]]
        for n, (array, _, each) in enumerate(sides, 1):
            start = array.byte_offset // each.itemsize
            start += sum([at * axis[n] for at, axis in zip(index, looped, strict=True)])
            arguments += [blocks[n - 1], start, outer[n], middle[n], last[n]]
        yield (outer[0] * middle[0], last[0]), arguments


def _merged(axes: list[_Axis]) -> list[_Axis]:
    """Without those of length 1, and with neighbours as one where every array runs straight on."""
    merged: list[_Axis] = []
    for length, *steps in axes:
        if merged and merged[-1][1:] == tuple([length * step for step in steps]):
            merged[-1] = (merged[-1][0] * length, *steps)
        elif length > 1:
            merged.append((length, *steps))
    return merged
