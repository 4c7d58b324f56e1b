"""C++ types as NumPy dtypes, and whether a dtype has a type's layout."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from sycl_widgets.compiler.signature import Element

CPP_NAMES = {
    "bool": "bool",
    "int8": "std::int8_t",
    "uint8": "std::uint8_t",
    "int16": "short",
    "uint16": "unsigned short",
    "int32": "int",
    "uint32": "unsigned",
    "int64": "long",
    "uint64": "unsigned long",
    "float16": "sycl::half",
    "float32": "float",
    "float64": "double",
    "complex64": "std::complex<float>",
    "complex128": "std::complex<double>",
}


class Run(NamedTuple):
    """Numbers of one type, side by side."""

    offset: int
    scalar: np.dtype[Any]
    length: int


def dtype_of(element: Element) -> np.dtype[Any]:
    """A vec or an array is a dtype with a shape; a type with no visible members is raw bytes."""
    if isinstance(element, str):
        return np.dtype(f"V{element[1:]}" if element in ("i16", "u16") else element)
    if "row" in element:
        item = dtype_of(element["row"])
        return np.dtype((item.base, (element["size"] // item.itemsize, *item.shape)))
    members = element["members"]
    if not members:
        return np.dtype(f"V{element['size']}")
    if [name for name, _, _ in members] == ["_M_elems"]:  # a std::array
        return dtype_of(members[0][2])
    # Members of nested structs are listed flat, so a name may come twice.
    seen: Counter[str] = Counter()
    names = []
    for name, _, _ in members:
        seen[name] += 1
        names.append(name if seen[name] == 1 else f"{name}_{seen[name]}")
    return np.dtype(
        {
            "names": names,
            "formats": [dtype_of(member) for _, _, member in members],
            "offsets": [offset for _, offset, _ in members],
            "itemsize": element["size"],
        }
    )


def alignment_of(element: Element) -> int:
    if isinstance(element, str):
        return dtype_of(element).alignment
    return int(element["align"]) if element else 1


def signed(dtype: np.dtype[Any]) -> np.dtype[Any]:
    """The same layout, with a signed integer for each unsigned one and each bool."""
    if dtype.fields:
        fields = {name: (signed(field[0]), field[1]) for name, field in dtype.fields.items()}
        formats, offsets = zip(*fields.values(), strict=True)
        return np.dtype(
            {
                "names": list(fields),
                "formats": formats,
                "offsets": offsets,
                "itemsize": dtype.itemsize,
            }
        )
    if dtype.shape:
        return np.dtype((signed(dtype.base), dtype.shape))
    return np.dtype(f"i{dtype.itemsize}") if dtype.kind in "ub" else dtype


def runs(dtype: np.dtype[Any]) -> list[Run]:
    """The layout alone: names and nesting left out, in native byte order."""
    merged: list[Run] = []
    for run in sorted(_runs(dtype, 0), key=lambda run: run.offset):
        last = merged[-1] if merged else None
        if last and (run.scalar, run.offset) == (
            last.scalar,
            last.offset + last.length * last.scalar.itemsize,
        ):
            merged[-1] = last._replace(length=last.length + run.length)
        else:
            merged.append(run)
    return merged


def _runs(dtype: np.dtype[Any], offset: int) -> Iterator[Run]:
    if dtype.names:
        assert dtype.fields
        for name in dtype.names:
            yield from _runs(dtype.fields[name][0], offset + dtype.fields[name][1])
    elif dtype.base.names:
        for start in range(0, dtype.itemsize, dtype.base.itemsize):
            yield from _runs(dtype.base, offset + start)
    else:
        yield Run(offset, dtype.base.newbyteorder("="), int(np.prod(dtype.shape)))


def same_layout(given: np.dtype[Any], wanted: np.dtype[Any]) -> bool:
    """Names may differ from the struct's, but one that it has must not stand in another's place."""
    if given.itemsize != wanted.itemsize or given.hasobject:
        return False
    if wanted.kind == "V" and not wanted.names and not wanted.shape:
        return given.kind == "V"
    if given.fields and wanted.fields and len(given.fields) == len(wanted.fields):
        shared = given.fields.keys() & wanted.fields.keys()
        if any(given.fields[name][1] != wanted.fields[name][1] for name in shared):
            return False
    return runs(given) == runs(wanted)


def as_plain_numbers(dtype: np.dtype[Any]) -> tuple[np.dtype[Any], tuple[int, ...]] | None:
    """For a vec, or a struct of one kind of number: that kind, and the axes that one fills."""
    if dtype.shape:
        return dtype.base, dtype.shape
    (scalar, length), *rest = [(run.scalar, run.length) for run in runs(dtype)]
    if dtype.names and not rest and scalar.itemsize * length == dtype.itemsize:
        return scalar, (length,)
    return None
