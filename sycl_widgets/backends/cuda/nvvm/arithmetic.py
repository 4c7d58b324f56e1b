"""SPIR-V's own arithmetic, logic and comparisons."""

from __future__ import annotations

import functools
import operator
from collections.abc import Callable

from sycl_widgets.backends.cuda.nvvm import maths
from sycl_widgets.backends.cuda.nvvm.code import Value
from sycl_widgets.backends.cuda.nvvm.step import Handler, Step, lanewise
from sycl_widgets.backends.cuda.nvvm.types import VOID

_WRAP_FLAGS = {4469: " nsw", 4470: " nuw"}
_BINARY = {
    **{"IAdd": "add", "ISub": "sub", "IMul": "mul", "FAdd": "fadd", "FSub": "fsub", "FMul": "fmul"},
    **{"UDiv": "udiv", "SDiv": "sdiv", "UMod": "urem", "SRem": "srem", "VectorTimesScalar": "fmul"},
    **{"ShiftLeftLogical": "shl", "ShiftRightLogical": "lshr", "ShiftRightArithmetic": "ashr"},
    **{"BitwiseOr": "or", "BitwiseXor": "xor", "BitwiseAnd": "and"},
    **{"LogicalOr": "or", "LogicalNotEqual": "xor", "LogicalAnd": "and"},
}
_ORDERS = {"GreaterThan": "gt", "GreaterThanEqual": "ge", "LessThan": "lt", "LessThanEqual": "le"}
_COMPARISONS = {
    **dict.fromkeys(("IEqual", "LogicalEqual", "PtrEqual"), "eq"),
    **dict.fromkeys(("INotEqual", "PtrNotEqual"), "ne"),
    **{"LessOrGreater": "one", "Ordered": "ord", "Unordered": "uno"},
    **{sign + name: sign.lower() + order for sign in "US" for name, order in _ORDERS.items()},
    **{
        kind + name: letter + order
        for kind, letter in (("FOrd", "o"), ("FUnord", "u"))
        for name, order in {**_ORDERS, "Equal": "eq", "NotEqual": "ne"}.items()
    },
}
_SMALLEST_NORMAL = {16: 2.0**-14, 32: 2.0**-126, 64: 2.0**-1022}


def _binary(opcode: str, step: Step) -> Value:
    if opcode in ("add", "sub", "mul", "shl"):
        opcode += "".join(flag for number, flag in _WRAP_FLAGS.items() if step.has(number))
    elif opcode[0] == "f" and step.fast:
        opcode += " fast"
    # The count of a shift may be of another width.
    return step.each_lane(lambda a, b: a.code.binary(opcode, a, b.resized(a.type)), *step.values())


def _signed_modulo(a: Value, b: Value) -> Value:
    rest = a.code.binary("srem", a, b)
    return rest.unless(rest.test("ne", 0) & (rest ^ b).test("slt", 0), rest + b)


def _float_modulo(a: Value, b: Value) -> Value:
    rest = maths.libdevice("fmod", a, b)
    opposed = rest.test("one", 0) & (maths.sign_bit(rest) ^ maths.sign_bit(b))
    return maths.libdevice("copysign", rest.unless(opposed, rest + b), b)


def _is_normal(x: Value) -> Value:
    return maths.is_finite(x) & maths.magnitude(x).test("oge", _SMALLEST_NORMAL[x.type.bits])


def _select(step: Step) -> Value:
    """OpenCL's: a vector chooses by the top bit of each lane, and a scalar by any bit."""
    predicate = "slt" if step.type.length else "ne"
    return step.each_lane(lambda a, b, which: which.test(predicate, 0).pick(b, a), *step.values())


_FUNCTIONS: dict[str, Callable[..., Value]] = {
    **dict.fromkeys(("SNegate", "FNegate"), operator.neg),
    **dict.fromkeys(("Not", "LogicalNot"), operator.invert),
    **{name: lambda a, b, how=how: a.test(how, b) for name, how in _COMPARISONS.items()},
    "SMod": _signed_modulo,
    "FMod": _float_modulo,
    "FRem": functools.partial(maths.libdevice, "fmod"),
    "IsNan": maths.is_nan,
    "IsInf": maths.is_infinite,
    "IsFinite": maths.is_finite,
    "IsNormal": _is_normal,
    "SignBitSet": maths.sign_bit,
    "Expect": lambda x, usual: x.code.call(x.type, f"llvm.expect.{x.type}", x, usual),
}

HANDLERS: dict[str, Handler] = {
    **{name: functools.partial(_binary, opcode) for name, opcode in _BINARY.items()},
    **{name: lanewise(function) for name, function in _FUNCTIONS.items()},
    "Any": lambda step: functools.reduce(operator.or_, step.value(0).lanes()),
    "All": lambda step: functools.reduce(operator.and_, step.value(0).lanes()),
    "Select": lambda step: step.value(0).pick(step.value(1), step.value(2)),
    "select": _select,
    "AssumeTrue": lambda step: step.code.call(VOID, "llvm.assume", step.value(0)),
}
