"""Learns which files a compiler asks for, and shows it kept copies. Runs in the worker.

A dependency file would not do: it lacks the places where the compiler looked in vain, and where a
new header may come to shadow an old one.
"""

from __future__ import annotations

import os
import re
import stat
import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import ExitStack, suppress
from typing import TypeVar

from sycl_widgets._native import jit_files
from sycl_widgets.backends.libraries import library_dir
from sycl_widgets.backends.memory_file import memory_file
from sycl_widgets.compiler.inputs import DEVICE_HEADERS, Inputs, contents, stamp
from sycl_widgets.compiler.source import folders_in

T = TypeVar("T")

_SYSTEM = ("/usr/", "/lib", "/bin/", "/include", "/etc/", "/opt/rh", "/opt/rocm")
_NOT_INPUTS = ("/sycl_widgets", "/sycl-jit-toolchain", "/proc/", "/dev/null")
_TEMPORARY_FOLDER = re.compile(r"/clang\+\+-[0-9a-f]{10}$")
_NOT_HEADERS = (".o", ".bc", "-release", "_version")


def watching(
    compile: Callable[[dict[bytes, bytes]], T],
    files: Mapping[str, str | None],
    options: Sequence[str],
) -> tuple[T, Inputs]:
    """Run a compile in which `files` stand for those on disk. It is given those that are text."""
    texts = {}
    with ExitStack() as stack:
        for name, text in files.items():
            path, data = os.fsencode(name), (text or "").encode(errors="surrogateescape")
            if text is not None and b"\0" not in data:
                texts[path] = data
                continue
            substitute = b""
            if text is not None:  # for #embed; the compilers take only C strings
                copy = stack.enter_context(os.fdopen(memory_file("embedded"), "wb", buffering=0))
                copy.write(data)
                substitute = b"/proc/self/fd/%d" % copy.fileno()
                texts[path + b".folder"] = b""  # so that its folder exists
            jit_files.redirect(path, substitute)
            stack.callback(jit_files.redirect, path, None)
        jit_files.take_requests()
        start = time.time_ns()
        result = compile(texts)
    ignored = (*_NOT_INPUTS, f"{DEVICE_HEADERS}/", f"{library_dir()}/clang/")
    return result, _inputs(jit_files.take_requests(), start, folders_in(options), ignored)


def _inputs(
    requests: Mapping[bytes, bool], start: int, folders: Sequence[str], ignored: tuple[str, ...]
) -> Inputs:
    wheels = f"{library_dir().parent}/include/"
    named = tuple(f"{folder}/" for folder in folders if f"{folder}/" != wheels)
    inputs, settled = Inputs(), True
    for request, found in requests.items():
        path = os.fsdecode(request)
        path = path if path.startswith("/") else f"{os.getcwd()}/{path}"  # noqa: PTH109
        if path.startswith(ignored) or _TEMPORARY_FOLDER.search(path):
            continue
        is_named = f"{path}/".startswith(named)
        if not is_named and path.endswith(_NOT_HEADERS):
            continue
        is_system = not is_named and path.startswith((*_SYSTEM, wheels))
        if not found:
            if not is_system:
                inputs.headers[path] = None
            elif path.startswith("/usr/local/include/"):  # the rest changes only by upgrades
                inputs.system[path] = None
            continue
        with suppress(OSError):
            if not stat.S_ISREG(os.stat(path).st_mode):  # noqa: PTH116
                continue
            if is_system:
                inputs.system[path] = stamp(path)
            else:
                inputs.headers[path] = contents(path)
            if os.stat(path).st_ctime_ns <= start:  # noqa: PTH116
                continue
        settled = False
    return Inputs(inputs.headers, inputs.system, settled)
