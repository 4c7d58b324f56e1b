"""Compiles a file's host half, and can start on a guess at its kernels. Runs in the worker."""

from __future__ import annotations

from pathlib import Path

from sycl_widgets.compiler.inputs import Inputs
from sycl_widgets.compiler.intel.program_halves import Integration
from sycl_widgets.programs.tools import Tool, Workplace


class HostHalf:
    def __init__(
        self, text: str, command: list[str], precompiled: Path | None, place: Workplace
    ) -> None:
        self._text, self._place = text, place
        self._source, self._code, self._rule = (
            place.folder / f"host.{suffix}" for suffix in ("cpp", "o", "d")
        )
        self._ours = [str(precompiled)] if precompiled else []
        self._command = [*command, *(["-include-pch", *self._ours] if precompiled else [])]
        self._command += ["-MMD", f"-MF{self._rule}", "-c", f"-o{self._code}", str(self._source)]
        self._compiler: Tool | None = None
        self.pieces: Integration | None = None

    def start(self, pieces: Integration) -> None:
        """Afresh, unless it is already running with just these."""
        if pieces != self.pieces:
            self.abandon()
            self._source.write_text(pieces.around(self._text), "utf-8")
            self._compiler, self.pieces = Tool(self._command, self._place), pieces

    def abandon(self) -> None:
        if self._compiler:
            self._compiler.abandon()
        self._compiler = self.pieces = None

    def finish(self) -> tuple[str, bytes | None, Inputs]:
        """Its log, its code unless it failed, and the user's headers that it read."""
        assert self._compiler is not None
        if not self._compiler.finish():
            return self._compiler.log, None, Inputs()
        headers = self._compiler.headers_read(self._rule, self._ours)
        return self._compiler.log, self._code.read_bytes(), headers
