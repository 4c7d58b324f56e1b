"""Writes the C++ around a user's source: macros before it, and an entry point for each kernel."""

from __future__ import annotations

import json
import re
import struct
from collections.abc import Iterable, Mapping, Sequence

from sycl_widgets.compiler.declarations import CARRIER, PROPERTY, Declaration
from sycl_widgets.compiler.diagnostics import UserFile, refusal
from sycl_widgets.compiler.signature import Parameter, Signature
from sycl_widgets.compiler.source import Variant

SOURCE_PATH = "/sycl_widgets/source"
ENTRY_PATH = "/sycl_widgets/entry"  # its line N is about the Nth kernel

# Each mark and property has the preprocessor print its line, so two runs can be compared.
MARK = re.compile(r"^MacroState \w+ sw_mark_(\d+)", re.MULTILINE)
_MARKING = f"""\
#define SW_PRAGMA(text) _Pragma(#text)
#define SW_MARK_PASTED(line) SW_PRAGMA(clang __debug macro sw_mark_##line)
#define SW_MARK_AT(line) SW_MARK_PASTED(line)
#define SW_USER_CODE
#include <assert.h>
#pragma push_macro("{PROPERTY}")
#undef {PROPERTY}
#define SW_PROPERTY(...) {CARRIER}(::sw::detail::plain(__VA_ARGS__))
"""
# The compiler checks all that such a function calls against the rules for device code.
STRICT_ENTRIES = "#undef SW_ENTRY_POINT\n#define SW_ENTRY_POINT(n) __attribute__((sycl_device))\n"
_END_OF_MARKING = f'#pragma pop_macro("{PROPERTY}")\n'


def is_user_macro(option: str) -> bool:
    """Whether to define this only after the headers, which a name like N or T would break."""
    return option.startswith(("-D", "-U")) and not option[2:].startswith(("_", "SYCL"))


def macro_lines(options: Iterable[str]) -> list[str]:
    """-D and -U options as directives."""
    lines = []
    for option in options:
        name, equals, value = " ".join(option[2:].splitlines()).partition("=")
        lines.append(f"#undef {name.partition('(')[0]}")
        if option.startswith("-D"):
            lines.append(f"#define {name} {value if equals else 1}")
    return lines


def _source(options: Sequence[str], kernel: str, property: str, before: str, after: str) -> str:
    macros = "".join(f"{line}\n" for line in macro_lines(filter(is_user_macro, options)))
    return (
        f"{macros}{_MARKING}#define SYCL_KERNEL SW_MARK_AT(__LINE__) {kernel}\n"
        f"#define {PROPERTY}(...) SW_MARK_AT(__LINE__) {property}\n"
        f'{before}\n#include "{SOURCE_PATH}"\n{after}\n{_END_OF_MARKING}'
    )


def user_code(options: Sequence[str]) -> str:
    """The user's source as it is compiled, then ENTRY_PATH."""
    property = "[[clang::SW_PROPERTY(__VA_ARGS__)]]"
    return _source(options, "", property, "", "") + f'#include "{ENTRY_PATH}"\n'


def outline(options: Sequence[str]) -> str:
    """The user's source in a namespace, as the compiler dumps only what has a name."""
    return _source(
        options,
        f'__attribute__(({CARRIER}("kernel")))',
        "__attribute__((SW_PROPERTY(__VA_ARGS__)))",
        "namespace sw_source {",
        "}\n#pragma clang __debug dump sw_source",
    )


def unparsed(options: Sequence[str]) -> str:
    """The user's source where only the preprocessor looks at it."""
    return _source(options, "", "", "[[sw::unknown(", ")]];")


def _instance(kernel: Declaration, variant: Variant | None) -> str:
    bracket, arguments = (variant.name if variant else "").partition("<")[1:]
    return f"&::{kernel.qualified}{bracket}{' '.join(arguments.split())}"


def _in_its_namespace(kernel: Declaration, text: str) -> str:
    opened = [f"{s.keyword} {s.name} {{" for s in kernel.scopes if s.keyword != "class"]
    return " ".join([*opened, text, "}" * len(opened)])


def lookup(kernel: Declaration, variant: Variant | None) -> str:
    """Has the compiler dump the instance, if it is one, and then all that the name stands for."""
    name = next((s.name for s in kernel.scopes if s.keyword == "class"), kernel.identifier)
    dump = _in_its_namespace(kernel, f"SW_PRAGMA(clang __debug dump {name})")
    if kernel.template and variant:
        instance = f"::sw::detail::plain({_instance(kernel, variant)})"
        return f"SW_PRAGMA(clang __debug dump {instance}) {dump}"
    return dump


def entry_point(kernel: Declaration, number: int, variant: Variant | None) -> str:
    """One line, which is empty for a template without its arguments."""
    if kernel.template and not variant:
        return ""
    function, alias = _instance(kernel, variant), ""
    if kernel.overloaded:
        alias = _in_its_namespace(kernel, f"using sw_overload_{number} = {kernel.type};")
        scope = "".join(f"::{s.name}" for s in kernel.scopes if s.name and s.keyword != "class")
        function = f"static_cast<{scope}::sw_overload_{number} *>({function})"
    local_bits = sum(1 << position for position in variant.local_arguments) if variant else 0
    entry = f"sw_entry_type_{number}"
    pack = f"::sw::detail::pack_of<{entry}>"
    return (
        f"{alias} using {entry} = "
        f"::sw::detail::entry_of<{function}, {local_bits}ul, {kernel.dimensions}>; "
        f"template <class> SW_ENTRY_POINT(::sw::detail::dimensions_of<{entry}>) "
        f"{' '.join(kernel.attributes)} void sw_entry_{number}({pack} sw_pack) "
        f"{{ ::sw::detail::enter<{entry}>(sw_pack); }} "
        f"template void sw_entry_{number}<::sw::detail::spelling_of<{entry}>>({pack});"
    )


def read_signature(
    symbol: str,
    kernels: Sequence[Declaration],
    variant: Variant | None,
    files: Mapping[str, UserFile],
) -> Signature | None:
    """Decode what describe.hpp spelled into an entry point's name. None for any other symbol."""
    ours = re.search(r"__sycl_kernel_sw_entry_(\d+)I.*?spelledIJ((?:Lm\d+E)+)", symbol)
    if ours is None:
        return None
    kernel = kernels[int(ours[1])]
    words = [int(word) for word in re.findall(r"\d+", ours[2])]
    spelled = struct.pack(f"<{len(words)}Q", *words).rstrip(b"\0")
    dimensions, padded, index_at, *described = json.loads(spelled)
    names = [name for n, (_, name) in enumerate(kernel.parameters) if n != index_at]
    parameters = tuple(
        Parameter(name, kind, element, bool(const), rank, bool(local), reducer="".join(op))
        for name, (kind, rank, const, local, element, *op) in zip(names, described, strict=True)
    )
    for position, parameter in enumerate(parameters, 1):
        if '"pointer"' in json.dumps(parameter.element):
            raise refusal(
                f"{kernel.name}: parameter {parameter.name or position} holds a pointer or a view, "
                "which Python cannot fill in. Make each array a parameter of its own.",
                *kernel.place[:2],
                files,
            )
    return Signature(
        name=variant.name if variant else kernel.name,
        entry=symbol,
        declaration=kernel.text,
        parameters=parameters,
        dimensions=dimensions,
        padded=bool(padded),
        packed=True,
        sharded=bool(variant and variant.sharded),
    )
