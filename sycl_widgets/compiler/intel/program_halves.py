"""How each half of a program's file is compiled, so that the two fit together.

The JIT compiles the device half, and writes two pieces of C++ that describe its kernels. Between
those, a stock Clang compiles the same text for the host. Runs in the worker.
"""

from __future__ import annotations

import os
import re
import threading
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

from sycl_widgets._native import jit_files
from sycl_widgets.backends.libraries import library_dir
from sycl_widgets.compiler.inputs import DEVICE_HEADERS
from sycl_widgets.compiler.intel import kernel_names, sycl_front_end
from sycl_widgets.compiler.intel.constants import with_constants
from sycl_widgets.compiler.intel.sycl_front_end import ASPECTS_AGAIN, Run
from sycl_widgets.compiler.source import ANY_RANGE

_HEADER, _FOOTER = "/sycl_widgets/header", "/sycl_widgets/footer"
_PRECOMPILED = "/sycl_widgets/precompiled"
_VERSION = 20260201  # the JIT's
_PRECOMPILED_START = b"CPCH"
_CONSTANTS = f'#include "{DEVICE_HEADERS}/sw/intel/constants.hpp"\n'
_SYCL = "#include <sycl/sycl.hpp>\n"
# Without NDEBUG, SYCL has every kernel compiled for the host too, only for debuggers. The code
# that submits a reduction is long, and takes microseconds however it is compiled.
_SYCL_ON_HOST = """#pragma push_macro("NDEBUG")
#undef NDEBUG
#define NDEBUG
{needs_of_reductions}
#pragma clang optimize off
#include <sycl/reduction.hpp>
#pragma clang optimize on
#include <sycl/sycl.hpp>
#pragma pop_macro("NDEBUG")
#include <cassert>
"""
# The kernels' lines and columns, without which most edits leave the header as it was.
_FOR_TRACING = re.compile(r"#ifndef NDEBUG\n.*\n#else\n(.*\n)#endif\n")
# A precompiled header is refused once a system header in it has changed.
_VALIDATE = ["-Xclang", "-fmodules-validate-system-headers"]


class Integration(NamedTuple):
    """What the host's half needs before and after the user's text."""

    header: str
    footer: str

    def around(self, text: str) -> str:
        """The user's warnings are not for generated code."""
        quiet = '#pragma clang diagnostic push\n#pragma clang diagnostic ignored "-Weverything"\n'
        text = kernel_names.with_lambdas_inline(text, self.header)
        return f"{quiet}{self.header}\n#pragma clang diagnostic pop\n{text}\n{quiet}{self.footer}"


def host_options(options: Sequence[str]) -> list[str]:
    """What Intel's own host compiler would be told, or would define by itself."""
    include = library_dir().parent / "include"
    return [
        *("-std=c++17", "-Xclang", "-fsycl-is-host", "-Xclang", "-sycl-std=2020"),
        *("-D__SYCL_UNNAMED_LAMBDA__=1", "-D__SYCL_ANY_DEVICE_HAS_ANY_ASPECT__=1"),
        # An #if on these must not give the halves different kernels.
        *(f"-D__INTEL_{name}_COMPILER={_VERSION}" for name in ("LLVM", "CLANG")),
        *([] if ANY_RANGE in options else ["-D__SYCL_ID_QUERIES_FIT_IN_INT__=1"]),
        *(f"-isystem{include}/sycl/stl_wrappers", f"-isystem{include}", *_VALIDATE),
        *(option for option in options if "sycl" not in option or not option.startswith("-f")),
        # It would find both in SYCL's own headers. The device's half warns of the user's.
        *("-Wno-unknown-attributes", "-Wno-deprecated-declarations"),
    ]


def host_prelude(prelude: str) -> str:
    reductions = (library_dir().parent / "include/sycl/reduction.hpp").read_text("utf-8")
    needs = "\n".join(re.findall(r"^#include <.*?>", reductions, re.MULTILINE))
    return prelude.replace(_SYCL, _SYCL_ON_HOST.format(needs_of_reductions=needs))


def _to_front_end(*options: str) -> list[str]:
    return [word for option in options for word in ("-Xclang", option)]


def _device_options(options: Sequence[str]) -> list[str]:
    include = library_dir().parent / "include"
    return ["-Xclang", "-fno-sycl-rtc-mode", f"-idirafter{include}", *options]


def precompile_device(prelude: str, options: Sequence[str], output: Path) -> None:
    """Writes nothing if the prelude does not compile."""
    folder = output.with_suffix(".jit")
    folder.mkdir(exist_ok=True)
    keep = [f"--persistent-auto-pch={folder}", "-fpch-instantiate-templates"]
    text = f"{_CONSTANTS}{prelude}namespace sw {{}}\n#error\n"
    sycl_front_end.run_whole(text, {}, [*_device_options(options), *keep])
    for entry in folder.iterdir():
        # The JIT keeps it behind its own key. Alone, it also serves under other options.
        _, start, rest = entry.read_bytes().partition(_PRECOMPILED_START)
        entry.unlink()
        if rest:
            output.write_bytes(start + rest)


def compile_device(
    text: str,
    files: Mapping[str, str | None],
    options: Sequence[str],
    precompiled: Path | None,
    number: int | None,
    folder: Path,
    start_host: Callable[[Integration], None],
) -> Run:
    """`number` sets a file apart from the others of its program, if there are any.

    Another thread calls `start_host` as soon as the kernels are known, long before they are built.
    """
    options = _device_options(options)
    if number is not None:
        options += _to_front_end(f"-fsycl-unique-prefix=file{number}")
        options.append("-fsycl-allow-device-image-dependencies")
    if precompiled:
        sycl_front_end.start_reading_lazily()
        options += [*_to_front_end("-include-pch", _PRECOMPILED), *_VALIDATE]
    pieces = _to_front_end(f"-fsycl-int-header={_HEADER}", f"-fsycl-int-footer={_FOOTER}")

    def heard(header: str, footer: str) -> None:
        own = header if number is None else kernel_names.header_of_file(header, number)
        start_host(Integration(_FOR_TRACING.sub(r"\1", own), footer))

    with ExitStack() as stack:
        places = {_PRECOMPILED: precompiled, **stack.enter_context(_listening(folder, heard))}
        for name, path in places.items():
            jit_files.redirect(name.encode(), os.fsencode(path or ""))
            stack.callback(jit_files.redirect, name.encode(), None)
        start = ASPECTS_AGAIN if precompiled else _CONSTANTS
        run = sycl_front_end.run_whole(start + text, files, options, pieces)
    images = run.images and [with_constants(image) for image in run.images]
    if images and number is not None:
        images = [kernel_names.image_of_file(image, number) for image in images]
    return run._replace(images=images)


@contextmanager
def _listening(folder: Path, heard: Callable[[str, str], None]) -> Iterator[dict[str, Path]]:
    """Where the two pieces go. The header comes last, by a pipe, which shows when it is whole."""
    header, footer, ended = folder / "header", folder / "footer", threading.Event()
    with ExitStack() as stack:
        footer.write_bytes(b"")
        os.mkfifo(header)
        stack.callback(header.unlink)
        pipe = os.open(header, os.O_RDONLY | os.O_NONBLOCK)
        stack.callback(os.close, pipe)

        def listen() -> None:
            text = _read_piece(pipe, ended)  # a file without kernels has none
            heard(text, footer.read_text("utf-8", "replace"))

        listener = threading.Thread(target=listen)
        listener.start()
        stack.callback(listener.join)
        stack.callback(ended.set)
        yield {_HEADER: header, _FOOTER: footer}


def _read_piece(pipe: int, ended: threading.Event) -> str:
    """The JIT opens and closes it once before it writes, so the first end of file is none."""
    text = b""
    while True:
        has_ended = ended.is_set()
        with suppress(BlockingIOError):
            while data := os.read(pipe, 1 << 16):
                text += data
            if text or has_ended:
                return text.decode(errors="replace")
        ended.wait(0.002)
