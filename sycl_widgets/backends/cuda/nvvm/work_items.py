"""SPIR-V's built-in variables: where a work-item is in its launch."""

from __future__ import annotations

from collections.abc import Callable, Sequence

from sycl_widgets.backends.cuda.nvvm.code import Code, Value
from sycl_widgets.backends.cuda.nvvm.integers import minimum
from sycl_widgets.backends.cuda.nvvm.names import BUILT_INS, unsupported
from sycl_widgets.backends.cuda.nvvm.types import I32, I64, Type

WARP_SIZE = 32
# No register holds the rank of the range, so every function takes it as a last parameter.
RANK = "%rank"


def _axes(code: Code, register: str) -> list[Value]:
    return [code.special_register(f"{register}.{axis}") for axis in "xyz"]


def _wide_axes(code: Code, register: str) -> list[Value]:
    return [axis.resized(I64) for axis in _axes(code, register)]


def _global_id(code: Code) -> list[Value]:
    parts = (_wide_axes(code, register) for register in ("ctaid", "ntid", "tid"))
    return [group * size + own for group, size, own in zip(*parts, strict=True)]


def _global_size(code: Code) -> list[Value]:
    parts = (_wide_axes(code, register) for register in ("nctaid", "ntid"))
    return [groups * size for groups, size in zip(*parts, strict=True)]


def _linear(index: Sequence[Value], sizes: Sequence[Value]) -> Value:
    return (index[2] * sizes[1] + index[1]) * sizes[0] + index[0]


def place_in_group(code: Code, index: Sequence[Value] = ()) -> Value:
    """Of the work-item with that local id, or else of this one."""
    return _linear(index or _axes(code, "tid"), _axes(code, "ntid"))


def group_size(code: Code) -> Value:
    x, y, z = _axes(code, "ntid")
    return x * y * z


def own_lane(code: Code) -> Value:
    return code.special_register("laneid")


def own_warp(code: Code) -> Value:
    return place_in_group(code) / WARP_SIZE


def warp_count(code: Code) -> Value:
    return (group_size(code) + (WARP_SIZE - 1)) / WARP_SIZE


def _own_warp_size(code: Code) -> Value:
    return minimum(group_size(code) - own_warp(code) * WARP_SIZE, WARP_SIZE, False)


def existing_lanes(code: Code) -> Value:
    return code.number(I32, -1) >> code.number(I32, WARP_SIZE) - _own_warp_size(code)


def lanes(code: Code, relation: str) -> Value:
    """A bit for each lane that is "lt", "le", "eq", "ge" or "gt" this one."""
    return code.ptx(I32, f"mov.u32 $0, %lanemask_{relation}", pure=True)


_COMPONENTS: dict[str, Callable[..., Sequence[Value]]] = {
    "NumWorkgroups": lambda code: _axes(code, "nctaid"),
    "WorkgroupId": lambda code: _axes(code, "ctaid"),
    "LocalInvocationId": lambda code: _axes(code, "tid"),
    **dict.fromkeys(("WorkgroupSize", "EnqueuedWorkgroupSize"), lambda code: _axes(code, "ntid")),
    "GlobalInvocationId": _global_id,
    "GlobalSize": _global_size,
    "GlobalOffset": lambda code: [code.number(I32, 0)],
    "GlobalLinearId": lambda code: [_linear(_global_id(code), _global_size(code))],
    "LocalInvocationIndex": lambda code: [place_in_group(code)],
    "WorkDim": lambda code: [Value(code, I32, RANK)],
    "SubgroupSize": lambda code: [_own_warp_size(code)],
    "SubgroupMaxSize": lambda code: [code.number(I32, WARP_SIZE)],
    **dict.fromkeys(("NumSubgroups", "NumEnqueuedSubgroups"), lambda code: [warp_count(code)]),
    "SubgroupId": lambda code: [own_warp(code)],
    "SubgroupLocalInvocationId": lambda code: [own_lane(code)],
    "SMID": lambda code: [code.ptx(I32, "mov.u32 $0, %smid")],
    **{
        f"Subgroup{how.title()}Mask": lambda code, how=how: [
            lanes(code, how) & existing_lanes(code)
        ]
        for how in ("eq", "ge", "gt", "le", "lt")
    },
}


def padded(type: Type, components: Sequence[Value]) -> Value:
    """A value of that type, in which the components that are not given are zero."""
    given = [component.resized(type.scalar) for component in components]
    return given[0].code.assembled(type, given + [given[0].like(0)] * (type.length - len(given)))


def built_in(code: Code, number: int, type: Type) -> Value:
    """The address of a copy, which the optimiser sees through."""
    if number not in BUILT_INS:
        raise unsupported(f"SPIR-V's built-in variable {number}")
    place = code.allocate(type)
    with code.at_start():
        place.store(padded(type, _COMPONENTS[BUILT_INS[number]](code)))
    return place
