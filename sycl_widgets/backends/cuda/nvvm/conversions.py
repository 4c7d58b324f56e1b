"""From one type of number or pointer to another."""

from __future__ import annotations

import functools
from collections.abc import Callable

from sycl_widgets.backends.cuda.nvvm import maths
from sycl_widgets.backends.cuda.nvvm.code import Value
from sycl_widgets.backends.cuda.nvvm.declarations import SPACES
from sycl_widgets.backends.cuda.nvvm.integers import saturated
from sycl_widgets.backends.cuda.nvvm.step import Handler, Step, lanewise
from sycl_widgets.backends.cuda.nvvm.types import (
    BOOL,
    FLOAT,
    GENERIC,
    GLOBAL,
    I16,
    I32,
    I64,
    SHARED,
    Type,
    pointer,
)

_SATURATED, _ROUNDING = 28, 39
_ROUNDINGS = ("rn", "rz", "rp", "rm")  # PTX's, in SPIR-V's order
_SPACE_NAMES = {GLOBAL: "global", SHARED: "shared", GENERIC: "local"}
_GLOBAL_MEMORY, _LOCAL_MEMORY = 0x200, 0x100


def rounded(x: Value, to: Type, rounding: int | None) -> Value:
    """A float as another."""
    if not rounding or to.bits >= x.type.bits:
        return x.resized(to)
    instruction = f"cvt.{_ROUNDINGS[rounding]}.f{to.bits}.f{x.type.bits} $0, $1"
    return x.code.ptx(to, instruction, x, pure=True)


def _float_to_float(step: Step, x: Value, to: Type) -> Value:
    return rounded(x, to, step.module.setting(step.result, _ROUNDING))


def _float_to_integer(signed: bool, step: Step, x: Value, to: Type) -> Value:
    rounding = step.module.setting(step.result, _ROUNDING)
    if rounding is None and not step.has(_SATURATED):
        return x.cast("fptosi" if signed else "fptoui", to)
    wide = I64 if to.bits > 32 else I32
    mode = "rz" if rounding is None else _ROUNDINGS[rounding]
    instruction = f"cvt.{mode}i.{'us'[signed]}{wide.bits}.f{x.type.bits} $0, $1"
    whole = x.code.ptx(wide, instruction, x, pure=True).unless(maths.is_nan(x), 0)
    return saturated(whole, signed, to, signed)


def _integer_to_float(signed: bool, step: Step, x: Value, to: Type) -> Value:
    rounding = step.module.setting(step.result, _ROUNDING)
    if not rounding:
        return x.cast("sitofp" if signed else "uitofp", to)
    instruction = f"cvt.{_ROUNDINGS[rounding]}.f{to.bits}.{'us'[signed]}64 $0, $1"
    return x.code.ptx(to, instruction, x.resized(I64, signed=signed), pure=True)


def _integer_to_integer(signed: bool, step: Step, x: Value, to: Type) -> Value:
    if step.has(_SATURATED):
        return saturated(x, signed, to, signed)
    return x.resized(to, signed=signed)


def _to_bfloat16(x: Value) -> Value:
    bits = x.as_bits()
    nearest = (bits + 0x7FFF + (bits >> 16 & 1)).unless(maths.is_nan(x), bits | 0x400000)
    return (nearest >> 16).resized(I16)


def _as_pointer(number: Value, to: Type) -> Value:
    """As CUDA C++ does it. NVIDIA's optimiser can hang on a global one that was never generic."""
    if to.space == GLOBAL:
        return number.cast("inttoptr", pointer(GENERIC)).cast("addrspacecast", to)
    return number.cast("inttoptr", to)


def _reinterpreted(step: Step) -> Value:
    x, to = step.value(0), step.type
    if x.type.kind == to.kind == "pointer":
        return x.cast("addrspacecast", to)
    if x.type.kind == "pointer":
        return x.cast("ptrtoint", I64).cast("bitcast", to)
    if to.kind == "pointer":
        return _as_pointer(x.cast("bitcast", I64), to)
    return x.cast("bitcast", to)


def _to_other_space(step: Step) -> Value:
    pointer = step.value(0)
    if pointer.text == "zeroinitializer":  # the GPU would make it the start of that space
        return Value(step.code, step.type, pointer.text)
    return pointer.cast("addrspacecast", step.type)


def _lies_in(space: int, pointer: Value) -> Value:
    return pointer.code.call(BOOL, f"llvm.nvvm.isspacep.{_SPACE_NAMES[space]}", pointer)


def _to_space_or_null(step: Step) -> Value:
    fits = _lies_in(SPACES[step.operands[1]], step.value(0))
    return fits.pick(_to_other_space(step), Value(step.code, step.type, "null"))


def _fence_flags(step: Step) -> Value:
    local = _lies_in(SHARED, step.value(0))
    return local.pick(step.code.number(step.type, _LOCAL_MEMORY), _GLOBAL_MEMORY)


def _converting(function: Callable[[Step, Value, Type], Value], step: Step) -> Value:
    return step.each_lane(lambda x: function(step, x, step.type.scalar), step.value(0))


_NUMBERS: dict[str, Callable[[Step, Value, Type], Value]] = {
    "FConvert": _float_to_float,
    "ConvertFToU": functools.partial(_float_to_integer, False),
    "ConvertFToS": functools.partial(_float_to_integer, True),
    "ConvertUToF": functools.partial(_integer_to_float, False),
    "ConvertSToF": functools.partial(_integer_to_float, True),
    "UConvert": functools.partial(_integer_to_integer, False),
    "SConvert": functools.partial(_integer_to_integer, True),
    "SatConvertSToU": lambda _, x, to: saturated(x, True, to, False),
    "SatConvertUToS": lambda _, x, to: saturated(x, False, to, True),
}

HANDLERS: dict[str, Handler] = {
    **{name: functools.partial(_converting, function) for name, function in _NUMBERS.items()},
    "ConvertFToBF16": lanewise(_to_bfloat16),
    "ConvertBF16ToF": lanewise(lambda x: (x.resized(I32) << 16).cast("bitcast", FLOAT)),
    "ConvertPtrToU": lambda step: step.value(0).cast("ptrtoint", step.type),
    "ConvertUToPtr": lambda step: _as_pointer(step.value(0), step.type),
    "Bitcast": _reinterpreted,
    "PtrCastToGeneric": _to_other_space,
    "GenericCastToPtr": _to_other_space,
    "GenericCastToPtrExplicit": _to_space_or_null,
    "GenericPtrMemSemantics": _fence_flags,
}
