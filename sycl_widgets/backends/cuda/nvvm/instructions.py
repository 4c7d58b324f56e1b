"""Finds the handler of each instruction that does not direct the flow of control."""

from __future__ import annotations

from collections.abc import Callable

from sycl_widgets.backends.cuda.nvvm import (
    arithmetic,
    atomics,
    collectives,
    composites,
    conversions,
    geometry,
    integers,
    maths,
    memory,
    names,
)
from sycl_widgets.backends.cuda.nvvm.code import Code, Value
from sycl_widgets.backends.cuda.nvvm.declarations import Declarations
from sycl_widgets.backends.cuda.nvvm.step import Handler, Step
from sycl_widgets.backends.cuda.nvvm.types import VOID
from sycl_widgets.spirv.binary import Instruction
from sycl_widgets.spirv.codes import Op

# SPIR-V's own instructions start with a capital, and those of OpenCL.std do not.
_HANDLERS: dict[str, Handler] = {
    **arithmetic.HANDLERS,
    **atomics.HANDLERS,
    **collectives.HANDLERS,
    **composites.HANDLERS,
    **conversions.HANDLERS,
    **geometry.HANDLERS,
    **integers.HANDLERS,
    **maths.HANDLERS,
    **memory.HANDLERS,
    **dict.fromkeys(("Line", "NoLine", "SelectionMerge"), lambda _: None),
}
_WITHOUT_EFFECT = ("debug", "nonsemantic")


def translate(
    module: Declarations, code: Code, look_up: Callable[[int], Value], instruction: Instruction
) -> Value | None:
    op, operands = instruction
    name = names.INSTRUCTIONS.get(op, "")
    start = 2
    if op == Op.EXT_INST:
        library = module.binary.definitions[operands[2]].text(1)
        if any(word in library.lower() for word in _WITHOUT_EFFECT):
            return None
        name, start = names.OPENCL_FUNCTIONS.get(operands[3], str(operands[3])), 4
        if library != "OpenCL.std" or name not in _HANDLERS:
            raise names.unsupported(f"the function {name} of {library}")
    elif name == "Nop":
        return None
    elif name not in _HANDLERS:
        raise names.unsupported_instruction(op)
    if instruction.result is None:
        return _HANDLERS[name](Step(module, code, look_up, VOID, 0, operands))
    type = module.type(operands[0])
    found = _HANDLERS[name](Step(module, code, look_up, type, operands[1], operands[start:]))
    return found and Value(code, type, found.text)


def evaluate(module: Declarations, instruction: Instruction) -> Value:
    """The value of a constant expression."""
    found = translate(module, module.code, module.constant, instruction)
    if found is None or module.code.lines:
        raise names.unsupported(f"{names.INSTRUCTIONS[instruction.op]} in a constant expression")
    return found
