"""SPIR-V's own types as elements (see compiler/signature.py). They know no signs and no names."""

from __future__ import annotations

from collections.abc import Sequence

from sycl_widgets.compiler.signature import Element, size_of
from sycl_widgets.spirv.binary import Binary
from sycl_widgets.spirv.codes import Decoration, Op

POINTERS = (Op.TYPE_POINTER, Op.TYPE_UNTYPED_POINTER)
_BFLOAT16_ENCODING = [16, 0]  # the operands of OpTypeFloat in SPV_KHR_bfloat16


class Unpassable(Exception):
    """Says, as a predicate, why Python cannot give a parameter its value: "is an image"."""


def number(kind: str, bits: int) -> Element:
    if bits not in (8, 16, 32, 64) or (kind, bits) == ("f", 8):
        raise Unpassable(f"holds a number of {bits} bits")
    return f"{kind}{bits // 8}"


def alignment_of(element: Element) -> int:
    return int(element[1:] if isinstance(element, str) else element["align"])


def vector(item: Element, length: int) -> Element:
    if length not in (2, 3, 4, 8, 16):
        raise Unpassable(f"holds a vector of {length}")
    size = size_of(item) * (4 if length == 3 else length)
    return {"row": item, "size": size, "align": size}


def row(item: Element, length: int) -> Element:
    return _sized({"row": item, "size": size_of(item) * length, "align": alignment_of(item)})


def record(members: Sequence[tuple[str, int, Element]], size: int, alignment: int) -> Element:
    if any(offset + size_of(member) > size for _, offset, member in members):
        raise Unpassable("is a struct whose members do not fit in it")
    return _sized({"members": [list(m) for m in members], "size": size, "align": alignment})


def _sized(element: Element) -> Element:
    if not 0 < element["size"] < 2**31:
        raise Unpassable(f"holds a type of {element['size']:,} bytes")
    return element


def element_of(module: Binary, kind: int) -> Element:
    op, (_, *details) = module.definitions[kind]
    is_sycl_bfloat16 = op == Op.TYPE_STRUCT and module.name_of(kind).endswith("::bfloat16")
    if is_sycl_bfloat16 or (op == Op.TYPE_FLOAT and details == _BFLOAT16_ENCODING):
        return {**record([("value", 0, "u2")], 2, 2), "bfloat16": 1}
    if op in (Op.TYPE_INT, Op.TYPE_FLOAT):
        return number("i" if op == Op.TYPE_INT else "f", details[0])
    if op == Op.TYPE_BOOL:
        return "b1"
    if op == Op.TYPE_VECTOR:
        return vector(element_of(module, details[0]), details[1])
    if op == Op.TYPE_ARRAY:
        return row(element_of(module, details[0]), module.number(details[1]))
    if op == Op.TYPE_STRUCT:
        is_packed = bool(module.settings(kind, Op.DECORATE, Decoration.PACKED))
        return _laid_out([element_of(module, member) for member in details], is_packed)
    raise Unpassable("holds a pointer" if op in POINTERS else "is an image, a sampler or a pipe")


def _laid_out(members: Sequence[Element], is_packed: bool) -> Element:
    # SYCL wraps its half and its vec in a struct of one member.
    if len(members) == 1 and (members[0] == "f2" or "row" in members[0]):
        return members[0]
    placed = []
    end, strictest = 0, 1
    for position, member in enumerate(members):
        alignment = 1 if is_packed else alignment_of(member)
        end += -end % alignment
        placed.append((f"member{position}", end, member))
        end, strictest = end + size_of(member), max(strictest, alignment)
    return record(placed, end + -end % strictest, strictest)
