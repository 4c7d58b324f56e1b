"""One kernel's text in SYCL, OpenCL C and CUDA, so that every contender runs the same code.

A body has X, Y and Z for its global id, the fastest axis first, LX and LY for its local id, GROUP
for its group's number, and BARRIER, LOCAL(type, name, size) and ATOMIC_ADD(place, amount).
"""

from __future__ import annotations

import re
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

_TYPES = {"float32": "float", "int32": "int", "uint8": "unsigned char"}

random = np.random.default_rng(0)


class Problem(NamedTuple):
    name: str
    body: str
    sizes: dict[str, int]  # the integer arguments
    inputs: dict[str, NDArray[Any]]
    out: NDArray[Any]
    range: tuple[int, ...]  # in SYCL's order
    group: tuple[int, ...] | None = None
    indices_from_data: bool = False


def floats(*shape: int) -> NDArray[Any]:
    return random.random(shape, np.float32)


def zeros(*shape: int, dtype: str = "f4") -> NDArray[Any]:
    return np.zeros(shape, dtype)


def _kernel(problem: Problem, head: str, space: str, names: dict[str, str], pinned: bool) -> str:
    def pointer(array: NDArray[Any], const: str) -> str:
        return f"{space}{const}{_TYPES[array.dtype.name]} *"

    parameters = [
        *(f"int {name}" for name in problem.sizes),
        *(pointer(array, "const ") + name for name, array in problem.inputs.items()),
        pointer(problem.out, "") + "out",
    ]
    macros = "".join(f"#define {name} {text}\n" for name, text in names.items())
    pins = "".join(f"{name} = {value};" for name, value in problem.sizes.items()) * pinned
    return f"{macros}{head}{', '.join(parameters)}) {{ {pins}\n{problem.body} }}"


def in_sycl(problem: Problem) -> str:
    rank = len(problem.range)
    own = "it.get_global_id({})" if problem.group else "it[{}]"
    names = {name: f"int({own.format(rank - 1 - n)})" for n, name in enumerate("XYZ"[:rank])}
    if problem.group:
        names |= {
            "LX": f"int(it.get_local_id({rank - 1}))",
            "LY": "int(it.get_local_id(0))",
            "GROUP": "int(it.get_group_linear_id())",
            "BARRIER": "sycl::group_barrier(it.get_group())",
        }
    if "LOCAL" in problem.body:
        names["LOCAL(type, name, size)"] = (
            "auto &name = "
            "*sycl::ext::oneapi::group_local_memory_for_overwrite<type[size]>(it.get_group())"
        )
    if "ATOMIC_ADD" in problem.body:
        names["ATOMIC_ADD(place, amount)"] = (
            "sycl::atomic_ref<int, sycl::memory_order::relaxed, sycl::memory_scope::device>(place)"
            ".fetch_add(amount)"
        )
    index = f"sycl::{'nd_item' if problem.group else 'id'}<{rank}> it, "
    body = re.sub(r"\b(min|max|sqrt|exp|fabs)\(", r"sycl::\1(", problem.body)
    return _kernel(problem._replace(body=body), f"SYCL_KERNEL void run({index}", "", names, False)


def in_opencl(problem: Problem, *, pinned: bool) -> str:
    names = {name: f"(int)get_global_id({axis})" for axis, name in enumerate("XYZ")} | {
        "LX": "(int)get_local_id(0)",
        "LY": "(int)get_local_id(1)",
        "GROUP": "(int)get_group_id(0)",
        "BARRIER": "barrier(CLK_LOCAL_MEM_FENCE)",
        "LOCAL(type, name, size)": "local type name[size]",
        "ATOMIC_ADD(place, amount)": "atomic_add(&place, amount)",
    }
    return _kernel(problem, "kernel void run(", "global ", names, pinned)


def in_cuda(problem: Problem, *, pinned: bool) -> str:
    """CUDA launches whole blocks, so a kernel without groups of its own starts with a test."""
    names = {n.upper(): f"int(blockIdx.{n} * blockDim.{n} + threadIdx.{n})" for n in "xyz"} | {
        "LX": "int(threadIdx.x)",
        "LY": "int(threadIdx.y)",
        "GROUP": "int(blockIdx.x)",
        "BARRIER": "__syncthreads()",
        "LOCAL(type, name, size)": "__shared__ type name[size]",
        "ATOMIC_ADD(place, amount)": "atomicAdd(&place, amount)",
    }
    beyond = " || ".join(
        f"{n} >= {size}" for n, size in zip("XYZ", problem.range[::-1], strict=False)
    )
    body = problem.body if problem.group else f"if ({beyond}) return;\n{problem.body}"
    return _kernel(
        problem._replace(body=body), 'extern "C" __global__ void run(', "", names, pinned
    )
