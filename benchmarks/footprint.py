"""What the extension costs a notebook that is not using it: memory, and CPU time while idle."""

from __future__ import annotations

import subprocess
import sys

from benchmarks.harness import Comparison

_NOTEBOOK = """
import ctypes, sys, time, psutil
from IPython.core.interactiveshell import InteractiveShell
shell, me = InteractiveShell.instance(), psutil.Process()
def cpu_seconds(): return sum(sum(p.cpu_times()[:2]) for p in [me, *me.children()])
def show(what): print(f"- {what}: {me.memory_info().rss / 2**20:.0f} MiB", file=sys.stderr)
if sys.argv[1] == "bare":
    from sycl_widgets.backends.libraries import load_runtime
    load_runtime()
    from sycl_widgets._native.sycl_device import platforms
    assert platforms()
    show("IPython and the bare runtime, with its devices listed")
    sys.exit()
shell.run_cell("%load_ext sycl_widgets\\n%sycl_select cpu").raise_error()
show("IPython and the extension")
shell.run_cell("import sycl_widgets as sw; display(sw.Explorer())").raise_error()
show("With the explorer")
shell.run_cell("%%sycl_kernel\\nSYCL_KERNEL void k(sw::view<int> x) { x[0] = 1; }").raise_error()
shell.run_cell("x = sw.zeros(1, 'i4'); k(x); assert x.numpy()[0] == 1").raise_error()
time.sleep(2)
show("After a kernel")
(worker,) = me.children()
print(f"- Its compile worker: {worker.memory_info().rss / 2**20:.0f} MiB", file=sys.stderr)
before = cpu_seconds()
time.sleep(5)
print(f"- CPU time of both in 5 idle seconds: {cpu_seconds() - before:.2f} s", file=sys.stderr)
"""


def measure() -> list[Comparison]:
    """Its figures are no times, so it prints them itself."""
    for kind in ("bare", "whole"):
        command = [sys.executable, "-c", _NOTEBOOK, kind]
        print(subprocess.run(command, capture_output=True, text=True, check=True).stderr, end="")
    return []
