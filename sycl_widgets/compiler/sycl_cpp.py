"""Compiles SYCL C++ into images. Runs in the worker."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import replace

from sycl_widgets.compiler import wrapper
from sycl_widgets.compiler.declarations import PROPERTY, Declaration
from sycl_widgets.compiler.diagnostics import (
    Diagnostic,
    errors,
    first_line_with,
    in_users_terms,
    parse_log,
    refusal,
    render,
)
from sycl_widgets.compiler.discovery import Discovery
from sycl_widgets.compiler.intel.jit_images import JitImage
from sycl_widgets.compiler.signature import Build, Image
from sycl_widgets.compiler.source import ANY_RANGE, Source, Variant
from sycl_widgets.compiler.spirv.loading import from_sycl_compiler
from sycl_widgets.compiler.unit import Unit
from sycl_widgets.errors import CompileError

_NO_HEADER_CURES = re.compile(
    r"expected '[;)}\]]'|'\{' is not|a kernel |an index |give a sw::view|cannot assign"
    r"|.* file not found|.* work only on the host|.*preprocess(or|ing)"
    r"|use of overloaded .* ambiguous"
)
_UNTRANSLATABLE = re.compile("variadic function|thread-local storage")
_MISPLACED = (
    "a SYCL_KERNEL marks no kernel: it goes on a function, after any template <...>, and not in a "
    "class template"
)
_HAS_MAIN = "It has a main(), so it is a program: put it under %%sycl, or give it to sw.run."
_ONLY_HELPERS = 'Code for other cells goes under %%sycl_header NAME, and they #include "NAME".'


def compile_sycl(source: Source, variant: Variant | None) -> Build:
    unit = Unit(source, variant)
    has_main = re.search(r"\b(int|auto)\s+main\s*\(", unit.code)
    if has_main and unit.words.isdisjoint({"SYCL_KERNEL", PROPERTY}):
        raise CompileError(f"{source.name} defines no kernel. {_HAS_MAIN}")
    found = Discovery(unit)
    try:
        diagnostics, raw_images = _compile(unit, found)
    except CompileError as error:
        raise CompileError(f"{error}\n{_HAS_MAIN}" if has_main else str(error)) from None
    kernels = found.kernels
    if found.lost_marks > 0:
        diagnostics.append(Diagnostic("", 0, 0, "warning", _MISPLACED))
    if not kernels and not variant:
        raise CompileError(
            f"{source.name} defines no kernel. Mark one like this:\n"
            "  SYCL_KERNEL void twice(sycl::id<1> i, sw::view<float> x) { x[i] *= 2; }"
            + f"\n{_MISPLACED if found.lost_marks > 0 else _ONLY_HELPERS}"
        )
    images = [_image(raw, kernels, unit) for raw in raw_images]
    return Build(
        tuple(i for i in images if i.kernels),
        tuple((kernel.name, kernel.text) for kernel in kernels if kernel.template),
        render(diagnostics, unit.files),
        unit.inputs,
    )


def refuse_untranslatable(source: Source, variant: Variant | None) -> None:
    """Find the lines that have ended the translator to SPIR-V, by SYCL's rules for device code.

    Kernels are not otherwise held to those, as they also forbid much that works.
    """
    unit = Unit(source, variant)
    _compile(unit, Discovery(unit), strictly=True)


def _compile(
    unit: Unit, found: Discovery, *, strictly: bool = False
) -> tuple[list[Diagnostic], list[JitImage]]:
    """Nearly always one run. Another follows if the headers or entry points were wrong."""
    body = (wrapper.STRICT_ENTRIES if strictly else "") + wrapper.user_code(unit.source.options)
    while True:
        tried = unit.setup, found.entries()
        run = unit.run(body, tried[1])
        generated = {(wrapper.ENTRY_PATH, n): k.place[:2] for n, k in enumerate(found.kernels, 1)}
        said = parse_log(run.log)
        if strictly and (causes := [each for each in said if _UNTRANSLATABLE.search(each.message)]):
            raise CompileError(render(in_users_terms(causes, unit.files, generated), unit.files))
        diagnostics = in_users_terms(said, unit.files, generated)
        if not any(error.path in unit.files for error in errors(said)):
            found.confirm(run)
        if (unit.setup, found.entries()) != tried:
            continue
        if run.images is not None:
            return diagnostics, run.images
        if unit.whole or not _may_lack_headers(unit, errors(diagnostics)):
            raise CompileError(_explain(run.log, render(diagnostics, unit.files)))
        unit.whole = True


def _explain(log: str, said: str) -> str:
    if re.search(r"'(cstdint|type_traits|features\.h|bits/.*)' file not found", log):
        return (
            "the system's C++ headers are missing, and kernels need them. Install g++ "
            "(on Debian or Ubuntu: apt install g++), or run %sycl_doctor."
        )
    if re.search(r"unknown type name '(__)?kernel'", said):
        said += '\nFor OpenCL C, use %%sycl_kernel --lang opencl, or lang="opencl".'
    return said or " ".join(log.split())[:2000]


def _may_lack_headers(unit: Unit, found: Sequence[Diagnostic]) -> bool:
    """False for the common slips that no header can cure, which need not wait for a retry."""
    if not found:
        return True
    if variable := re.match(r"use of undeclared identifier '([a-z]\w*)'", found[0].message):
        called = re.search(rf"\b{variable[1]}\s*(\(|<\w|::)", unit.code)
        return bool(called) or "using" in unit.words or variable[1].endswith("_t")
    return not _NO_HEADER_CURES.match(found[0].message)


def _image(raw: JitImage, kernels: Sequence[Declaration], unit: Unit) -> Image:
    for symbol in raw.globals_without_storage:
        raise refusal(
            f"the device_global {symbol} needs a host program to allocate it. Give it the "
            "device_image_scope property, or pass an array.",
            *first_line_with(r"device_global(?!.*device_image_scope)", unit.files),
            unit.files,
        )
    if b"__sycl_dynamicLocalMemory" in raw.code:  # a hidden parameter, which a pack cannot hold
        raise refusal(
            "a kernel has no work-group scratch memory here. Take a sycl::local_accessor "
            "parameter, and pass sw.local(n, dtype) for it.",
            *first_line_with("scratch_memory", unit.files),
            unit.files,
        )
    signatures = (
        wrapper.read_signature(symbol, kernels, unit.variant, unit.files) for symbol in raw.symbols
    )
    narrow = ANY_RANGE not in unit.source.options
    return Image(
        from_sycl_compiler(raw.code, {path: file.text for path, file in unit.files.items()}),
        tuple(
            replace(s, group_size=raw.group_size, sub_group_size=raw.sub_group_size, narrow=narrow)
            for s in signatures
            if s
        ),
        raw.aspects,
    )
