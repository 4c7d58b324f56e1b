"""Finds the wheel with the parts of NVIDIA's toolkit that kernels need, and runs its assembler."""

from __future__ import annotations

import os
import re
import subprocess
import sys
from collections.abc import Container
from pathlib import Path

from sycl_widgets.backends.memory_file import memory_file
from sycl_widgets.errors import SyclError

INSTALL = "Run `pip install 'sycl_widgets[cuda]'`"
LIBDEVICE = "nvvm/libdevice/libdevice.10.bc"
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


def assemble(ptx: bytes, architecture: str) -> bytes:
    """PTX to machine code. The driver could do this too, but only in a context on the GPU."""
    options = f"-arch={architecture}", "--warn-on-spills"
    finished, code = _run_ptxas(_with_room(ptx, ()), *options)
    if crowded := re.findall(rb"spilled .* function '(.*?)'", finished.stderr.encode()):
        finished, code = _run_ptxas(_with_room(ptx, crowded), *options)
    if finished.returncode == 0:
        return code
    if f"'{architecture}' is not defined" in finished.stderr:
        return ptx  # a GPU newer than the assembler: its driver takes PTX
    raise SyclError(" ".join(finished.stderr.split())[:2000])


def _with_room(ptx: bytes, left_alone: Container[bytes]) -> bytes:
    """Left alone, ptxas delays a loop's loads to stay within 32 registers, which costs up to a
    fifth of its speed. With 64, the largest work-group still fits.
    """
    return _ENTRY.sub(lambda head: head[0] + b" .maxnreg 64" * (head[1] not in left_alone), ptx)


def _run_ptxas(ptx: bytes, *options: str) -> tuple[subprocess.CompletedProcess[str], bytes]:
    with os.fdopen(memory_file("ptx"), "w+b") as source:
        source.write(ptx)
        source.flush()
        with os.fdopen(memory_file("cubin"), "rb") as output:
            finished = subprocess.run(
                [require() / "bin/ptxas", *options, "/dev/stdin", "-o", "/dev/stdout"],
                stdin=source,
                stdout=output,
                stderr=subprocess.PIPE,
                encoding="utf-8",
                errors="replace",
            )
            return finished, output.read()
