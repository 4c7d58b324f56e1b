"""Deduces a kernel template's arguments from the dtypes and ranks of a launch's arguments.

It goes by the declaration as the compiler prints it. A parameter that is spelled in another way
tells nothing, and each argument is still checked against the instance.
"""

from __future__ import annotations

import itertools
import re
from typing import Any, NamedTuple

import numpy as np

from sycl_widgets.interop.borrowing import borrow, host_view
from sycl_widgets.kernels.elements import CPP_NAMES

_QUALIFIERS = re.compile(r"\b(?:const|volatile|__restrict\w*)\b|\w*::|[\s&]")
_ARRAY = re.compile(r"(\w+)\*|(?:view|local_accessor)<(\w+)(?:,(\w+))?>|reducer<(\w+)(?:,.*)?>")
_INDEX = re.compile(r"(nd_item|item|id)(<.*>)?")


class _Parameter(NamedTuple):
    name: str
    type: str  # without qualifiers and namespaces
    element: str  # of an array, or the type of a value
    rank: str = ""
    is_array: bool = False


class Deduction:
    def __init__(self, name: str, declaration: str) -> None:
        self._name = name
        head, _, function = declaration.removeprefix("template <").partition("> void ")
        declared = _split(head)
        self.starts_with_a_type = head.startswith("class")
        self._unknowns = [each.rpartition(" ")[2] for each in declared]
        parameters = [_parameter(each) for each in _split(function.partition("(")[2][:-1])]
        # As in sw/entry.hpp: the first parameter, or else the first item, or else the first id.
        indices = [p for p in parameters if _INDEX.fullmatch(p.type)]
        if indices and indices[0] is not parameters[0]:
            indices.sort(key=lambda parameter: parameter.type.startswith("id"))
        self._parameters = [p for p in parameters if not indices or p is not indices[0]]
        self._told = {word for p in self._parameters for word in (p.element, p.rank)}

    @property
    def is_complete(self) -> bool:
        return self._told.issuperset(self._unknowns)

    def arguments_for(self, arguments: tuple[Any, ...], named: dict[str, Any]) -> str:
        """In C++, up to the first that cannot be deduced. The rest may have defaults."""
        given = [*zip(self._parameters, arguments, strict=False)]
        given += [(p, named[p.name]) for p in self._parameters if p.name in named]
        found: dict[str, tuple[str, str]] = {}  # each with the parameter that told it
        # Arrays decide. A number is converted to their type, as it is for any kernel.
        for are_arrays in (True, False):
            settled = set(found)
            for parameter, value in given:
                if parameter.is_array == are_arrays and parameter.element not in settled:
                    self._learn(found, parameter, value)
        known = [found[name][0] for name in itertools.takewhile(found.__contains__, self._unknowns)]
        if any(name in self._told or name in found for name in self._unknowns[len(known) :]):
            raise TypeError(self._cannot_deduce(len(known)))
        return ", ".join(known)

    def what_is_left(self, deduced: str) -> str:
        """For the error of an instance that may lack arguments."""
        count = len(_split(deduced))
        return f"\n{self._cannot_deduce(count)}" if count < len(self._unknowns) else ""

    def _cannot_deduce(self, position: int) -> str:
        return (
            f"{self._name}: the arguments do not tell what {self._unknowns[position]} is. A "
            f'template takes its arguments before its range: {self._name}["float"][n]'
        )

    def _learn(self, found: dict[str, tuple[str, str]], parameter: _Parameter, value: Any) -> None:
        if not isinstance(getattr(value, "dtype", None), np.dtype):
            if not parameter.is_array or value is None:
                return
            value = borrow(value) or host_view(value)
            if value is None:
                return
        told = {
            parameter.element: CPP_NAMES.get(value.dtype.name),
            parameter.rank: len(value.shape),
        }
        for unknown, answer in told.items():
            if unknown in self._unknowns and answer:
                first, teller = found.setdefault(unknown, (str(answer), parameter.name))
                if first != str(answer):
                    raise TypeError(
                        f"{self._name}: {unknown} is {first} for '{teller}', but {answer} for "
                        f"'{parameter.name}'. Pass arrays that agree."
                    )


def _parameter(text: str) -> _Parameter:
    named = re.fullmatch(r"(.*[ *&])(\w+)", text)
    spelled, name = named.groups() if named and named[1] != "const " else (text, "")
    bare = _QUALIFIERS.sub("", spelled)
    if array := _ARRAY.fullmatch(bare):
        return _Parameter(name, bare, array[1] or array[2] or array[4], array[3] or "", True)
    return _Parameter(name, bare, bare)


def _split(text: str) -> list[str]:
    """At the commas that are in no brackets."""
    parts, depth = [""], 0
    for letter in text:
        depth += (letter in "<([") - (letter in ">)]")
        if letter == "," and not depth:
            parts.append("")
        else:
            parts[-1] += letter
    return [part.strip() for part in parts if part]
