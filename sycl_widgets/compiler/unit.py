"""A SYCL source with the headers that it turns out to have, and the ways to run the compiler."""

from __future__ import annotations

import re

from sycl_widgets.backends.libraries import library_dir
from sycl_widgets.compiler import wrapper
from sycl_widgets.compiler.declarations import PROPERTY
from sycl_widgets.compiler.diagnostics import user_files
from sycl_widgets.compiler.inputs import DEVICE_HEADERS, Headers, Inputs, refuse_if_large
from sycl_widgets.compiler.intel import sycl_front_end
from sycl_widgets.compiler.intel.sycl_front_end import Run
from sycl_widgets.compiler.lexing import blank, code_only
from sycl_widgets.compiler.prelude import prelude, words_in
from sycl_widgets.compiler.source import Source, Variant

_CHECKS = "integer-divide-by-zero,array-bounds"
_OPTIONS = [
    "-fno-caret-diagnostics",
    "-ferror-limit=0",
    "-Wuninitialized",
    "-Werror=vla-cxx-extension",  # its size escapes the limit on a work-item's variables
    "-Wtautological-unsigned-zero-compare",
    # Given a missing return or an unset index, the optimiser would drop checks and loops' ends.
    "-fno-strict-return",
    "-ftrivial-auto-var-init=zero",
    "-ftrivial-auto-var-init-max-size=8",
    "-fno-finite-loops",  # or an endless loop may be compiled to nothing
    # Unless it may take an index to fit an int, a CPU gathers x[int(i)] one number at a time.
    "-fsycl-id-queries-fit-in-int",
    "-Werror=division-by-zero",
    # The optimiser would drop some divisions by zero and overruns before the guards see them.
    *("-Xclang", f"-fsanitize={_CHECKS}", "-Xclang", f"-fsanitize-recover={_CHECKS}"),
    *("-Xclang", "-fsanitize-minimal-runtime", "-fstrict-flex-arrays=1"),
    *("-Xclang", "-debug-info-kind=line-tables-only"),
]
_SKIM_PRELUDE = "#include <sw/intel/outline.hpp>\n"
# Rows of numbers say nothing of kernels, and a large table would take seconds to dump.
_TABLE = re.compile(r"(?<=,)(?:\s*+-?[\d.][\w.+-]*+\s*+,){32,}+")
_LARGEST_SKIMMED = 1 << 16  # more than this is a library, which takes long to dump


class Unit:
    def __init__(self, source: Source, variant: Variant | None) -> None:
        self.source, self.variant = source, variant
        self.whole = False  # whether all of <sycl/sycl.hpp> is included
        self.inputs = Inputs(source.headers)
        self._read_files()
        if not self.words.isdisjoint({"include", "include_next", "import", "embed"}):
            self._noted(self._skim(wrapper.unparsed(source.options), self._files()))

    @property
    def setup(self) -> tuple[str, list[str]]:
        """The prelude and the options. They follow the words in the files that are known so far."""
        switches = {
            "SW_CHECKED": self.source.checked,
            "SW_SHARDED": bool(self.variant and self.variant.sharded),
        }
        options = [
            *_OPTIONS,
            *(f"-D{name}={int(on)}" for name, on in switches.items()),
            f"-isystem{DEVICE_HEADERS}",
            *([] if self.whole else [f"-isystem{DEVICE_HEADERS / 'lean'}"]),
            *([f"-idirafter{library_dir().parent}/include"] if "dpl" in self.words else []),
            *(option for option in self.source.options if not wrapper.is_user_macro(option)),
        ]
        return prelude(self.words, whole=self.whole), options

    def run(self, body: str, entries: str = "") -> Run:
        headers, options = self.setup
        files = self._files(entries)
        return self._noted(sycl_front_end.run(headers, body, files, options))

    def skim(self, body: str, entries: str = "") -> Run:
        """A run without SYCL's or the system's headers: fast, and nearly always right on names."""
        files = self._files(entries)
        for path, text in (self.inputs.headers | files).items():
            if text and _TABLE.search(text):
                files[path] = _TABLE.sub(lambda table: blank(table[0]), text)
        if len(self.code) > len(self.source.text) + _LARGEST_SKIMMED:
            for path, text in self.inputs.headers.items():
                if text and "SYCL_KERNEL" not in text and PROPERTY not in text:
                    files[path] = ""
        return self._skim(body, files)

    def _skim(self, body: str, files: Headers) -> Run:
        return sycl_front_end.skim(_SKIM_PRELUDE + body, files, self.setup[1])

    def _files(self, entries: str = "") -> Headers:
        assert isinstance(self.source.text, str)
        own = {wrapper.SOURCE_PATH: self.source.text, wrapper.ENTRY_PATH: entries}
        return {**self.source.headers, **own}

    def _noted(self, run: Run) -> Run:
        is_new = any(t and p not in self.inputs.headers for p, t in run.inputs.headers.items())
        self.inputs |= run.inputs
        if is_new:
            refuse_if_large(self.inputs.headers)
            self._read_files()
        return run

    def _read_files(self) -> None:
        source = self.source
        assert isinstance(source.text, str)
        self.files = user_files(wrapper.SOURCE_PATH, source.name, source.text, self.inputs.headers)
        macros = filter(wrapper.is_user_macro, source.options)
        texts = [file.text for file in self.files.values()]
        instance = self.variant.name if self.variant else ""
        self.code = code_only("\n".join([*texts, *macros, instance]))
        self.words = words_in(self.code)
        self.whole |= "dpl" in self.words  # oneDPL's headers use much of SYCL
