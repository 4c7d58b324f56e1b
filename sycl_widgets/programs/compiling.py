"""Compiles one file of a program: its two halves side by side. Runs in the worker."""

from __future__ import annotations

import re

from sycl_widgets.compiler.inputs import Inputs
from sycl_widgets.compiler.intel import program_halves
from sycl_widgets.compiler.intel.program_halves import Integration
from sycl_widgets.compiler.source import Source
from sycl_widgets.compiler.wrapper import SOURCE_PATH, macro_lines
from sycl_widgets.errors import CompileError
from sycl_widgets.programs import messages, options
from sycl_widgets.programs.host_half import HostHalf
from sycl_widgets.programs.pieces import Compiled, Precompiled, StalePrelude
from sycl_widgets.programs.prelude import sets_library_macros
from sycl_widgets.programs.request import get_include
from sycl_widgets.programs.texts import numbered, on_disk
from sycl_widgets.programs.toolchain import Toolchain
from sycl_widgets.programs.tools import Tool, Workplace

_PLAIN_LOG = ["-fno-caret-diagnostics", "-fno-color-diagnostics", "-fno-crash-diagnostics"]
_STALE = re.compile(r"error: .*(precompiled (header|file)|PCH|AST file)")


def precompile(
    prelude: str, given: list[str], toolchain: Toolchain, place: Workplace
) -> Precompiled | None:
    """None if the prelude has errors. Those are better shown where the user wrote them."""
    made = Precompiled(place.folder / "device.pch", place.folder / "host.pch")
    command = [*toolchain.clang, *program_halves.host_options(given)]
    command += ["-fpch-instantiate-templates", "-xc++-header", "-", f"-o{made.host}"]
    host = Tool(command, place, program_halves.host_prelude(prelude))
    program_halves.precompile_device(prelude, options.for_device(given), made.device)
    return made if host.finish() and made.device.exists() else None


def compile_file(
    source: Source,
    number: int | None,
    precompiled: Precompiled | None,
    guess: Integration | None,
    toolchain: Toolchain,
    place: Workplace,
) -> Compiled:
    """`number` is its place among the program's files, if there are several."""
    macros = "".join(f"{line}\n" for line in macro_lines(options.own_macros(source.options)))
    common = [f"-isystem{get_include()}", *_PLAIN_LOG]
    for_host = on_disk(program_halves.host_options(options.for_host(source.options)), source, place)
    command = [*toolchain.clang, *for_host, *common]
    host = HostHalf(macros + numbered(source), command, precompiled and precompiled.host, place)
    if guess:
        host.start(guess)
    renaming = f"-fmacro-prefix-map={SOURCE_PATH}={source.name}"
    try:
        device = program_halves.compile_device(
            f'{macros}#include "{SOURCE_PATH}"\n',  # the JIT's messages do not heed a #line
            {**source.headers, SOURCE_PATH: str(source.text)},
            [*options.for_device(source.options), *common, renaming],
            precompiled and precompiled.device,
            number,
            place.folder,
            host.start,
        )
        log = device.log.replace(SOURCE_PATH, source.name)
        if precompiled and sets_library_macros(_own_headers(source, device.inputs)):
            # They may have been meant for SYCL's headers, which had been read by then.
            host.abandon()
            return compile_file(source, number, None, guess, toolchain, place)
        if device.images is None:
            raise _failure(source, log, precompiled)
        host_log, code, headers = host.finish()
        log += f"\n{host_log}"
        if code is None:
            raise _failure(source, log, precompiled)
        warnings = messages.said(source, log)
        return Compiled(code, warnings, device.inputs | headers, tuple(device.images), host.pieces)
    finally:
        host.abandon()


def _own_headers(source: Source, inputs: Inputs) -> list[str]:
    headers = inputs.headers | source.headers
    return [text for path, text in headers.items() if text and not path.startswith(get_include())]


def _failure(source: Source, log: str, precompiled: Precompiled | None) -> Exception:
    if precompiled and _STALE.search(log):
        return StalePrelude(log)
    return CompileError(messages.failure(source, log))
