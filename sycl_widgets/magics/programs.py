"""The magics for standard SYCL: whole programs, and headers that cells share."""

# IPython's argument decorators have no annotations.
# mypy: disable-error-code="untyped-decorator"

from __future__ import annotations

import re
import sys

from IPython.core.error import UsageError
from IPython.core.interactiveshell import InteractiveShell
from IPython.core.magic import Magics, cell_magic, line_cell_magic, magics_class
from IPython.core.magic_arguments import argument, magic_arguments

from sycl_widgets.magics.arguments import arguments_of, option_names, parse_line, split_line
from sycl_widgets.magics.cell_text import numbered_as_typed

_READS_INPUT = re.compile(rb"\0(?:_ZSt3cin|__isoc\d\d_scanf)\0")  # among an executable's imports


@magics_class
class ProgramMagics(Magics):
    shell: InteractiveShell

    # These only serve help and completion: any option of the compiler's is passed on.
    @magic_arguments()
    @argument("files", nargs="*", metavar="FILE", help="C++ sources, besides any in the cell")
    @argument("-D", metavar="NAME[=VALUE]", help="define a macro")
    @argument("-I", metavar="DIR", help="look for headers there too")
    @argument("-L", metavar="DIR", help="look for libraries there too")
    @argument("-l", metavar="LIBRARY", help="link with that library")
    @argument("-O", metavar="LEVEL", help="how far to optimise the host's code; 2 by default")
    @argument("-std", metavar="=c++NN", help="the C++ standard; c++17 by default")
    @argument("--compiler", metavar="PATH", help="build with your own icpx, clang++ or acpp")
    @argument("--force", action="store_true", help="build even if the cache has this program")
    @line_cell_magic
    def sycl(self, line: str, cell: str | None = None) -> None:
        """Build a standard SYCL program, and run it in a child process on the active device.

        ::

            %%sycl -DN=1024 -- first second
            #include <sycl/sycl.hpp>
            int main(int argc, char **argv) { sycl::queue q; }

        The words after `--` are the program's arguments. Its output appears as it comes. A failing
        status, a signal or an exception that it does not catch fails the cell.
        """
        from sycl_widgets.programs import running
        from sycl_widgets.programs.request import make_request, split_arguments

        words, arguments = split_arguments(split_line(option_names(arguments_of(self.sycl)), line))
        text = None if cell is None else numbered_as_typed(self.shell, cell)
        request = make_request(words, text, "cell")
        executable, placement = running.prepare(request, lambda said: _show("stderr", f"{said}\n"))
        if placement.choice:
            _show("stderr", f"{placement.choice}\n")
        if _READS_INPUT.search(executable):
            _show("stderr", "A cell has no input for std::cin or scanf. Pass arguments after --.\n")
        running.execute(executable, running.command_line(request, arguments), placement, _show)

    @magic_arguments()
    @argument("name", metavar="NAME", help="what other cells include it as, such as shapes.hpp")
    @cell_magic
    def sycl_header(self, line: str, cell: str) -> None:
        """Keep C++ that other cells, kernels and programs alike, share by `#include "NAME"`.

        Nothing is compiled or written to disk. Run it again with other code, and the kernels that
        include it are rebuilt at their next launch.
        """
        from sycl_widgets.compiler import cell_headers
        from sycl_widgets.compiler.source import make_source

        name = parse_line(self.sycl_header, line).name
        if not cell_headers.NAME.fullmatch(name):
            raise UsageError(
                f"{name!r} cannot name a header. Take a file's name, as in shapes.hpp."
            )
        text = make_source(numbered_as_typed(self.shell, cell), name=name).text
        cell_headers.define(name, str(text))


def _show(stream: str, text: str) -> None:
    """A notebook flushes by itself. A message for each line would run into the server's limit."""
    chosen, other = (sys.stdout, sys.stderr) if stream == "stdout" else (sys.stderr, sys.stdout)
    other.flush()
    print(text, end="", file=chosen, flush=chosen.isatty())
