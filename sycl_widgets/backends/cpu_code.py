"""What Intel's CPU driver has made of a kernel."""

from __future__ import annotations

import os
import re
import subprocess

from sycl_widgets.backends.interface import CodeFacts
from sycl_widgets.backends.memory_file import memory_file
from sycl_widgets.errors import SyclError

_ELF = b"\x7fELF"


def facts_in(log: str) -> CodeFacts:
    """Other drivers say none of this."""
    verdict = re.search(r'" was (?:not vectorized|successfully vectorized \((\d+)\))', log)
    if not verdict:
        return CodeFacts()
    gathers = sum(map(int, re.findall(r"(\d+) (?:gathers|scatters)", log)))
    return CodeFacts(int(verdict[1] or 1), gathers)


def disassembled(binary: bytes) -> str:
    """The driver's binary is an ELF file that holds another, with the code."""
    with os.fdopen(memory_file("kernel"), "w+b") as file:
        file.write(binary[binary.index(_ELF, 1) :])
        file.flush()
        command = ["objdump", "--disassemble", "--no-show-raw-insn", "-M", "intel", "/dev/stdin"]
        try:
            said = subprocess.run(command, stdin=file, capture_output=True, text=True, check=True)
        except (OSError, subprocess.CalledProcessError) as error:
            raise SyclError(
                f"showing a CPU's code takes objdump, which failed ({error}). Install binutils."
            ) from None
    # Each jump would repeat the kernel's symbol, which spells out all of its parameters.
    return re.sub(r"<_Z\w+", "<kernel", said.stdout.partition("section")[2].partition("\n\n")[2])
