"""The names that Tab offers in C++. Ours are read from the headers; a test compiles SYCL's."""

from __future__ import annotations

import functools
import re
from collections.abc import Iterator

from sycl_widgets.compiler.inputs import DEVICE_HEADERS
from sycl_widgets.compiler.lexing import code_only


def _words(text: str) -> list[str]:
    return text.split()


KEYWORDS = _words("""
    auto bool break case char const constexpr continue default double else float for if inline int
    long namespace return short size_t sizeof static static_cast struct switch template typename
    unsigned using void while""")
STARTERS = _words("SYCL_KERNEL sycl sw std assert printf")
OPENCL = _words("""
    kernel global local constant barrier get_global_id get_global_size get_group_id get_local_id
    get_local_size get_num_groups printf CLK_GLOBAL_MEM_FENCE CLK_LOCAL_MEM_FENCE""")

SYCL_ON_DEVICE = _words("""
    id item nd_item range group sub_group local_accessor multi_ptr atomic_ref atomic_fence half vec
    marray float2 float3 float4 double2 double4 int2 int4 bit_cast memory_order memory_scope
    group_barrier group_broadcast reduce_over_group inclusive_scan_over_group
    exclusive_scan_over_group any_of_group all_of_group none_of_group joint_reduce
    joint_inclusive_scan joint_exclusive_scan shift_group_left shift_group_right select_from_group
    permute_group_by_xor plus multiplies minimum maximum bit_and bit_or bit_xor logical_and
    logical_or abs acos asin atan atan2 cbrt ceil clamp clz copysign cos cosh cospi cross ctz
    distance dot erf erfc exp exp2 expm1 fabs floor fma fmax fmin fmod hypot isfinite isinf isnan
    ldexp length lgamma log log10 log1p log2 max min mix mul_hi normalize popcount pow pown rint
    round rsqrt select sign sin sincos sinh sinpi smoothstep sqrt step tan tanh tgamma trunc""")
SYCL_ON_HOST = _words("""
    queue handler event device platform context exception buffer accessor host_accessor stream
    nd_range reduction aspect read_only write_only read_write no_init endl malloc_device malloc_host
    malloc_shared free default_selector_v cpu_selector_v gpu_selector_v""")
SYCL_ENUMS = {
    "memory_order": _words("relaxed acquire release acq_rel seq_cst"),
    "memory_scope": _words("work_item sub_group work_group device system"),
    "address_space": _words("global_space local_space private_space generic_space"),
}
_OF_ANY_GROUP = _words("""
    get_group_id get_group_linear_id get_group_range get_local_id get_local_linear_id
    get_local_range get_local_linear_range leader""")
SYCL_MEMBERS = {
    "id": _words("get"),
    "range": _words("get size"),
    "item": _words("get_id get_linear_id get_range"),
    "nd_item": _words("""
        get_global_id get_global_linear_id get_global_range get_group get_group_linear_id
        get_group_range get_local_id get_local_linear_id get_local_range get_sub_group"""),
    "group": _OF_ANY_GROUP,
    "sub_group": [*_OF_ANY_GROUP, "get_max_local_range"],
    "local_accessor": _words("begin end get_range size"),
    "atomic_ref": _words("""
        compare_exchange_strong exchange fetch_add fetch_and fetch_max fetch_min fetch_or fetch_sub
        fetch_xor load store"""),
    "queue": _words("copy fill get_device memcpy memset parallel_for single_task submit wait"),
    "handler": _words("copy depends_on fill host_task memcpy parallel_for single_task"),
}

_DIRECTIVE = re.compile(r"^\s*#(?:.*\\\n)*.*", re.MULTILINE)
_CLASS = re.compile(r"\b(class|struct) (\w+)\s*(?:final\s*)?(?::[^:].*)?$", re.DOTALL)
_FUNCTION = re.compile(r"\b(?!decltype|__)(\w+)\s*\(")


def in_namespace(name: str, on_host_too: bool) -> list[str]:
    if name == "sw":
        return sorted(_ours())
    if name == "sycl":
        return sorted(SYCL_ON_DEVICE + SYCL_ON_HOST * on_host_too)
    return SYCL_ENUMS.get(name, [])


def members_of(name: str) -> list[str]:
    return _ours().get(name) or SYCL_MEMBERS.get(name, [])


@functools.cache
def _ours() -> dict[str, list[str]]:
    """Each class and function right inside `namespace sw`, with its public methods."""
    found: dict[str, list[str]] = {}
    for header in DEVICE_HEADERS.glob("sw/*.hpp"):
        code = _DIRECTIVE.sub("", code_only(header.read_text("utf-8")))
        inside = (body for head, body in _declarations(code) if head == "namespace sw")
        for head, body in _declarations("".join(inside)):
            if declared := _CLASS.search(head):
                methods = set(_public_methods(body, declared[1] == "struct"))
                found[declared[2]] = sorted(methods - {declared[2]})
            elif function := _function_in(head):
                found.setdefault(function, [])
    return found


def _public_methods(body: str, is_public: bool) -> Iterator[str]:
    for head, _ in _declarations(body):
        if label := re.match(r"(public|protected|private):", head):
            is_public = label[1] == "public"
        if is_public and (name := _function_in(head)):
            yield name


def _function_in(head: str) -> str | None:
    called = _FUNCTION.search(head)
    is_other = called and re.search(
        r"\b(operator|static_assert|using)\b|\bstatic\b.*=", head[: called.end()]
    )
    return called[1] if called and not is_other else None


def _declarations(code: str) -> Iterator[tuple[str, str]]:
    """Each one at the top of the code: what stands before its braces, and what is inside them."""
    start = opened = depth = 0
    for mark in re.finditer(r"[{};]", code):
        if depth == 0:
            opened = mark.start()
        depth += (mark[0] == "{") - (mark[0] == "}")
        if depth == 0:
            yield code[start:opened].strip(), code[opened + 1 : mark.start()]
            start = mark.end()
