"""Finds the wheel with the parts of NVIDIA's toolkit that kernels need, and runs its assembler."""

from __future__ import annotations

import os
import re
import subprocess
import sys
from collections.abc import Callable, Container, Iterator
from contextlib import contextmanager
from pathlib import Path

from sycl_widgets.backends.memory_file import memory_file
from sycl_widgets.errors import SyclError

INSTALL = "Run `pip install 'sycl_widgets[cuda]'`"
LIBDEVICE = "nvvm/libdevice/libdevice.10.bc"
_FEW_PAGE_FAULTS = {"GLIBC_TUNABLES": "glibc.malloc.hugetlb=1:glibc.malloc.top_pad=16777216"}
_ENTRY = re.compile(rb"\.entry (\S+)\([^)]*\)")


def find() -> Path | None:
    """The wheel's folder, which is laid out like a toolkit."""
    folders = (Path(entry, "nvidia", "cuda_nvcc").absolute() for entry in sys.path)
    return next((folder for folder in folders if (folder / LIBDEVICE).is_file()), None)


def require() -> Path:
    folder = find()
    if folder is None:
        raise SyclError(f"NVIDIA's compiler is not installed. {INSTALL}.")
    return folder


@contextmanager
def assembler(
    architecture: str, listen: Callable[[bytes], None] | None = None
) -> Iterator[Callable[[bytes], bytes]]:
    """Turns one PTX text into machine code. The driver could too, but only in a context on the GPU.

    Half of ptxas's time is its start, during which the caller can make the PTX. `listen` gets
    its account of the registers and memory that each kernel uses.
    """

    options = f"-arch={architecture}", "--warn-on-spills", *["--verbose"] * bool(listen)

    def run(ptx: bytes) -> bytes:
        said, code = first(_with_room(ptx, ()))
        if crowded := re.findall(rb"spilled .* function '(.*?)'", said):
            with _ptxas(*options) as second:
                said, code = second(_with_room(ptx, crowded))
        if listen:
            listen(said)
        if code is not None:
            return code
        if f"'{architecture}' is not defined".encode() in said:
            return ptx  # a GPU newer than the assembler: its driver takes PTX
        raise SyclError(" ".join(said.decode(errors="replace").split())[:2000])

    with _ptxas(*options) as first:
        yield run


def _with_room(ptx: bytes, left_alone: Container[bytes]) -> bytes:
    """Left alone, ptxas delays a loop's loads to stay within 32 registers, which costs up to a
    fifth of its speed. With 64, the largest work-group still fits.
    """
    return _ENTRY.sub(lambda head: head[0] + b" .maxnreg 64" * (head[1] not in left_alone), ptx)


@contextmanager
def _ptxas(*options: str) -> Iterator[Callable[[bytes], tuple[bytes, bytes | None]]]:
    """Starts it. The function hands it the PTX, for its messages and, unless it fails, the code."""

    def finish(ptx: bytes) -> tuple[bytes, bytes | None]:
        _, said = process.communicate(ptx)
        return said, None if process.returncode else output.read()

    with (
        os.fdopen(memory_file("cubin"), "rb") as output,
        subprocess.Popen(
            [require() / "bin/ptxas", *options, "/dev/stdin", "-o", "/dev/stdout"],
            stdin=subprocess.PIPE,
            stdout=output,
            stderr=subprocess.PIPE,
            env={**_FEW_PAGE_FAULTS, **os.environ},
        ) as process,
    ):
        yield finish
