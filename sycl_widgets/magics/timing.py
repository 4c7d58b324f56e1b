"""%sycl_timeit and %%sycl_timeit."""

# IPython's argument decorators have no annotations.
# mypy: disable-error-code="untyped-decorator"

from __future__ import annotations

import ast
import re
import shlex
from argparse import ArgumentTypeError
from typing import Any

from IPython.core.error import UsageError
from IPython.core.interactiveshell import InteractiveShell
from IPython.core.magic import (
    Magics,
    line_cell_magic,
    magics_class,
    needs_local_scope,
    no_var_expand,
)
from IPython.core.magic_arguments import argument, magic_arguments

from sycl_widgets import hardware, selection
from sycl_widgets.hardware import Device, DeviceGroup
from sycl_widgets.magics.arguments import SELECTOR, parse_line
from sycl_widgets.magics.timed_code import TimedCode

_DASHES = r"[-\u2010-\u2015\u2212]{1,2}"
_VALUE = r"""(?:\{[^}]*\}|"[^"]*"|'[^']*'|[\u2018\u201c][^\u2019\u201d]*.|\S)+"""
# The statement is Python, so only what stands around it is split into words or expanded.
_OPTIONS = re.compile(
    rf"(?:\s*{_DASHES}(?:(?:on|n|r|loops|runs)(?:=|\s+|(?=\d)){_VALUE}|[A-Za-z][\w-]*(?!\S)))*"
)
_VARIABLE = re.compile(r"\{([^}]*)\}|\$(\w+)")


def _positive(text: str) -> int:
    if not text.replace("_", "").isdecimal() or int(text) < 1:
        raise ArgumentTypeError(f"expected a whole number from 1 up, not {text!r}")
    return int(text)


@magics_class
class TimingMagics(Magics):
    shell: InteractiveShell

    @magic_arguments()
    @argument(
        "--on", action="append", metavar=SELECTOR, help="compare all matches; may be repeated"
    )
    @argument("-n", "--loops", type=_positive, metavar="N", help="loops in a run")
    @argument("-r", "--runs", type=_positive, metavar="N", help="runs to take the median of")
    @argument("-q", "--quiet", action="store_true", help="only return the figures")
    @argument("-o", action="store_true", help="as in %%timeit; the figures are always returned")
    @argument("statement", nargs="*", metavar="STATEMENT", help="for a cell, its setup")
    @no_var_expand
    @needs_local_scope
    @line_cell_magic
    def sycl_timeit(
        self, line: str, cell: str | None = None, local_ns: dict[str, Any] | None = None
    ) -> Any:
        """Time a statement or a cell, by the host's clock and by the device's.

        Host time runs until all queued work is done. Device time is what the kernels took.
        A first pass, which compiles kernels and moves arrays, is not counted.

        Examples::

            %sycl_timeit saxpy[x.size](2.0, x, y)
            t = %sycl_timeit -q saxpy[x.size](2.0, x, y)        # t.host_time, t.device_time
            %sycl_timeit --on cpu --on cpu/parts=2/* saxpy[x.size](2.0, x, y)

            %%sycl_timeit --on *:* y = sw.zeros(n, "f4")        # setup, once for each device
            saxpy[n](2.0, x, y)
        """
        __tracebackhide__ = True
        from sycl_widgets.magics import timing_display

        names = {**self.shell.user_global_ns, **(local_ns or {})}
        before = _OPTIONS.match(line)
        assert before is not None
        rest, after = self._without_last_options(line[before.end() :].strip())
        given = parse_line(self.sycl_timeit, _expand(before[0] + after, names))
        try:
            code = TimedCode(self.shell, names, *(("", rest) if cell is None else (rest, cell)))
        except SyntaxError as error:
            where = f": {error.text.strip()}" if error.text else ""
            raise UsageError(f"the code to time is not Python ({error.msg}){where}") from None
        if code.is_empty:
            raise UsageError("give it something to time, as in %sycl_timeit kernel[n](x)")
        if given.on is None:
            return timing_display.time_one(code, selection.active_device(), given)
        return timing_display.time_each(code, _devices(given.on), given)

    def _without_last_options(self, text: str) -> tuple[str, str]:
        """The statement, and the options after it. `x -n` is Python, and so stays whole."""
        for space in re.finditer(r"\s+", text):
            statement, rest = text[: space.start()], text[space.start() :]
            options = _OPTIONS.match(rest)
            if (
                options
                and options[0]
                and rest[options.end() :].lstrip()[:1] in ("", "#")
                and self._is_python(statement)
                and (rest.lstrip().startswith("--") or not self._is_python(text))
            ):
                return statement, options[0]
        return text, ""

    def _is_python(self, text: str) -> bool:
        try:
            ast.parse(self.shell.transform_cell(text))
        except SyntaxError:
            return False
        return True


def _expand(options: str, names: dict[str, Any]) -> str:
    """Insert variables. A group of devices becomes one --on for each."""

    def insert(match: re.Match[str]) -> str:
        value = eval(match[1] or match[2] or "''", names)
        if isinstance(value, DeviceGroup | list | tuple):
            return " --on ".join(shlex.quote(str(each)) for each in value) or "''"
        return str(value)

    return _VARIABLE.sub(insert, options)


def _devices(selectors: list[str]) -> list[Device]:
    # Where nothing matches, asking for the best match says what this machine has.
    matches = (hardware.devices(selector) or [Device(selector)] for selector in selectors)
    return list(dict.fromkeys(device for group in matches for device in group))
