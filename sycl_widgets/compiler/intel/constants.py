"""Makes each byte that sw/intel/constants.hpp asks for a specialisation constant of SPIR-V."""

from __future__ import annotations

import struct
import zlib
from collections.abc import Iterator

from sycl_widgets.compiler.intel.jit_images import JitImage, property_bytes
from sycl_widgets.errors import CompileError
from sycl_widgets.spirv.binary import Binary, Instruction, parse
from sycl_widgets.spirv.codes import Decoration, Op

_REQUEST = "__sw_constant_byte"
_SPEC_ID = 1  # the decoration


def with_constants(image: JitImage) -> JitImage:
    if _REQUEST.encode() not in image.code:
        return image
    binary = parse(image.code)
    request = next(f for f in binary.functions if _linked_name(binary, f) == _REQUEST)
    calls = {
        call: _asked_for(binary, call)
        for call in binary
        if call.op == Op.FUNCTION_CALL and call.operands[2] == request
    }
    wanted = sorted(set(calls.values()))
    ids = {byte: result for result, byte in enumerate(wanted, binary.bound)}
    instructions = _rewritten(binary, request, {call: ids[b] for call, b in calls.items()}, ids)
    # Of each byte the runtime needs its number, its place in the constant, and its size.
    layouts = dict.fromkeys((name for name, _, _ in wanted), b"")
    for name, position, _ in wanted:
        layouts[name] += struct.pack("<3I", _number(name, position), position, 1)
    return JitImage(
        bytes(binary.rewritten(instructions, binary.bound + len(wanted))),
        image.symbols,
        {
            **image.properties,
            "SYCL/specialization constants": {n: property_bytes(v) for n, v in layouts.items()},
            "SYCL/specialization constants default values": {
                "all": property_bytes(bytes(default for _, _, default in wanted))
            },
        },
    )


def _number(name: str, position: int) -> int:
    """The same in every image, as the runtime may link several."""
    return (zlib.crc32(name.encode()) + position) % 2**31


def _linked_name(binary: Binary, function: int) -> str:
    linkage = binary.settings(function, Op.DECORATE, Decoration.LINKAGE)
    return Instruction(Op.STRING, linkage[0]).text(0) if linkage else ""


def _asked_for(binary: Binary, call: Instruction) -> tuple[str, int, int]:
    """The constant's name, the byte's position in it, and its default value."""
    name, position, default = call.operands[3:]
    if binary.definitions[default].op not in (Op.CONSTANT, Op.CONSTANT_NULL, Op.UNDEF):
        raise CompileError("a sycl::specialization_id must be declared constexpr.")
    # Past the casts of its address to the variable, and on to that one's value.
    while (step := binary.definitions[name]).op != Op.CONSTANT_COMPOSITE:
        name = step.operands[3 if step.op in (Op.VARIABLE, Op.SPEC_CONSTANT_OP) else 2]
    letters = bytes(map(binary.number, step.operands[2:]))
    return letters.rstrip(b"\0").decode(), binary.number(position), binary.number(default)


def _rewritten(
    binary: Binary,
    request: int,
    answers: dict[Instruction, int],
    ids: dict[tuple[str, int, int], int],
) -> Iterator[Instruction]:
    declaration = binary.functions[request]
    byte, gone = declaration[0].operands[0], {step.result for step in declaration}
    notes = {note for target in gone if target for note in binary.annotations[target]}
    head = [instruction for instruction in binary.head if instruction not in notes]
    first_decoration = next(n for n, i in enumerate(head) if i.op == Op.DECORATE)
    yield from head[:first_decoration]
    for (name, position, _), result in ids.items():
        yield Instruction(Op.DECORATE, (result, _SPEC_ID, _number(name, position)))
    yield from head[first_decoration:]
    for (_, _, default), result in ids.items():
        yield Instruction(Op.SPEC_CONSTANT, (byte, result, default))
    for function in binary.functions.values():
        for step in function if function is not declaration else ():
            is_call = step in answers
            yield (
                Instruction(Op.COPY_OBJECT, (*step.operands[:2], answers[step]))
                if is_call
                else step
            )
