"""`sycl-widgets compile` and `sycl-widgets cache`."""

from __future__ import annotations

import argparse
import sys
from collections.abc import Callable
from pathlib import Path

from sycl_widgets.backends.targets import NAMED_TARGETS
from sycl_widgets.compiler.options import add_compile_options, source_keywords


def add_commands(add_parser: Callable[..., argparse.ArgumentParser]) -> None:
    parser = add_parser(
        "compile",
        help="compile a kernel file into the cache",
        description="Compile a kernel file into the cache; the target's hardware need not be "
        "here. `%sycl_kernel FILE` with the same options then finds it there.",
    )
    parser.add_argument("file", type=Path, metavar="FILE", help="SYCL C++, or OpenCL C (.cl)")
    parser.add_argument("--target", choices=NAMED_TARGETS, default="spirv", type=str.lower)
    parser.add_argument(
        "-o",
        dest="output",
        type=Path,
        metavar="OUT",
        help="also write the target's code; kernels that need other features of a device than "
        "the rest go to OUT.2, OUT.3 and so on, before the suffix",
    )
    add_compile_options(parser)
    parser.set_defaults(run=compile_file)

    parser = add_parser("cache", help="show or clear the cache of compiled kernels")
    parser.add_argument("--clear", action="store_true", help="delete every compiled kernel")
    parser.set_defaults(run=show_cache)


def compile_file(arguments: argparse.Namespace) -> None:
    from dataclasses import replace

    from sycl_widgets.compiler.build import build, file_of
    from sycl_widgets.compiler.source import for_any_range, read_source

    source = read_source(arguments.file, **source_keywords(arguments))
    built = build(source, force=arguments.force)
    if arguments.output is not None:
        source = for_any_range(replace(source, headers=built.inputs.headers))
        built = build(source, force=arguments.force)
    if built.warnings:
        print(built.warnings, file=sys.stderr)
    for number, image in enumerate(built.images, 1):
        code, written = file_of(image, source, NAMED_TARGETS[arguments.target]), "the cache"
        if (output := arguments.output) is not None:
            written = output if number == 1 else output.with_suffix(f".{number}{output.suffix}")
            Path(written).write_bytes(code)
        print(f"{', '.join(kernel.name for kernel in image.kernels)} -> {written}")
    for name, _ in built.templates:
        print(f"{name} is a template, and is compiled where it is instantiated")


def show_cache(arguments: argparse.Namespace) -> None:
    from sycl_widgets.compiler import cache

    if arguments.clear:
        cache.shrink_to(0)
    sizes = [status.st_size for _, status in cache.entries()]
    print(
        f"{cache.directory()}: {len(sizes)} entries, {sum(sizes) / 2**20:.1f} MiB "
        f"of at most {cache.size_limit() / 2**20:g}"
    )
