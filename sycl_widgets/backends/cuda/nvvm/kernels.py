"""Makes a module of NVVM IR from the entry points of a SPIR-V one.

They take their parameters as src_native/cuda_queue.pyx lays them out.
"""

from __future__ import annotations

from sycl_widgets.backends.cuda.nvvm import functions, instructions, memory, types
from sycl_widgets.backends.cuda.nvvm.code import Code, Value
from sycl_widgets.backends.cuda.nvvm.declarations import Declarations
from sycl_widgets.backends.cuda.nvvm.types import GENERIC, I8, I32, SHARED, VOID
from sycl_widgets.backends.cuda.nvvm.work_items import RANK
from sycl_widgets.spirv.binary import Binary
from sycl_widgets.spirv.codes import Mode, Op

_HEADING = """\
target datalayout = "e-p:64:64:64-i1:8:8-i8:8:8-i16:16:16-i32:32:32-i64:64:64-i128:128:128-\
f32:32:32-f64:64:64-v16:16:16-v32:32:32-v64:64:64-v128:128:128-n16:32:64"
target triple = "nvptx64-nvidia-cuda"
@sw$dynamic = external addrspace(3) global [0 x i8], align 128"""
_DYNAMIC = "bitcast ([0 x i8] addrspace(3)* @sw$dynamic to i8 addrspace(3)*)"


def translate(binary: Binary) -> str:
    module = Declarations(binary, instructions.evaluate)
    notes = [
        _kernel(module, entry.operands[1], entry.text(2))
        for entry in binary.declared(Op.ENTRY_POINT)
    ]
    first = len(module.symbols)  # no loop's note has a number as high
    numbers = [f"!{first + 1 + position}" for position in range(len(notes))]
    return "\n".join(
        [
            _HEADING,
            *module.symbols.values(),
            f"!{first} = !{{i32 2, i32 0}}",
            f"!nvvmir.version = !{{!{first}}}",
            *(f"{number} = !{{{note}}}" for number, note in zip(numbers, notes, strict=True)),
            f"!nvvm.annotations = !{{{', '.join(numbers)}}}",
        ]
    )


def _kernel(module: Declarations, function: int, name: str) -> str:
    """Defines the entry point, and returns the note that makes it one."""
    code = Code(module.symbols)
    taken: list[tuple[str, str]] = []  # the type of each parameter, and its declaration
    arguments: list[Value] = []
    for parameter, value in functions.parameters(module, code, function).items():
        by_address = functions.is_by_value(module, parameter)
        if by_address or value.type.members:
            item = module.type(value.type.pointee) if by_address else value.type
            unit = min(item.size & -item.size, 8) or 1
            words = types.array(types.integer(8 * unit), item.size // unit).address(GENERIC)
            taken.append((words, f"{words} byval align {unit} {value.text}"))
            value = code.emit(types.pointer(GENERIC), f"bitcast {words} {value.text} to i8*")
            alignment = max(item.alignment, module.alignment(parameter))
            if not by_address:
                value = value.load(item, unit)
            elif alignment > unit:
                value = memory.private_copy(value, item, alignment, unit)
        elif value.type.space == SHARED:
            taken.append(("i32", f"i32 {value.text}"))
            # The first is at the start, and an address that is known saves a register.
            is_first = all(earlier.type.space != SHARED for earlier in arguments)
            offset = Value(code, I32, "0" if is_first else value.text)
            value = Value(code, value.type, _DYNAMIC).advanced(I8, offset)
        elif value.type.kind == "float":  # PTX has no parameter that is a half
            bits = Value(code, types.integer(value.type.bits), value.text)
            taken.append((bits.type.text, str(bits)))
            value = bits.cast("bitcast", value.type)
        else:
            taken.append((value.type.text, functions.declared(module, parameter, value)))
        arguments.append(value)
    functions.call(module, code, function, arguments)
    code.emit(VOID, "ret void")
    kinds, declarations = zip(*taken, ("i32", f"i32 {RANK}"), strict=True)
    code.define(name, f'void @"{name}"({", ".join(declarations)})')
    note = f'void ({", ".join(kinds)})* @"{name}", !"kernel", i32 1'
    for sizes in module.binary.settings(function, Op.EXECUTION_MODE, Mode.GROUP_SIZE):
        note += "".join(
            f', !"reqntid{axis}", i32 {n}' for axis, n in zip("xyz", sizes, strict=True)
        )
    return note
