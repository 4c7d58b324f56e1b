"""From anyone's SPIR-V to images: the kernels in it, grouped by what they need of a device."""

from __future__ import annotations

import struct
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace

from sycl_widgets.compiler.signature import Build, Image, Signature
from sycl_widgets.compiler.spirv import pruning
from sycl_widgets.compiler.spirv.host_calls import refuse_host_calls
from sycl_widgets.compiler.spirv.label import read_label
from sycl_widgets.compiler.spirv.layouts import Unpassable
from sycl_widgets.compiler.spirv.lines import with_own_lines
from sycl_widgets.compiler.spirv.reflection import Reflection
from sycl_widgets.compiler.spirv.soundness import require_sound
from sycl_widgets.compiler.spirv.widening import print_floats_as_they_are
from sycl_widgets.errors import CompileError
from sycl_widgets.spirv.binary import Binary, Unreadable, parse
from sycl_widgets.spirv.codes import Op

_KERNEL_MODEL = 6
_PHYSICAL_64 = 2
_MISFITS = (
    *(LookupError, ValueError, TypeError, ArithmeticError, RecursionError, StopIteration),
    *(AssertionError, struct.error),
)


def load_spirv(code: bytes, name: str, files: Mapping[str, str]) -> Build:
    """`name` is what messages call it. `files` are its sources, as `with_own_lines` takes them."""
    with refusing_damage(name):
        module = parse(code)
        ours = read_label(module)
        return Build((ours,)) if ours else _load_foreign(module, files)


@contextmanager
def refusing_damage(name: str) -> Iterator[None]:
    try:
        yield
    except Unreadable as flaw:
        raise CompileError(f"{name} {flaw}.") from None
    except _MISFITS as error:
        raise CompileError(
            f"{name} is damaged or cut short: its instructions do not fit together. "
            "spirv-val can tell where."
        ) from error


def from_sycl_compiler(code: bytes, files: Mapping[str, str]) -> bytes:
    return _runnable(with_own_lines(parse(code), files))


def _runnable(module: Binary) -> bytes:
    refuse_host_calls(module)
    return bytes(module)


def _load_foreign(module: Binary, files: Mapping[str, str]) -> Build:
    require_sound(module)
    reflection = Reflection(module)
    kernels: dict[int, Signature] = {}
    left_out = []
    seen: Counter[str] = Counter()
    for function, symbol in _entry_points(module):
        try:
            kernel = reflection.signature(function, symbol)
        except Unpassable as flaw:
            left_out.append(f"{flaw}, which Python cannot pass")
            continue
        seen[kernel.name] += 1  # overloads have one name
        suffix = f"_{seen[kernel.name]}" if seen[kernel.name] > 1 else ""
        kernels[function] = replace(kernel, name=kernel.name + suffix)
    if not kernels:
        raise CompileError(
            "\n".join(f"{flaw}." for flaw in left_out)
            + "\nA kernel takes arrays, numbers, vectors and structs of numbers."
        )
    module = print_floats_as_they_are(with_own_lines(module, files))
    images = (
        Image(
            _runnable(pruning.prune(module, group)),
            tuple(kernels[function] for function in group),
            pruning.aspects(module, pruning.reach(module, group)),
        )
        for group in _by_needs(module, kernels)
    )
    warnings = "\n".join(f"warning: {flaw}, so that kernel is left out" for flaw in left_out)
    return Build(tuple(images), warnings=warnings)


def _entry_points(module: Binary) -> list[tuple[int, str]]:
    entries = module.declared(Op.ENTRY_POINT)
    found = [(i.operands[1], i.text(2)) for i in entries if i.operands[0] == _KERNEL_MODEL]
    if entries and not found:
        raise Unreadable(
            "holds shaders for Vulkan or OpenGL, and no kernel. Only SPIR-V from an OpenCL or "
            "SYCL compiler can run here"
        )
    if not found:
        raise Unreadable(
            "defines no kernel. In OpenCL C, one looks like this:\n"
            "  kernel void twice(global float *x) { x[get_global_id(0)] *= 2; }\n"
            "A function without that mark can only be called by a kernel"
        )
    if module.declared(Op.MEMORY_MODEL)[0].operands[0] != _PHYSICAL_64:
        raise Unreadable("does not have 64-bit pointers: compile it for the target spirv64")
    if any("__sycl_kernel_sw_entry_" in symbol for _, symbol in found):
        raise Unreadable(
            "was stripped or damaged since sycl_widgets wrote it: compile its source again"
        )
    return found


def _by_needs(module: Binary, kernels: dict[int, Signature]) -> list[list[int]]:
    groups = defaultdict(list)
    variables: defaultdict[object, set[int]] = defaultdict(set)
    for function, kernel in kernels.items():
        reached = pruning.reach(module, [function])
        needs = (pruning.aspects(module, reached), kernel.sub_group_size)
        groups[needs].append(function)
        variables[needs] |= pruning.shared_state(module, reached)
    # Each image would get its own copy of a variable, so kernels that share one stay together.
    uses = Counter(variable for used in variables.values() for variable in used)
    return [list(kernels)] if max(uses.values(), default=1) > 1 else list(groups.values())
