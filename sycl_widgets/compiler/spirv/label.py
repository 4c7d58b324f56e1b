"""Writes an image's signatures into its SPIR-V, as strings that drivers ignore.

A file that we wrote then loads again with its names, signs and structs, and shows any damage.
"""

from __future__ import annotations

import hashlib
import json
from dataclasses import asdict, replace

from sycl_widgets.compiler.signature import Image, Parameter, Signature
from sycl_widgets.compiler.spirv.host_calls import refuse_host_calls
from sycl_widgets.spirv.binary import Binary, Instruction, Unreadable, parse, text_operands
from sycl_widgets.spirv.codes import Op

_MARK = "sycl_widgets:"
_FORMAT = 1  # goes up when Signature changes, or how arguments are packed, or the report
_PIECE = 200_000  # an instruction holds at most 256 KiB
_BEFORE_STRINGS = {
    *(Op.CAPABILITY, Op.EXTENSION, Op.EXT_INST_IMPORT, Op.MEMORY_MODEL),
    *(Op.ENTRY_POINT, Op.EXECUTION_MODE, Op.EXECUTION_MODE_ID),
}


def labelled(image: Image) -> Image:
    described = json.dumps([image.aspects, [asdict(kernel) for kernel in image.kernels]])
    module = parse(image.code)
    refuse_host_calls(module)
    return replace(image, code=bytes(_with_label(module, described)))


def _with_label(module: Binary, described: str) -> Binary:
    text = f"{_FORMAT} {_checksum(module, described)} {described}"
    strings = [
        Instruction(Op.STRING, (result, *text_operands(_MARK + text[start : start + _PIECE])))
        for result, start in enumerate(range(0, len(text), _PIECE), module.bound)
    ]
    instructions = list(module)
    place = next(n for n, i in enumerate(instructions) if i.op not in _BEFORE_STRINGS)
    instructions[place:place] = strings
    return module.rewritten(instructions, module.bound + len(strings))


def read_label(module: Binary) -> Image | None:
    """The image that `labelled` gave, or None for anyone else's module."""
    strings = [i for i in module.declared(Op.STRING) if i.text(1).startswith(_MARK)]
    if not strings:
        return None
    text = "".join(string.text(1).removeprefix(_MARK) for string in strings)
    written_as, _, described = text.split(" ", 2)
    if written_as != str(_FORMAT):
        raise Unreadable("was written by another version of sycl_widgets: compile its source again")
    original = module.rewritten((i for i in module if i not in strings), strings[0].operands[0])
    if bytes(_with_label(original, described)) != bytes(module):
        raise Unreadable(
            "was damaged or changed since sycl_widgets wrote it: compile its source again"
        )
    aspects, kernels = json.loads(described)
    for kernel in kernels:
        kernel["parameters"] = tuple(Parameter(**each) for each in kernel["parameters"])
        kernel["group_size"] = tuple(kernel["group_size"])
    return Image(bytes(module), tuple(Signature(**kernel) for kernel in kernels), tuple(aspects))


def _checksum(module: Binary, described: str) -> str:
    return hashlib.sha256(bytes(module) + described.encode()).hexdigest()
