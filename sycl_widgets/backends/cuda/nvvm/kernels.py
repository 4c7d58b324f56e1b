"""Makes a module of NVVM IR from the entry points of a SPIR-V one.

Each takes the pack and the rank of its range, as src_native/cuda_queue.pyx passes them.
"""

from __future__ import annotations

from sycl_widgets.backends.cuda.nvvm import functions, instructions, types
from sycl_widgets.backends.cuda.nvvm.code import Code, Value
from sycl_widgets.backends.cuda.nvvm.declarations import Declarations
from sycl_widgets.backends.cuda.nvvm.types import GENERIC, I64, VOID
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
    pack, *local = functions.parameters(module, code, function).values()
    words = types.array(I64, module.type(pack.type.pointee).size // 8).address(GENERIC)
    arguments = [
        code.emit(types.pointer(GENERIC), f"bitcast {words} {pack.text} to i8*"),
        *(Value(code, each.type, _DYNAMIC) for each in local),
    ]
    functions.call(module, code, function, arguments)
    code.emit(VOID, "ret void")
    code.define(name, f'void @"{name}"({words} byval align 8 {pack.text}, i32 {RANK})')
    note = f'void ({words}, i32)* @"{name}", !"kernel", i32 1'
    for sizes in module.binary.settings(function, Op.EXECUTION_MODE, Mode.GROUP_SIZE):
        note += "".join(
            f', !"reqntid{axis}", i32 {n}' for axis, n in zip("xyz", sizes, strict=True)
        )
    return note
