"""One SPIR-V instruction, as the function that translates it sees it."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import NamedTuple

from sycl_widgets.backends.cuda.nvvm.code import Code, Value
from sycl_widgets.backends.cuda.nvvm.declarations import Declarations
from sycl_widgets.backends.cuda.nvvm.types import Type
from sycl_widgets.spirv.codes import Op

_FAST_MATH, _ALLOWED_ERROR = 40, 6170
_APPROXIMATE = 0x18  # the flags AllowRecip and Fast


class Step(NamedTuple):
    """`operands` are those after the result. An instruction without one has the type void."""

    module: Declarations
    code: Code
    look_up: Callable[[int], Value]
    type: Type
    result: int
    operands: Sequence[int]

    def value(self, position: int) -> Value:
        return self.look_up(self.operands[position])

    def values(self, start: int = 0, stop: int | None = None) -> list[Value]:
        return [self.look_up(operand) for operand in self.operands[start:stop]]

    def known(self, position: int, otherwise: int) -> int:
        """An integer operand, if it is a constant."""
        binary, operand = self.module.binary, self.operands[position]
        is_known = binary.definitions[operand].op in (Op.CONSTANT, Op.SPEC_CONSTANT)
        return binary.number(operand) if is_known else otherwise

    def pointee(self, pointer: Value) -> Type:
        return self.module.type(pointer.type.pointee)

    def has(self, decoration: int) -> bool:
        return bool(self.module.decorations(self.result, decoration))

    @property
    def fast(self) -> bool:
        """Whether its result may be approximate."""
        flags = self.module.setting(self.result, _FAST_MATH) or 0
        return bool(flags & _APPROXIMATE) or self.has(_ALLOWED_ERROR)

    def each_lane(self, function: Callable[..., Value], *arguments: Value) -> Value:
        """Apply a function of scalars, to make a value of the result's type."""
        return self.code.assembled(self.type, [function(*row) for row in by_lane(arguments)])


Handler = Callable[[Step], Value | None]


def by_lane(arguments: Sequence[Value]) -> list[tuple[Value, ...]]:
    """The arguments for each lane. A scalar among vectors goes to every lane."""
    length = max(each.type.length for each in arguments)
    columns = [each.lanes() if each.type.length else [each] * (length or 1) for each in arguments]
    return list(zip(*columns, strict=True))


def lanewise(function: Callable[..., Value]) -> Handler:
    """The handler for a function of scalars, all of whose operands are values."""
    return lambda step: step.each_lane(function, *step.values())
