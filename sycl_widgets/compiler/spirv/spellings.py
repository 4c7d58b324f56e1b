"""What the text in a module tells of its kernels: mangled names, and lists of parameter types."""

from __future__ import annotations

import re
from typing import NamedTuple

from sycl_widgets.compiler.demangling import demangled
from sycl_widgets.compiler.lexing import split_at_commas
from sycl_widgets.compiler.signature import Element
from sycl_widgets.compiler.spirv import layouts

SYCL_PREFIX = "__sycl_kernel_"

_NUMBERS = {"half": "f2", "float": "f4", "double": "f8", "bool": "b1"} | {
    f"{prefix}{name}": f"{kind}{size}"
    for name, size in {"char": 1, "short": 2, "int": 4, "long": 8, "long long": 8}.items()
    for prefix, kind in {"": "i", "signed ": "i", "u": "u", "unsigned ": "u"}.items()
}


class Declared(NamedTuple):
    """What is known of a parameter beyond its SPIR-V type."""

    name: str = ""
    const: bool = False
    element: Element = None  # for a pointer, what it points to
    is_known: bool = False  # whether `element` is, even if it is None as for void
    flaw: str = ""  # why Python cannot pass it


def from_spelling(spelling: str) -> Declared:
    """From "uint4*" or "float const*". A typedef's or a struct's name tells nothing."""
    const = bool(re.search(r"\bconst\b", spelling))
    bare = " ".join(re.sub(r"\b(const|volatile|restrict|AS\d)\b|\*$", "", spelling).split())
    name = bare.rstrip("0123456789")
    if name not in _NUMBERS or bare[len(name) :] not in ("", "2", "3", "4", "8", "16"):
        return Declared(const=const, is_known=bare == "void")
    element = _NUMBERS[name]
    if length := bare[len(name) :]:
        element = layouts.vector(element, int(length))
    return Declared("", const, element, is_known=True)


def listed_types(strings: list[str], symbol: str) -> list[str]:
    """The parameter types that OpenCL C compilers leave in a module's strings."""

    def listed(prefix: str) -> list[str]:
        found = (text.removeprefix(prefix) for text in strings if text.startswith(prefix))
        return split_at_commas(next(found, ""))[:-1]

    types = listed(f"kernel_arg_type.{symbol}.")
    qualifiers = listed(f"kernel_arg_type_qual.{symbol}.") or [""] * len(types)
    return ["const " * ("const" in q) + kind for q, kind in zip(qualifiers, types, strict=False)]


def name_and_types(symbol: str) -> tuple[str, list[str]]:
    """The name that a user would call an entry point, and the types that its symbol spells."""
    text = demangled(symbol).removeprefix("typeinfo name for ").removeprefix("void ")
    function = re.fullmatch(r"([^(]*)\((.*)\)", text)
    name, types = (function[1], split_at_commas(function[2])) if function else (text, [])
    return re.sub(r"[^\w:]+", "_", name.replace(SYCL_PREFIX, "").rstrip("> ")), types
