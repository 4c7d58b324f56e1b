"""Whether a dtype has the layout of a C++ type. Both are compared as the compiler's elements."""

from __future__ import annotations

import itertools
from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

import numpy as np

from sycl_widgets.compiler.signature import Element, size_of
from sycl_widgets.kernels.elements import BFLOAT16, dtype_of

# Stretches of bytes, each a start and a stop, for each kind of number and misalignment.
_Runs = dict[tuple[str, int], list[tuple[int, int]]]


class _Name(NamedTuple):
    text: str
    offset: int
    within: range  # the bytes of the struct that it is a member of


def same_layout(given: np.dtype[Any], wanted: Element, *, signless: bool = False) -> bool:
    """The same numbers at the same offsets. Where a union has several, any of them will do.

    A complex number counts as two real ones.
    """
    if given.itemsize != size_of(wanted) or given.hasobject:
        return False
    ours, theirs = _runs(wanted, signless), _runs(_as_element(given), signless)
    is_raw = (f"V{given.itemsize}", 0)
    if list(ours) == [is_raw]:  # its members are unknown
        return given.base.kind == "V"
    if is_raw in theirs and is_union(wanted):
        return True
    return _joined(itertools.chain(*ours.values())) == _joined(
        itertools.chain(*theirs.values())
    ) and all(
        any(first <= start and stop <= last for first, last in ours.get(kind, ()))
        for kind, stretches in theirs.items()
        for start, stop in stretches
    )


def is_union(element: Element) -> bool:
    """Whether it has members that overlap."""
    members = element.get("members", ()) if isinstance(element, dict) else ()
    places = sorted((offset, offset + size_of(member)) for _, offset, member in members)
    return any(after[0] < before[1] for before, after in itertools.pairwise(places))


def misplaced_field(given: np.dtype[Any], wanted: Element) -> str | None:
    """Names may differ from the struct's, but one that it has must not stand in another's place."""
    ours = list(_names(wanted, 0))
    fields: Any = dtype_of(wanted).fields or {}  # a name that comes twice has a number here
    spelled = {name.text for name in ours}
    everywhere = range(given.itemsize)
    ours += [_Name(text, at[1], everywhere) for text, at in fields.items() if text not in spelled]
    for theirs in _names(_as_element(given), 0):
        near = [n for n in ours if theirs.offset in n.within and n.offset in theirs.within]
        alike = [n for n in near if n.text == theirs.text] or [
            n for n in near if _folded(n.text) == _folded(theirs.text)
        ]
        if alike and all(name.offset != theirs.offset for name in alike):
            return f"{theirs.text!r} is at byte {theirs.offset}, not at {alike[0].offset}"
    return None


def _folded(name: str) -> str:
    return name.casefold().strip("_")


def _as_element(dtype: np.dtype[Any]) -> Element:
    if dtype.fields:
        fields = [(name, dtype.fields[name]) for name in dtype.names or ()]
        members = [[name, field[1], _as_element(field[0])] for name, field in fields]
        return {"members": members, "size": dtype.itemsize}
    if dtype.shape:
        return {"row": _as_element(dtype.base), "size": dtype.itemsize}
    return f"{dtype.kind}{dtype.itemsize}"


def _names(element: Element, start: int) -> Iterator[_Name]:
    """Of an array of structs, only those of the first."""
    if isinstance(element, dict) and "row" in element:
        yield from _names(element["row"], start)
    elif isinstance(element, dict):
        members = [(name.split("."), start + at, each) for name, at, each in element["members"]]
        yield from _nested_names(members, range(start, start + element["size"]))


def _nested_names(members: list[tuple[list[str], int, Element]], within: range) -> Iterator[_Name]:
    """The compiler lists the members of nested structs flat, each under its whole path."""
    for text, grouped in itertools.groupby(members, lambda member: member[0][0]):
        group = list(grouped)
        start = min(offset for _, offset, _ in group)
        stop = max(offset + size_of(each) for _, offset, each in group)
        yield _Name(text, start, within)
        inner = [(path[1:], offset, each) for path, offset, each in group if path[1:]]
        yield from _nested_names(inner, range(start, stop)) if inner else _names(group[0][2], start)


def _runs(element: Element, signless: bool) -> _Runs:
    runs = defaultdict(list)
    for code, start, size in _stretches(element, 0, size_of(element)):
        kind, width = code[0], int(code[1:])
        if kind == "c":
            kind, width = "f", width // 2
        elif kind in "iu" and width > 8:
            kind = "V"
        elif kind in "ub" and signless:
            kind = "i"
        if size:
            runs[f"{kind}{width}", start % width].append((start, start + size))
    return {kind: _joined(stretches) for kind, stretches in runs.items()}


def _stretches(element: Element, start: int, size: int) -> Iterator[tuple[str, int, int]]:
    """The numbers of as many such elements as fill `size` bytes."""
    if isinstance(element, str):
        yield element, start, size
    elif "row" in element:
        yield from _stretches(element["row"], start, size)
    elif element.get(BFLOAT16):  # as its bits, or as the dtype of ml_dtypes
        yield from [("u2", start, size), ("V2", start, size)]
    elif not element["members"]:
        yield f"V{element['size']}", start, size
    elif size:
        for each in range(start, start + size, element["size"]):
            for _, offset, member in element["members"]:
                yield from _stretches(member, each + offset, size_of(member))


def _joined(stretches: Iterable[tuple[int, int]]) -> list[tuple[int, int]]:
    joined: list[tuple[int, int]] = []
    for start, stop in sorted(stretches):
        if joined and start <= joined[-1][1]:
            start, stop = joined[-1][0], max(stop, joined.pop()[1])
        joined.append((start, stop))
    return joined
