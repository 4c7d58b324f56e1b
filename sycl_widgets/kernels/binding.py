"""Checks one argument against one parameter, and says what to do if it does not fit."""

from __future__ import annotations

import functools
import math
import numbers
from typing import Any

import numpy as np

from sycl_widgets.arrays import Array
from sycl_widgets.compiler.signature import Signature
from sycl_widgets.kernels import elements, matching, values
from sycl_widgets.kernels.elements import BFLOAT16


class Binder:
    def __init__(self, signature: Signature, position: int) -> None:
        self.position = position
        self.parameter = parameter = signature.parameters[position]
        self.name = f"'{parameter.name}'" if parameter.name else f"argument {position + 1}"
        self.label = f"{signature.name}: {self.name}"
        self.dtype = None if parameter.element is None else elements.dtype_of(parameter.element)
        self.alignment = elements.alignment_of(parameter.element)
        self.writes = not parameter.const
        self._known_axes: dict[np.dtype[Any], list[tuple[int, ...]]] = {}

    @functools.cached_property
    def _places(self) -> list[tuple[int, str]]:
        return list(values.places_in(self.parameter.element))

    def pack(self, value: Any) -> bytes:
        """The bytes of a parameter that is passed by value."""
        dtype = self.dtype
        assert dtype is not None
        if isinstance(value, Array) and not value.shape:
            value = value.numpy()  # one that no kernel can fetch: see scalars.py
        if dtype.kind == "V":
            return self._pack_compound(value, dtype)
        if isinstance(value, np.ndarray) and value.ndim == 0:
            value = value[()]
        return self._number(value, self.parameter.element)

    def _number(self, value: Any, code: str) -> bytes:
        try:
            return values.to_bytes(value, code, self.parameter.signless)
        except TypeError:
            cure = "; round it with int()" if isinstance(value, numbers.Real) else ""
            raise TypeError(
                f"{self.label} takes one {_named(code)}, not {in_words(value)}{cure}."
            ) from None
        except OverflowError:
            shown = value if abs(value) < 10**400 else "this number"
            if self.parameter.signless and code[0] == "i" and value > 0:
                code = f"u{code[1:]}"
            limits = f" ({np.iinfo(code).min} to {np.iinfo(code).max})" if code[0] in "iu" else ""
            raise OverflowError(
                f"{self.label} is {_named(code)}{limits}, which cannot hold {shown}."
            ) from None

    def _pack_compound(self, value: Any, dtype: np.dtype[Any]) -> bytes:
        if isinstance(value, np.void | np.ndarray) and value.dtype.kind == "V" and value.size == 1:
            if () not in self._axes_of(value.dtype):
                raise TypeError(self._wrong_dtype(value.dtype))
            return np.asarray(value, value.dtype.newbyteorder("=")).tobytes()
        places = self._places
        given = values.spread(values.flattened(value), places)
        # A vec of three has room for four.
        is_short_vec = dtype.shape == (4,) and len(given) == 3 and self.alignment == dtype.itemsize
        if not all(values.is_number(code) for _, code in places):
            raise TypeError(
                f"{self.label} takes its bytes as one element of dtype {dtype}, "
                f"not {in_words(value)}."
            )
        if len(given) != len(places) and not is_short_vec:
            amount = "one number" if len(places) == 1 else f"{len(places)} numbers"
            raise TypeError(
                f"{self.label} takes {amount}, as a tuple or as one element of dtype {dtype}; "
                f"not {in_words(value)}."
            )
        packed = bytearray(dtype.itemsize)
        for number, (offset, code) in zip(given, places, strict=False):
            part = self._number(number, code)
            packed[offset : offset + len(part)] = part
        return bytes(packed)

    def shape_of(self, dtype: np.dtype[Any], shape: tuple[int, ...]) -> tuple[int, ...]:
        """The shape of such an array in the parameter's elements. Raises if it does not fit."""
        choices, rank = self._axes_of(dtype), self.parameter.rank
        if not choices:
            raise TypeError(self._wrong_dtype(dtype))
        misfit = None
        for axes in choices:
            rest = shape[: len(shape) - len(axes)]
            if rest + axes == shape:
                if not rank or len(rest) == rank:
                    return rest
                misfit = rest if misfit is None else misfit
        if misfit is None:
            raise TypeError(
                f"{self.label} has {math.prod(axes)} numbers to an element, so its array's "
                f"shape must end in {axes}, which {shape} does not."
            )
        cure = ".reshape(-1)" if rank == 1 else ".reshape(...)"
        raise TypeError(
            f"{self.label} is a {rank}-dimensional view, and this array has shape {misfit}. "
            f"Pass {self.parameter.name or 'array'}{cure}, or declare it as "
            f"sw::view<T, {max(len(misfit), 1)}>."
        )

    def _axes_of(self, given: np.dtype[Any]) -> list[tuple[int, ...]]:
        """The last axes that one element may fill in an array of that dtype. Empty if none."""
        if (known := self._known_axes.get(given)) is None:
            known = self._known_axes[given] = self._find_axes(given)
        return known

    def _find_axes(self, given: np.dtype[Any]) -> list[tuple[int, ...]]:
        wanted, element = self.dtype, self.parameter.element
        if given.hasobject or not given.itemsize:
            return []
        if wanted is None:
            return [()]
        if wanted.kind != "V":
            is_alike = given.kind == wanted.kind or {given.kind, wanted.kind} <= set("iub")
            return [()] if is_alike and self._fits(given) else []
        count = wanted.itemsize // given.itemsize
        choices: list[tuple[int, ...]] = []
        if given.kind in "Vc" or matching.is_union(element) or elements.is_bfloat16(element):
            choices.append(())
        if wanted.shape and math.prod(wanted.shape) == count:
            choices.append(wanted.shape)
        elif count and not given.names and (wanted.names or wanted.shape):
            choices.append((count,))
        return [axes for axes in choices if self._fits(np.dtype((given, axes)))]

    def _fits(self, given: np.dtype[Any]) -> bool:
        element = self.parameter.element
        is_same = matching.same_layout(given, element, signless=self.parameter.signless)
        return is_same and not matching.misplaced_field(given, element)

    def _wrong_dtype(self, given: np.dtype[Any]) -> str:
        wanted, element = self.dtype, self.parameter.element
        if wanted is None:
            return f"{self.label} cannot take an array of dtype {given}."
        if wanted.base.names and not elements.is_bfloat16(element):
            misplaced = matching.misplaced_field(given, element)
            return (
                f"{self.label} is a struct whose layout differs from the dtype {given}"
                f"{f': {misplaced}' if misplaced else ''}. "
                f"This dtype matches it: np.dtype({wanted})"
            )
        taken, cure = str(wanted.base), f"dtype=np.{wanted.base}"
        if wanted.base.names:
            taken, cure = BFLOAT16, "dtype=ml_dtypes.bfloat16, or pass its bits as np.uint16"
        in_cpp = elements.CPP_NAMES.get(given.name)
        return f"{self.label} takes {taken}, and this array is {given}. Make it with {cure}" + (
            f", or have the kernel take {in_cpp}." if in_cpp else "."
        )


def binders_of(signature: Signature) -> tuple[Binder, ...]:
    return tuple(Binder(signature, n) for n in range(len(signature.parameters)))


def in_words(value: object) -> str:
    shape = getattr(value, "shape", None)
    if shape:
        return f"an array of shape {tuple(shape)}"
    if isinstance(value, tuple | list):
        return f"a {type(value).__name__} of {len(value)}"
    return "None" if value is None else f"a {type(value).__name__}"


def _named(code: str) -> str:
    return code if code == BFLOAT16 else str(np.dtype(code))
