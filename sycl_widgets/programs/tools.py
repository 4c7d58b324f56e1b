"""Runs a compiler or a linker, and learns which files it read. Runs in the worker."""

from __future__ import annotations

import os
import re
import subprocess
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from sycl_widgets.compiler.inputs import Inputs, contents, stamp
from sycl_widgets.errors import CompileError


class Workplace(NamedTuple):
    """The worker knows the last two only as they were when it started."""

    folder: Path  # empty, and deleted by whoever called the worker
    directory: Path  # the user's own
    environment: Mapping[str, str]


class Tool:
    """Starts at once, so that other work can go on meanwhile."""

    def __init__(self, command: Sequence[str | Path], place: Workplace, text: str = "") -> None:
        """`text` is its standard input."""
        self._start = place.folder.stat().st_ctime_ns
        self._place = place
        stdin = place.folder / "input"
        stdin.write_text(text, encoding="utf-8")
        try:
            with stdin.open("rb") as stream:
                self._child = subprocess.Popen(
                    command,
                    stdin=stream,
                    stdout=subprocess.PIPE,
                    stderr=subprocess.PIPE,
                    cwd=place.directory,
                    env={**place.environment, "LC_ALL": "C", "TMPDIR": str(place.folder)},
                )
        except OSError as error:
            raise CompileError(f"cannot start {command[0]}: {error.strerror}.") from None
        finally:
            stdin.unlink()

    def finish(self) -> bool:
        """Whether it succeeded. Sets `output` and `log`."""
        self.output, log = map(os.fsdecode, self._child.communicate())
        self.log = log.replace(str(self._place.folder), "")
        return self._child.returncode == 0

    def abandon(self) -> None:
        if self._child.returncode is None:
            self._child.kill()
            self._child.communicate()

    def headers_read(self, rule: Path, ignored: Sequence[str] = ()) -> Inputs:
        """From the rule for make that -MMD wrote."""
        listed = os.fsdecode(rule.read_bytes()).replace("\\\n", " ").partition(": ")[2]
        words = (re.sub(r"\\([ #])|\$(\$)", r"\1\2", w) for w in re.findall(r"(?:\\ |\S)+", listed))
        paths = [path for path in self._outside(words) if not path.startswith(tuple(ignored))]
        is_settled = all(Path(path).stat().st_ctime_ns <= self._start for path in paths)
        return Inputs({path: contents(path) for path in paths}, settled=is_settled)

    def libraries_read(self) -> Inputs:
        """From what the linker's --trace printed."""
        names = (line.partition("(")[0] for line in self.output.splitlines())
        return Inputs(system={path: stamp(path) for path in self._outside(names)})

    def _outside(self, names: Iterable[str]) -> list[str]:
        """Those that are files, but for our own passing ones."""
        paths = dict.fromkeys(self._place.directory / name for name in names)
        return [str(p) for p in paths if not p.is_relative_to(self._place.folder) and p.is_file()]
