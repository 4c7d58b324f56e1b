"""Writes the C file that hands a program's device code to the runtime as the program starts."""

from __future__ import annotations

import os
from collections.abc import Mapping, Sequence
from pathlib import Path

from sycl_widgets.compiler.inputs import DEVICE_HEADERS
from sycl_widgets.compiler.intel.jit_images import JitImage

_LOOK_UP = (
    "_ZN4sycl3_V16detail19getDeviceKernelInfoERKNS1_27compile_tim"
    "e_kernel_info_v123CompileTimeKernelInfoTyE"
)


def registration(
    folder: Path, images: Sequence[JitImage], defaults: Mapping[str, str]
) -> list[str]:
    """Write it into that folder, and return what g++ is to be told of it as it links.

    `defaults` are variables that the program sets where they are unset.
    """
    lines = [(DEVICE_HEADERS / "sw/intel/images.h").read_text()]
    for number, image in enumerate(images):
        (folder / f"{number}.spv").write_bytes(image.code)
        lines += [
            rf'__asm__(".pushsection .rodata\n.balign 8\ncode{number}: .incbin \"{number}.spv\"\n'
            r'.popsection");',
            f'extern const char code{number}[] __attribute__((visibility("hidden")));',
        ]
    described = ", ".join(_image(number, image) for number, image in enumerate(images))
    settings = "".join(f"setenv({_text(n)}, {_text(v)}, 0); " for n, v in defaults.items())
    lines += [
        f"static const struct image each[] = {{{described}}};",
        f"static struct images all = {{1, {len(images)}, each}};",
        # Before the user's own constructors, as a global sycl::queue has one.
        "__attribute__((constructor(101))) static void start(void) {",
        f"  {settings}__sycl_register_lib(&all);",
        "}",
        "__attribute__((destructor(101))) static void end(void) { __sycl_unregister_lib(&all); }",
    ]
    tables = [table for number, image in enumerate(images) for table in _tables(number, image)]
    path = folder / "registration.c"
    path.write_text("\n".join([lines[0], *tables, *lines[1:], ""]))
    wrapping = [f"-DLOOK_UP={_LOOK_UP}", f"-Wl,--wrap={_LOOK_UP}"]
    return [*wrapping, "-Xassembler", f"-I{folder}", "-xc", str(path), "-xnone"]


def _tables(number: int, image: JitImage) -> list[str]:
    entries = ", ".join(f"ENTRY({_text(symbol)})" for symbol in image.symbols)
    tables, sets = [f"static const struct entry entries{number}[] = {{{entries}}};"], []
    for place, (title, properties) in enumerate(image.properties.items()):
        name = f"properties{number}_{place}"
        rows = ", ".join(_property(*each) for each in properties.items())
        tables.append(f"static const struct property {name}[] = {{{rows}}};")
        sets.append(f"{{{_text(title)}, {_span(name, len(properties))}}}")
    return [*tables, f"static const struct property_set sets{number}[] = {{{', '.join(sets)}}};"]


def _property(name: str, value: int | bytes) -> str:
    if isinstance(value, int):
        return f"{{{_text(name)}, 0, NUMBER, {value}}}"
    return f"{{{_text(name)}, {_text(value)}, BYTES, {len(value)}}}"


def _image(number: int, image: JitImage) -> str:
    sizes = {"code": image.code, "entries": image.symbols, "sets": image.properties}
    return f"SPIRV_IMAGE({', '.join(_span(f'{n}{number}', len(v)) for n, v in sizes.items())})"


def _span(array: str, length: int) -> str:
    return f"{array}, {array} + {length}"


def _text(value: str | bytes) -> str:
    return '"' + "".join(f"\\{byte:o}" for byte in os.fsencode(value)) + '"'
