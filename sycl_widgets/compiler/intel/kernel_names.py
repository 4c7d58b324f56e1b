"""Has the two halves of a program's file call each kernel by one name, which no other file uses.

The runtime finds a kernel by the mangled name of its type. Runs in the worker.
"""

from __future__ import annotations

import re
from collections import Counter

from sycl_widgets.compiler.intel.jit_images import JitImage
from sycl_widgets.compiler.lexing import code_only

# The start of a name that has a lambda, an unnamed namespace or something static in it.
_OF_ONE_FILE = r"_ZTS(?=[\w$]*(?:Ul|_GLOBAL__N_|L\d))"
_UNNAMED_KERNEL = re.compile(r"(?<=^template <> struct )(?=KernelInfoData<)", re.MULTILINE)
# As in parallel_for<class name>. The header declares such a local class outside its function.
_NAMED_IN_PLACE = re.compile(r'KernelInfo<(?:\w*::)*(\w+)> \{[^}]*return "_ZTSZ')
_NAMED_LAMBDA = re.compile(
    r"((?:\b(?:static|inline|const|constexpr)\s+)*)\bauto\s+(?:const(?:expr)?\s+)?(\w+)\s*=\s*\["
)


def _mark(number: int) -> str:
    """As long as what it replaces, so that nothing in the SPIR-V moves."""
    return f"_{number:03x}"


def header_of_file(header: str, number: int) -> str:
    """Nor may the linker take another file's description of a kernel for this one's."""
    own = _UNNAMED_KERNEL.sub("[[clang::internal_linkage]] ", header)
    for name in set(_NAMED_IN_PLACE.findall(header)):
        tagged = rf'\1 [[gnu::abi_tag("file{number}")]] {name};'
        own = re.sub(rf"^(class|struct) {name};", tagged, own, flags=re.MULTILINE)
    return re.sub(_OF_ONE_FILE, _mark(number), own)


def image_of_file(image: JitImage, number: int) -> JitImage:
    def own(name: str) -> str:
        return re.sub(_OF_ONE_FILE, _mark(number), name)

    return JitImage(
        re.sub(_OF_ONE_FILE.encode(), _mark(number).encode(), image.code),
        list(map(own, image.symbols)),
        {title: {own(n): v for n, v in each.items()} for title, each in image.properties.items()},
    )


def with_lambdas_inline(text: str, header: str) -> str:
    """The text for the host, with `inline` on each global lambda that is in a kernel's name.

    The JIT names such a lambda after its variable, which a stock Clang does only for an inline one.
    """
    if "MUl" not in header:
        return text
    found = list(_NAMED_LAMBDA.finditer(code_only(text)))
    uses = Counter(each[2] for each in found)
    for each in reversed(found):
        specifiers, name = each[1], f"{len(each[2])}{each[2]}MUl"
        if name in header and uses[each[2]] == 1 and "inline" not in specifiers:
            linkage = "static " if f"L{name}" in header and "static" not in specifiers else ""
            text = f"{text[: each.start()]}{linkage}inline {text[each.start() :]}"
    return text
