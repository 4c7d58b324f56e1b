"""Runs the runtime's C++ front end. Only in the worker: a compiler may crash or hang."""

from __future__ import annotations

import functools
import itertools
import os
import threading
from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import NamedTuple

from sycl_widgets._native import jit_files
from sycl_widgets._native.jit import FrontEnd, read_lazily
from sycl_widgets.backends.libraries import library_dir
from sycl_widgets.compiler.inputs import Inputs
from sycl_widgets.compiler.intel.file_watch import watching
from sycl_widgets.compiler.intel.jit_images import JitImage, Outcome
from sycl_widgets.compiler.intel.spirv_route import SpirvRoute
from sycl_widgets.compiler.intel.tested_build import require_tested
from sycl_widgets.errors import SyclError

_LIBRARY = "libsycl-jit.so.23.1"

_MAIN = b"/sycl_widgets/main.cpp"
_PRECOMPILE = ["--auto-pch", "-fpch-instantiate-templates", "-DSW_PRECOMPILING"]
# The compiler marks what a kernel needs of a device only if it sees this enum being defined,
# and it does not see into a precompiled header.
ASPECTS_AGAIN = """enum class [[__sycl_detail__::sycl_type(aspect)]] sw_aspect {
#define __SYCL_ASPECT(name, number) name = number,
#include <sycl/info/aspects.def>
#undef __SYCL_ASPECT
};
"""

# A header that is not found is passed over, as when only dependencies are being listed.
_NO_SYSTEM_HEADERS = [
    "-nostdinc",
    "--sysroot=/sycl_widgets",  # or it would search the system for GCC
    "-Xclang",
    "-MG",
    "-MD",
    "-MF",
    os.devnull,
    "-fno-spell-checking",
]


class Run(NamedTuple):
    log: str
    images: list[JitImage] | None  # unless it failed
    dump: str  # what `#pragma clang __debug` printed
    inputs: Inputs


class _Precompiled(NamedTuple):
    """The JIT finds one by its text alone, and never looks at its files again."""

    mark: str  # a comment that sets it apart from those that are out of date
    inputs: Inputs | None  # once it is ready


_precompiled: dict[tuple[object, ...], _Precompiled] = {}
_marks = (f"// {number}\n" for number in itertools.count())


@functools.cache
def _front_end() -> FrontEnd:
    require_tested(library_dir() / _LIBRARY, "intel-sycl-rt")
    front_end = FrontEnd(library_dir() / _LIBRARY)
    jit_files.watch(os.fsencode(library_dir() / _LIBRARY))
    return front_end


@functools.cache
def _route() -> SpirvRoute:
    _front_end()
    return SpirvRoute(library_dir() / _LIBRARY)


@functools.cache
def start_reading_lazily() -> None:
    """From now on, only the part of a precompiled header that a source uses is read."""
    _front_end()
    with suppress(SyclError):  # it only saves time
        read_lazily(os.fsencode(library_dir() / _LIBRARY))


def _compile(text: str, files: dict[bytes, bytes], options: Sequence[str]) -> Outcome:
    arguments = list(map(os.fsencode, options))
    log, images = _front_end().compile(_MAIN, text.encode(), files, arguments)
    return log, None if images is None else [JitImage(*image) for image in images]


def _watched(
    text: str, files: Mapping[str, str | None], options: Sequence[str]
) -> tuple[Outcome, Inputs]:
    return watching(lambda texts: _compile(text, texts, options), files, options)


def run_whole(
    text: str, files: Mapping[str, str | None], options: Sequence[str], once: Sequence[str] = ()
) -> Run:
    """Compile and link just that text. If the JIT has to run twice, `once` is for its first run."""
    dump, inputs = "", Inputs()

    def attempt() -> Outcome:
        nonlocal dump, inputs, once
        jit_files.take_printed()
        outcome, inputs = _watched(text, files, [*options, *once])
        once = ()
        dump = jit_files.take_printed().decode(errors="replace")
        return outcome

    log, images = _route().link(attempt)
    return Run(log, images, dump, inputs)


def skim(text: str, files: Mapping[str, str | None], options: Sequence[str]) -> Run:
    """Parse with only the user's own headers, whatever errors that gives. It takes little time."""
    return run_whole(text + "#error\n", files, [*options, *_NO_SYSTEM_HEADERS])


def run(prelude: str, body: str, files: Mapping[str, str | None], options: Sequence[str]) -> Run:
    """Compile and link one translation unit. `files` stand for those on disk."""
    key = (prelude, *options)
    mark, inputs = _precompiled.get(key, ("", None))
    if inputs and inputs.hold(dict(files)):
        text = mark + prelude + ASPECTS_AGAIN + body
        with _route().without_c_library():
            done = run_whole(text, files, [*options, *_PRECOMPILE])
        return done._replace(inputs=inputs | done.inputs)
    done = run_whole(prelude + body, files, options)
    if not mark or (inputs and not inputs.hold({})):
        # Precompiling takes twice as long as compiling, so it is done behind the user's back.
        _precompiled[key] = _Precompiled(next(_marks), None)
        threading.Thread(target=_precompile, args=(key, prelude, options), daemon=True).start()
    return done


def _precompile(key: tuple[object, ...], prelude: str, options: Sequence[str]) -> None:
    os.setpriority(os.PRIO_PROCESS, threading.get_native_id(), 19)
    start_reading_lazily()
    mark = _precompiled[key].mark
    # The #error ends the compile once the headers are done.
    text = mark + prelude + "#error sw_precompiled\n"
    (log, _), inputs = _watched(text, {}, [*options, *_PRECOMPILE])
    # Asked for one that it failed to make, the JIT crashes.
    if log.count(" error: ") == log.count(" error: sw_precompiled") == 1:
        _precompiled[key] = _Precompiled(mark, inputs)
