"""The child process: compiles the kernels of some seeds together, and judges each.

It prints a line of JSON before each launch and another after it, so its parent can tell which
kernel crashed or hung it.
"""

import json
import signal
import sys

import sycl_widgets as sw
from tests.generated.judging import judge, pin
from tests.generated.oracle import Oracle
from tests.generated.writing.dialects import OPENCL, SYCL
from tests.generated.writing.kernels import generate

_SECONDS_FOR_A_LAUNCH = 60  # it may have to wait for a build


def kernel_for(seed):
    return generate(seed, OPENCL if seed % 3 == 2 else SYCL)


def source_of(kernels):
    return kernels[0].dialect.preamble + "".join(kernel.text for kernel in kernels)


def _tell(kernel, **facts):
    print(
        json.dumps({"seed": kernel.seed, "language": kernel.dialect.language, **facts}), flush=True
    )


def _try(kernel, compiled, oracle, device, pin_every):
    verdict, expected = oracle.run(kernel)
    problem = judge(kernel, compiled, device, verdict, expected)
    is_pinned = not problem and kernel.seed % pin_every == 0 and pin(compiled, kernel.seed)
    if is_pinned and (problem := judge(kernel, compiled, device, verdict, expected)):
        problem = f"its pinned build {problem}"
    return {"verdict": verdict, "problem": problem, "is_pinned": is_pinned}


def _run(kernels, oracle, device, pin_every):
    """If they do not compile, the halves are tried, down to the kernel that is to blame."""
    left = list(kernels)
    try:
        module = sw.compile(source_of(left), lang=left[0].dialect.language, options=["-w"])
        while left:
            _tell(left[0])
            signal.alarm(_SECONDS_FOR_A_LAUNCH)
            facts = _try(left[0], module[left[0].name], oracle, device, pin_every)
            signal.alarm(0)
            _tell(left.pop(0), **facts)
    except sw.CompileError as error:
        signal.alarm(0)
        if len(left) == 1:
            _tell(left[0], verdict="unknown", problem=f"did not compile: {error}")
        else:
            _run(left[: len(left) // 2], oracle, device, pin_every)
            _run(left[len(left) // 2 :], oracle, device, pin_every)


def main(selector, pin_every, *seeds):
    with sw.using(selector):
        device = sw.active_device()
        kernels = [kernel_for(int(seed)) for seed in seeds]
        oracle = Oracle(kernels)
        for dialect in (SYCL, OPENCL):
            if alike := [kernel for kernel in kernels if kernel.dialect is dialect]:
                _run(alike, oracle, device, int(pin_every))


if __name__ == "__main__":
    main(*sys.argv[1:])
