"""Writes the C++ around a user's source: macros before it, and an entry point for each kernel."""

from __future__ import annotations

import json
import re
import struct
from collections.abc import Iterable, Sequence

from sycl_widgets.compiler.declarations import PROPERTY, Declaration
from sycl_widgets.compiler.signature import Parameter, Signature
from sycl_widgets.compiler.source import Variant
from sycl_widgets.errors import CompileError

SOURCE_PATH = "/sycl_widgets/source"
ENTRY_PATH = "/sycl_widgets/entry"  # its line N is the entry point of the Nth kernel

_KIND = re.compile(r"\b(nd_range|single_task)_kernel\b")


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


def user_code(options: Sequence[str], marker: str = "") -> str:
    """The user's source, with `marker` for whatever marks a kernel, then the entry points."""
    lines = [
        *macro_lines(filter(is_user_macro, options)),
        "#define SW_USER_CODE",
        "#include <assert.h>",
        f"#define SYCL_KERNEL {marker}",
        f'#pragma push_macro("{PROPERTY}")',
        f"#undef {PROPERTY}",
        f"#define {PROPERTY}(...) {marker}",
        f'#include "{SOURCE_PATH}"',
        f'#pragma pop_macro("{PROPERTY}")',
        f'#include "{ENTRY_PATH}"',
    ]
    return "\n".join(lines) + "\n"


def entry_points(kernels: Sequence[Declaration], variant: Variant | None) -> str:
    """The text of ENTRY_PATH."""
    lines = []
    for number, kernel in enumerate(kernels):
        function = " ".join((variant.name if variant else kernel.name).split())
        local_bits = sum(1 << position for position in variant.local_arguments) if variant else 0
        entry = f"sw_entry_type_{number}"
        attributes = " ".join(a for a in kernel.attributes if not _KIND.search(a))
        attributes, dimensions = (
            kernel.instantiated(text, function) for text in (attributes, kernel.dimensions)
        )
        lines.append(
            f"using {entry} = "
            f"::sw::detail::entry_of<&::{function}, {local_bits}ul, ({dimensions})>; "
            "template <class, class... sw_types> "
            f"SW_ENTRY_POINT(::sw::detail::dimensions_of<{entry}>) {attributes} "
            f"void sw_entry_{number}(sw_types... sw_passed) "
            f"{{ {entry}::passed::enter<{entry}>(sw_passed...); }} "
            f"template ::sw::detail::function_of<{entry}> "
            f"sw_entry_{number}<::sw::detail::spelling_of<{entry}>>;"
        )
    return "\n".join(lines) + "\n"


def read_signature(
    symbol: str, kernels: Sequence[Declaration], variant: Variant | None
) -> Signature | None:
    """Decode what describe.hpp spelled into an entry point's name. None for any other symbol."""
    ours = re.search(r"__sycl_kernel_sw_entry_(\d+)I.*?spelledIJ((?:Lm\d+E)+)", symbol)
    if ours is None:
        return None
    kernel = kernels[int(ours[1])]
    words = [int(word) for word in re.findall(r"\d+", ours[2])]
    spelled = struct.pack(f"<{len(words)}Q", *words).rstrip(b"\0")
    dimensions, padded, *described = json.loads(spelled)
    # Counted from the end, as the first name may be the index's. A macro can hide them all.
    hidden = len(kernel.parameter_names) - len(described)
    names = kernel.parameter_names[hidden:] if hidden in (0, 1) else [""] * len(described)
    parameters = tuple(
        Parameter(name, kind, element, bool(const), rank, bool(local))
        for name, (kind, rank, const, local, element) in zip(names, described, strict=True)
    )
    for position, parameter in enumerate(parameters, 1):
        if '"pointer"' in json.dumps(parameter.element):
            raise CompileError(
                f"{kernel.name}: parameter {parameter.name or position} holds a pointer or a view, "
                "which Python cannot fill in. Make each array a parameter of its own."
            )
    return Signature(
        name=variant.name if variant else kernel.name,
        entry=symbol,
        declaration=kernel.text or kernel.name,
        parameters=parameters,
        dimensions=dimensions,
        padded=bool(padded),
        packed=True,
    )
