"""The magic that compiles kernels."""

# IPython's argument decorators have no annotations.
# mypy: disable-error-code="untyped-decorator"

from __future__ import annotations

import sys
from argparse import ArgumentParser

from IPython.core.error import UsageError
from IPython.core.interactiveshell import InteractiveShell
from IPython.core.magic import Magics, line_cell_magic, magics_class
from IPython.core.magic_arguments import ArgDecorator, argument, magic_arguments

from sycl_widgets.compiler.options import add_compile_options, source_keywords
from sycl_widgets.errors import CompileError
from sycl_widgets.magics.arguments import parse_line
from sycl_widgets.magics.cell_text import numbered_as_typed


class _compile_options(ArgDecorator):
    def add_to_parser(self, parser: ArgumentParser, group: object) -> None:
        add_compile_options(parser)


@magics_class
class KernelMagics(Magics):
    shell: InteractiveShell

    @magic_arguments()
    @argument("file", nargs="?", metavar="FILE", help="SYCL C++, OpenCL C (.cl) or SPIR-V (.spv)")
    @_compile_options()
    @line_cell_magic
    def sycl_kernel(self, line: str, cell: str | None = None) -> None:
        """Compile the cell, or a file, and put each kernel into the namespace by its name.

        ::

            %%sycl_kernel
            SYCL_KERNEL void twice(sycl::id<1> i, sw::view<float> x) { x[i] *= 2; }

        Then `twice[x.size](x)` runs on the active device. If the compile fails, so does the cell,
        and the kernels from before stay as they were.
        """
        from sycl_widgets.compiler.source import make_source, read_source
        from sycl_widgets.kernels import Module
        from sycl_widgets.kernels.module import warnings_of

        given = parse_line(self.sycl_kernel, line)
        if (given.file is None) == (cell is None):
            raise UsageError(
                "write the source in a cell under %%sycl_kernel, or name a file with "
                "%sycl_kernel FILE" + (", but not both." if cell else ".")
            )
        if cell is None:
            source = read_source(given.file, **source_keywords(given))
        else:
            text = numbered_as_typed(self.shell, cell)
            source = make_source(text, name="cell", **source_keywords(given))
        try:
            module = Module(source, force=given.force)
        except CompileError as error:
            raise CompileError(f"{error}{self._stale_note(source.text)}") from None
        if said := warnings_of(module):
            print(said, file=sys.stderr)
        self.shell.push({name: getattr(module, name) for name in dir(module)})

    def _stale_note(self, text: str | bytes) -> str:
        from sycl_widgets.compiler.prelude import words_in
        from sycl_widgets.kernels import Kernel, Template

        words = words_in(text) if isinstance(text, str) else set()
        stale = [
            w for w in sorted(words) if isinstance(self.shell.user_ns.get(w), Kernel | Template)
        ]
        return f"\nNot replaced, so still as last compiled: {', '.join(stale)}" if stale else ""
