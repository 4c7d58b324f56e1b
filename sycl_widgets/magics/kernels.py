"""%%sycl_kernel."""

from __future__ import annotations

import sys

from IPython.core.error import UsageError
from IPython.core.magic import Magics, line_cell_magic, magics_class
from IPython.core.magic_arguments import argument, magic_arguments

from sycl_widgets.errors import CompileError
from sycl_widgets.magics.arguments import parse_line


@magics_class
class KernelMagics(Magics):
    @magic_arguments()
    @argument("file", nargs="?", metavar="FILE", help="SYCL C++, OpenCL C (.cl) or SPIR-V (.spv)")
    @argument(
        "--lang", choices=["sycl", "opencl"], type=str.lower, help="the language; SYCL by default"
    )
    @argument(
        "-D",
        dest="macros",
        action="append",
        default=[],
        metavar="NAME[=VALUE]",
        help="define a macro",
    )
    @argument(
        "-I",
        dest="folders",
        action="append",
        default=[],
        metavar="DIR",
        help="look for headers here",
    )
    @argument("--unchecked", action="store_true", help="leave out the bounds checks of sw::view")
    @argument("--fast-math", action="store_true", help="let the compiler reorder and approximate")
    @argument("--force", action="store_true", help="compile even if the cache has this source")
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

        given = parse_line(self.sycl_kernel, line)
        if (given.file is None) == (cell is None):
            raise UsageError(
                "write the source in a cell under %%sycl_kernel, or name a file with "
                "%sycl_kernel FILE" + (", but not both." if cell else ".")
            )
        options = [
            *(f"-D{macro}" for macro in given.macros),
            *(f"-I{folder}" for folder in given.folders),
            *(["-ffast-math"] if given.fast_math else []),
        ]
        checked = not given.unchecked
        if cell is None:
            source = read_source(given.file, lang=given.lang, options=options, checked=checked)
        else:
            # The magic's own line is the cell's first.
            source = make_source(
                "\n" + cell,
                lang=given.lang or "sycl",
                options=options,
                checked=checked,
                name="cell",
            )
        assert self.shell is not None
        try:
            module = Module(source, force=given.force)
        except CompileError as error:
            raise CompileError(f"{error}{self._stale_note(source.text)}") from None
        if module._warnings:
            print(module._warnings, file=sys.stderr)
        self.shell.push({name: getattr(module, name) for name in dir(module)})

    def _stale_note(self, text: str | bytes) -> str:
        from sycl_widgets.compiler.prelude import words_in
        from sycl_widgets.kernels import Kernel, Template

        assert self.shell is not None
        words = words_in(text) if isinstance(text, str) else set()
        stale = [
            w for w in sorted(words) if isinstance(self.shell.user_ns.get(w), Kernel | Template)
        ]
        return f"\nNot replaced, so still as last compiled: {', '.join(stale)}" if stale else ""
