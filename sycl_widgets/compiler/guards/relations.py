"""The kinds of steps on integers that the guards reason about."""

from __future__ import annotations

from collections.abc import Container, Iterable, Mapping

from sycl_widgets.compiler.spirv.functions import Step
from sycl_widgets.spirv.codes import Op

# Each comparison as its relation, and whether it is signed.
RELATIONS: dict[int, tuple[str, bool]] = {
    Op.I_EQUAL: ("==", True),
    Op.I_NOT_EQUAL: ("!=", True),
    Op.U_LESS_THAN: ("<", False),
    Op.U_LESS_THAN_EQUAL: ("<=", False),
    Op.U_GREATER_THAN: (">", False),
    Op.U_GREATER_THAN_EQUAL: (">=", False),
    Op.S_LESS_THAN: ("<", True),
    Op.S_LESS_THAN_EQUAL: ("<=", True),
    Op.S_GREATER_THAN: (">", True),
    Op.S_GREATER_THAN_EQUAL: (">=", True),
}
OPPOSITE = {"==": "!=", "!=": "==", "<": ">=", ">=": "<", ">": "<=", "<=": ">"}
MIRRORED = str.maketrans("<>", "><")

# These two have the form of each in a sketch.
CONVERSIONS: dict[int, str] = {Op.S_CONVERT: "sext", Op.U_CONVERT: "zext"}
BINARY: dict[int, str] = {
    Op.I_ADD: "+",
    Op.I_SUB: "-",
    Op.I_MUL: "*",
    Op.S_DIV: "/",
    Op.U_DIV: "u/",
    Op.S_REM: "%",
    Op.U_MOD: "u%",
    Op.BITWISE_AND: "&",
    Op.BITWISE_OR: "|",
    Op.BITWISE_XOR: "^",
    Op.SHIFT_LEFT: "<<",
    Op.SHIFT_RIGHT_ARITHMETIC: ">>",
    Op.SHIFT_RIGHT_LOGICAL: "u>>",
    Op.LOGICAL_AND: "both",
    Op.LOGICAL_OR: "either",
}
DIVISIONS = {Op.U_DIV, Op.S_DIV, Op.U_MOD, Op.S_REM, Op.S_MOD}


def behind(values: Iterable[int], steps: Mapping[int, Step], through: Container[int]) -> set[int]:
    """These values, and those that they are made of by such steps."""
    found, unread = set(), list(values)
    while unread:
        if (step := steps.get(unread.pop())) and step.result not in found:
            found.add(step.result)
            unread += step.args if step.op in through else ()
    return found
