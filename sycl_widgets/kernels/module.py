"""`sw.compile`, and the module of kernels that it returns."""

from __future__ import annotations

import functools
import os
import re
import threading
import warnings
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

from sycl_widgets.compiler.source import Source, make_source, read_source
from sycl_widgets.errors import SyclError, SyclWarning
from sycl_widgets.kernels.kernel import Kernel
from sycl_widgets.kernels.program import Program
from sycl_widgets.kernels.template import Template


class Module:
    """The kernels of one source: `module.name`, `module["space::name"]`, `module["name<float>"]`.

    Iterating gives their names.
    """

    # Every attribute of its own starts with an underscore, to leave all other names to kernels.
    def __init__(self, source: Source, *, force: bool = False) -> None:
        program = Program(source, force=force)
        built = program.build_now()
        self._warnings = built.warnings
        self._kernels: dict[str, Kernel | Template] = {
            **{k.name: Kernel(program, k) for image in built.images for k in image.kernels},
            **{name: Template(program, name, text) for name, text in built.templates},
        }
        short_names = [name.rpartition("::")[2] for name in self._kernels]
        self._by_short_name = {
            short: kernel
            for short, kernel in zip(short_names, self._kernels.values(), strict=True)
            if short == kernel.name or short_names.count(short) == 1
        }

    def __getattr__(self, name: str) -> Any:
        if name.startswith("__") or name in ("_kernels", "_by_short_name"):
            raise AttributeError(name)
        if name not in self._by_short_name:
            raise AttributeError(self._no_such(name))
        return self._by_short_name[name]

    def __getitem__(self, name: str) -> Any:
        instance = re.fullmatch(r"\s*([\w:]+)\s*(?:<(.*)>\s*)?", name, re.DOTALL)
        found = instance and (
            self._kernels.get(instance[1]) or self._by_short_name.get(instance[1])
        )
        if not instance or not found:
            raise KeyError(self._no_such(name))
        if instance[2] is None:
            return found
        if not isinstance(found, Template):
            raise KeyError(f"{found.name} is not a template")
        return found[instance[2]]

    def _no_such(self, name: str) -> str:
        return f"this module has no kernel {name}. It has: {', '.join(self)}"

    def __iter__(self) -> Iterator[str]:
        return iter(sorted(self._kernels))

    def __dir__(self) -> list[str]:
        return sorted(self._by_short_name)

    def __repr__(self) -> str:
        return f"<module of kernels: {', '.join(self)}>"


def source_of(kernel: object) -> str:
    """The text that a kernel or a template came from. Empty for SPIR-V, and for anything else."""
    if not isinstance(kernel, Kernel | Template):
        return ""
    program = kernel._program if isinstance(kernel, Template) else kernel._definition.program
    return program.source.text if isinstance(program.source.text, str) else ""


def warnings_of(module: Module) -> str:
    """What the compiler said. Not an attribute, as a module's are its kernels."""
    return module._warnings


def compile(
    source: str | bytes | Path,
    *,
    lang: str | None = None,
    options: str | Iterable[str] = (),
    checked: bool = True,
) -> Module:
    """Compile SYCL C++, OpenCL C (`lang="opencl"`) or SPIR-V (bytes) into a module of kernels.

    A `Path` names a file, whose suffix tells the language: .cl, .spv, or else SYCL.
    `options` are the compiler's, such as "-DN=4", "-Iinclude" or "-ffast-math". With
    `checked=False` the kernels have no guards: they can corrupt memory, and cannot be stopped.
    """
    if isinstance(source, os.PathLike):
        module = Module(read_source(source, lang=lang, options=options, checked=checked))
    else:
        module = Module(make_source(source, lang=lang or "sycl", options=options, checked=checked))
    if module._warnings:
        warnings.warn(f"the compiler says:\n{module._warnings}", SyclWarning, stacklevel=2)
    return module


@functools.cache
def warm_up() -> None:
    """Start the compilers in the background, so that the first kernel cell finds them ready."""

    def compile_something() -> None:
        text = "SYCL_KERNEL void warm(sycl::id<1> i, sw::view<float> x) { x[i] += 1; }"
        with suppress(SyclError):
            Module(make_source(text), force=True)

    threading.Thread(target=compile_something, name="sycl_widgets warm-up", daemon=True).start()
