"""Compiles one file of a program: its two halves side by side. Runs in the worker."""

from __future__ import annotations

import re

from sycl_widgets.compiler.intel import program_halves
from sycl_widgets.compiler.intel.program_halves import Integration
from sycl_widgets.compiler.source import Source
from sycl_widgets.compiler.wrapper import SOURCE_PATH, macro_lines
from sycl_widgets.errors import CompileError
from sycl_widgets.programs import messages, options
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
    command = [*toolchain.clang, *program_halves.host_options(options.for_host(given))]
    command += ["-fpch-instantiate-templates", "-xc++-header", "-", f"-o{made.host}"]
    host = Tool(command, place, program_halves.host_prelude(prelude))
    program_halves.precompile_device(prelude, options.for_device(given), made.device)
    return made if host.finish() and made.device.exists() else None


def compile_file(
    source: Source,
    number: int | None,
    precompiled: Precompiled | None,
    toolchain: Toolchain,
    place: Workplace,
) -> Compiled:
    """`number` is its place among the program's files, if there are several."""
    macros = "".join(f"{line}\n" for line in macro_lines(options.own_macros(source.options)))
    searched = [f"-isystem{get_include()}", *_PLAIN_LOG]
    whole, code, rule = (place.folder / f"host.{suffix}" for suffix in ("cpp", "o", "d"))
    hosts: list[Tool] = []
    command = [*toolchain.clang, *program_halves.host_options(options.for_host(source.options))]
    command = on_disk(command, source, place)
    command += [*searched, "-MMD", f"-MF{rule}", "-c", f"-o{code}", str(whole)]
    command += ["-include-pch", str(precompiled.host)] if precompiled else []

    def start_host(pieces: Integration) -> None:
        text = f"{pieces.header}\n{macros}{numbered(source)}\n{pieces.footer}"
        whole.write_text(text, encoding="utf-8")
        hosts.append(Tool(command, place))

    renaming = f"-fmacro-prefix-map={SOURCE_PATH}={source.name}"
    device = program_halves.compile_device(
        f'{macros}#include "{SOURCE_PATH}"\n',  # the JIT's messages do not heed a #line
        {**source.headers, SOURCE_PATH: str(source.text)},
        [*options.for_device(source.options), *searched, renaming],
        precompiled and precompiled.device,
        number,
        place.folder,
        start_host,
    )
    inputs, log = device.inputs, device.log.replace(SOURCE_PATH, source.name)
    theirs = [t for path, t in inputs.headers.items() if t and not path.startswith(get_include())]
    # Their macros may have been meant for SYCL's headers, which had been read by then.
    is_too_late = precompiled and sets_library_macros(
        [*theirs, *filter(None, source.headers.values())]
    )
    if device.images is None or is_too_late:
        for host in hosts:
            host.abandon()
        if is_too_late:
            return compile_file(source, number, None, toolchain, place)
        raise _failure(source, log, precompiled)
    (host,) = hosts
    succeeded = host.finish()
    log += f"\n{host.log}"
    if not succeeded:
        raise _failure(source, log, precompiled)
    inputs |= host.headers_read(rule, [str(precompiled.host)] if precompiled else [])
    warnings = messages.said(source, log)
    return Compiled(code.read_bytes(), tuple(device.images), warnings, inputs)


def _failure(source: Source, log: str, precompiled: Precompiled | None) -> Exception:
    if precompiled and _STALE.search(log):
        return StalePrelude(log)
    return CompileError(messages.failure(source, log))
