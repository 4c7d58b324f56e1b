"""C++ types as NumPy dtypes."""

from __future__ import annotations

from collections import Counter
from typing import Any

import numpy as np

from sycl_widgets.compiler.signature import Element

BFLOAT16 = (
    "bfloat16"  # NumPy has no such type, so its element is a struct of its bits, with this key
)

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


def dtype_of(element: Element) -> np.dtype[Any]:
    """A vec or an array is a dtype with a shape; a type with no visible members is raw bytes."""
    if isinstance(element, str):
        return np.dtype(f"V{element[1:]}" if element in ("i16", "u16") else element)
    if "row" in element:
        item = dtype_of(element["row"])
        return np.dtype((item.base, (element["size"] // item.itemsize, *item.shape)))
    members = [(name.rpartition(".")[2], at, each) for name, at, each in element["members"]]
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


def is_bfloat16(element: Element) -> bool:
    """Whether it is one, or a vec or an array of them."""
    if not isinstance(element, dict):
        return False
    return is_bfloat16(element["row"]) if "row" in element else BFLOAT16 in element
