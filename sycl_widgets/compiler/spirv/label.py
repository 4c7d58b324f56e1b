"""Writes an image's signatures and its source into its SPIR-V, as strings that drivers ignore.

A file that we wrote then loads again with its names, signs and structs, and shows any damage. Its
source is there for a later release, should that no longer understand the code.
"""

from __future__ import annotations

import hashlib
import json
from dataclasses import asdict
from typing import Any

from sycl_widgets.compiler.signature import Image, Parameter, Signature
from sycl_widgets.compiler.source import Source
from sycl_widgets.compiler.spirv.lines import with_strings
from sycl_widgets.spirv.binary import Binary, Instruction, Unreadable, parse, text_operands
from sycl_widgets.spirv.codes import Op

_MARK = "sycl_widgets:"
# Goes up when Signature changes, or the pack, or device/sw/requests.hpp. Each older one must load.
_FORMAT = 3
_PIECE = 200_000  # an instruction holds at most 256 KiB


def labelled(image: Image, source: Source) -> bytes:
    """What a file holds. `source` has the headers that the build read."""
    binary = parse(image.code)
    kept = asdict(source) if isinstance(source.text, str) else None
    described = json.dumps([image.aspects, [asdict(kernel) for kernel in image.kernels], kept])
    return bytes(_with_label(binary, str(_FORMAT), described))


def _with_label(binary: Binary, written_as: str, described: str) -> Binary:
    checksum = hashlib.sha256(bytes(binary) + described.encode()).hexdigest()
    text = f"{written_as} {checksum} {described}"
    strings = [
        Instruction(Op.STRING, (result, *text_operands(_MARK + text[start : start + _PIECE])))
        for result, start in enumerate(range(0, len(text), _PIECE), binary.bound)
    ]
    return with_strings(binary, strings, binary.bound + len(strings))


def read_label(binary: Binary) -> Image | None:
    """The image that was `labelled`, or None for anyone else's file."""
    strings = [i for i in binary.declared(Op.STRING) if i.text(1).startswith(_MARK)]
    if not strings:
        return None
    text = "".join(string.text(1).removeprefix(_MARK) for string in strings)
    written_as, _, described = text.split(" ", 2)
    if not 1 <= int(written_as) <= _FORMAT:
        raise Unreadable("was written by a later release of sycl_widgets: upgrade this one")
    original = binary.rewritten((i for i in binary if i not in strings), strings[0].operands[0])
    if bytes(_with_label(original, written_as, described)) != bytes(binary):
        raise Unreadable(
            "was damaged or changed since sycl_widgets wrote it: compile its source again"
        )
    aspects, kernels, *_ = json.loads(described)
    signatures = tuple(_signature(kernel, int(written_as)) for kernel in kernels)
    return Image(bytes(original), signatures, tuple(aspects))


def _signature(fields: dict[str, Any], written_as: int) -> Signature:
    if written_as == 1:
        del fields["prints"]
        fields["format_1"] = True
    fields["parameters"] = tuple(Parameter(**each) for each in fields["parameters"])
    fields["group_size"] = tuple(fields["group_size"])
    return Signature(**fields)
