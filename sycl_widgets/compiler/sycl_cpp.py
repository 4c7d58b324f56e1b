"""Compiles SYCL C++ into images. Runs in the worker."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace

from sycl_widgets.backends.interface import Target
from sycl_widgets.compiler import wrapper
from sycl_widgets.compiler.declarations import (
    Declaration,
    Scan,
    attribute_macros,
    marks_with_launch_attribute,
    scan,
)
from sycl_widgets.compiler.diagnostics import (
    Diagnostic,
    errors,
    in_users_terms,
    parse_log,
    render,
    user_files,
)
from sycl_widgets.compiler.includes import DEVICE_HEADERS
from sycl_widgets.compiler.intel import sycl_front_end
from sycl_widgets.compiler.intel.jit_images import JitImage
from sycl_widgets.compiler.lexing import code_only
from sycl_widgets.compiler.prelude import prelude, words_in
from sycl_widgets.compiler.signature import Build, Image
from sycl_widgets.compiler.source import Source, Variant
from sycl_widgets.errors import CompileError

_NO_HEADER_CURES = re.compile(
    r"expected '[;)}\]]'|'\{' is not|a kernel |an index |give a sw::view|cannot assign"
    r"|.* file not found"
)
_OPTIONS = [
    "-fno-caret-diagnostics",
    "-ferror-limit=0",
    "-Wuninitialized",
    "-Werror=vla-cxx-extension",  # its size escapes the limit on a work-item's variables
    "-Wtautological-unsigned-zero-compare",
    # Given a missing return or an unset index, the optimiser would drop checks and loops' ends.
    "-fno-strict-return",
    "-ftrivial-auto-var-init=zero",
    "-ftrivial-auto-var-init-max-size=8",
]


def compile_sycl(source: Source, target: Target, variant: Variant | None) -> Build:
    unit = _Unit(source, target, variant)
    declared = unit.declarations()
    if variant:
        name = variant.name.partition("<")[0].strip()
        kernels = [kernel for kernel in declared if kernel.name == name]
    else:
        kernels = [kernel for kernel in declared if not kernel.template]
    diagnostics, raw_images = unit.compile(kernels)
    if not declared:
        raise CompileError(
            f"{source.name} defines no kernel. Mark one like this:\n"
            "  SYCL_KERNEL void twice(sycl::id<1> i, sw::view<float> x) { x[i] *= 2; }"
        )
    images = [_image(raw, kernels, variant, unit.narrow) for raw in raw_images]
    return Build(
        tuple(
            sycl_front_end.finished(image, target.toolchain) for image in images if image.kernels
        ),
        tuple((kernel.name, kernel.text) for kernel in declared if kernel.template),
        render(diagnostics, unit.files),
    )


class _Unit:
    """The user's files, and the ways to run the compiler over them."""

    def __init__(self, source: Source, target: Target, variant: Variant | None) -> None:
        assert isinstance(source.text, str)
        self.source, self.target, self.variant = source, target, variant
        # Unless it may take an index to fit an int, a CPU gathers x[int(i)] one number at a time.
        self.narrow = target.cpu and not (variant and variant.wide)
        self.files = user_files(wrapper.SOURCE_PATH, source.name, source.text, source.headers)
        macros = filter(wrapper.is_user_macro, source.options)
        texts = [file.text for file in self.files.values()]
        self.code = code_only("\n".join([*texts, *macros, variant.name if variant else ""]))
        self.words = words_in(self.code)
        if not source.cacheable:
            self.words |= {"assert", "printf"}

    def declarations(self) -> list[Declaration]:
        defines = wrapper.macro_lines(filter(wrapper.is_user_macro, self.source.options))
        macros = attribute_macros("\n".join([*defines, self.code]))
        scans = {path: scan(file.text, path, macros) for path, file in self.files.items()}
        found = [kernel for each in scans.values() for kernel in each.declarations]
        if not self.source.cacheable or not all(each.certain for each in scans.values()):
            found = [_declaration(name, place, scans) for name, place in self._ask_for_kernels()]
        hidden = [kernel.name for kernel in found if not kernel.text]
        if hidden and marks_with_launch_attribute(self.code):
            raise CompileError(
                f"{', '.join(hidden)}: a macro with arguments cannot give a kernel its dimensions "
                "or group sizes. Write the kernel's first line out, or make it a template."
            )
        by_name: dict[str, Declaration] = {}
        for kernel in found:
            earlier = by_name.get(kernel.name, kernel)
            by_name[kernel.name] = replace(
                kernel if kernel.defined else earlier,
                attributes=kernel.attributes or earlier.attributes,
            )
        return list(by_name.values())

    def _ask_for_kernels(self) -> list[tuple[str, Diagnostic]]:
        """The compiler names each function that is both defined and declared to be an alias."""
        body = wrapper.user_code(self.source.options, marker='__attribute__((alias("sw")))')
        for whole in (False, True):
            found = errors(parse_log(self._run(body, "", whole=whole)[0]))
            names = [
                re.fullmatch(r"definition '(\w+)' cannot also be an alias", d.message)
                for d in found
            ]
            if all(names):
                break
        return [(name[1], place) for name, place in zip(names, found, strict=True) if name]

    def compile(self, kernels: Sequence[Declaration]) -> tuple[list[Diagnostic], list[JitImage]]:
        body = wrapper.user_code(self.source.options)
        entries = wrapper.entry_points(kernels, self.variant)
        generated = {(wrapper.ENTRY_PATH, n): (k.path, k.line) for n, k in enumerate(kernels, 1)}
        for whole in (False, True):
            log, images = self._run(body, entries, whole=whole)
            diagnostics = in_users_terms(parse_log(log), self.files, generated)
            if images is not None:
                return diagnostics, images
            if not self._may_lack_headers(errors(diagnostics)):
                break
        if re.search(r"'(cstdint|type_traits|features\.h|bits/.*)' file not found", log):
            raise CompileError(
                "the system's C++ headers are missing, and kernels need them. Install g++ "
                "(on Debian or Ubuntu: apt install g++), or run %sycl_doctor."
            )
        said = render(diagnostics, self.files) or " ".join(log.split())[:2000]
        if re.search(r"unknown type name '(__)?kernel'", said):
            said += '\nFor OpenCL C, use %%sycl_kernel --lang opencl, or lang="opencl".'
        raise CompileError(said)

    def _may_lack_headers(self, found: Sequence[Diagnostic]) -> bool:
        """False for the common slips that no header can cure, which need not wait for a retry."""
        if not found:
            return True
        if variable := re.match(r"use of undeclared identifier '([a-z]\w*)'", found[0].message):
            called = re.search(rf"\b{variable[1]}\s*(\(|<\w|::)", self.code)
            return bool(called) or "using" in self.words or variable[1].endswith("_t")
        return not _NO_HEADER_CURES.match(found[0].message)

    def _run(self, body: str, entries: str, *, whole: bool) -> tuple[str, list[JitImage] | None]:
        switches = {
            "SW_CPU": self.target.cpu,
            "SW_CHECKED": self.source.checked,
            "SW_NARROW": self.narrow,
            "SW_SHARDED": bool(self.variant and self.variant.sharded),
            "SW_CHANNEL": not self.words.isdisjoint({"assert", "printf"}),
        }
        options = [
            *_OPTIONS,
            # Without it an endless loop may be compiled to nothing, and a CPU runs on past it.
            *(["-fno-finite-loops"] if self.target.cpu else []),
            f"-f{'' if self.narrow else 'no-'}sycl-id-queries-fit-in-int",
            *(f"-D{name}={int(on)}" for name, on in switches.items()),
            f"-isystem{DEVICE_HEADERS}",
            *([] if whole else [f"-isystem{DEVICE_HEADERS / 'lean'}"]),
            *(option for option in self.source.options if not wrapper.is_user_macro(option)),
        ]
        texts = {path: file.text for path, file in self.files.items()}
        texts[wrapper.ENTRY_PATH] = entries
        return sycl_front_end.run(
            prelude(self.words, whole=whole), body, texts, options, self.target.toolchain
        )


def _declaration(name: str, place: Diagnostic, scans: Mapping[str, Scan]) -> Declaration:
    """What the scan saw where the compiler found a kernel; little if a macro made it."""
    seen = scans.get(place.path, Scan())
    for kernel in seen.declarations:
        is_here = kernel.first_line <= place.line <= kernel.last_line
        if is_here and kernel.name.rpartition("::")[2] == name:
            return kernel
    return Declaration(seen.scope_at(place.line, place.column) + name, place.path, place.line)


def _image(
    raw: JitImage, kernels: Sequence[Declaration], variant: Variant | None, narrow: bool
) -> Image:
    for symbol in raw.globals_without_storage:
        raise CompileError(
            f"the device_global {symbol} needs a host program to allocate it. Give it the "
            "device_image_scope property, or pass an array."
        )
    signatures = (wrapper.read_signature(symbol, kernels, variant) for symbol in raw.symbols)
    return Image(
        raw.code,
        tuple(
            replace(s, group_size=raw.group_size, sub_group_size=raw.sub_group_size, narrow=narrow)
            for s in signatures
            if s
        ),
        raw.aspects,
    )
