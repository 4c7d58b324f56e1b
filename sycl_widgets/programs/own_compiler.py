"""Builds with the user's own icpx, clang++ or acpp. Runs in the worker."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path

from sycl_widgets.compiler.source import Source
from sycl_widgets.errors import CompileError
from sycl_widgets.programs import messages
from sycl_widgets.programs.linking import link_with, runtime_path
from sycl_widgets.programs.pieces import Compiled, Linked
from sycl_widgets.programs.request import get_include
from sycl_widgets.programs.texts import numbered, on_disk
from sycl_widgets.programs.tools import Tool, Workplace


def _start(compiler: Path) -> list[str]:
    """AdaptiveCpp takes nothing but SYCL, and so has no switch for it."""
    is_adaptive = compiler.name.startswith(("acpp", "syclcc"))
    return [str(compiler), *([] if is_adaptive else ["-fsycl"]), "-O2"]


def compile_file(source: Source, compiler: Path, place: Workplace) -> Compiled:
    text, code, rule = (place.folder / f"source.{suffix}" for suffix in ("cpp", "o", "d"))
    text.write_text(numbered(source), encoding="utf-8")
    command = [*_start(compiler), *on_disk(source.options, source, place), f"-I{get_include()}"]
    tool = Tool([*command, "-MMD", "-MF", rule, "-c", text, "-o", code], place)
    if not tool.finish() or not (code.exists() and rule.exists()):
        raise CompileError(messages.failure(source, tool.log))
    return Compiled(code.read_bytes(), messages.said(source, tool.log), tool.headers_read(rule))


def link(
    files: Sequence[Compiled], compiler: Path, options: Sequence[str], place: Workplace
) -> Linked:
    # Its runtime is found also where the user has not sourced the compiler's own settings.
    beside = runtime_path(compiler.resolve().parents[1] / "lib")
    return link_with(_start(compiler), files, [*options, "-Wl,--disable-new-dtags", *beside], place)
