"""Makes vectors, arrays and structs, and takes them apart."""

from __future__ import annotations

from collections.abc import Sequence

from sycl_widgets.backends.cuda.nvvm.code import Value
from sycl_widgets.backends.cuda.nvvm.step import Handler, Step

_ANY_LANE = 0xFFFFFFFF


def _extract(whole: Value, path: Sequence[int]) -> Value:
    for position in path:
        form = "extractelement {}, i32 {}" if whole.type.kind == "vector" else "extractvalue {}, {}"
        whole = whole.code.emit(whole.type.member(position), form.format(whole, position))
    return whole


def _insert(part: Value, whole: Value, path: Sequence[int]) -> Value:
    if len(path) > 1:
        part = _insert(part, _extract(whole, path[:1]), path[1:])
    return whole.with_part(path[0], part)


def _construct(step: Step) -> Value:
    parts = step.values()
    if step.type.kind == "vector":
        parts = [lane for part in parts for lane in part.lanes()]
    return step.code.assembled(step.type, parts)


def _shuffle_by_literals(step: Step) -> Value:
    lanes = step.value(0).lanes() + step.value(1).lanes()
    chosen = [lanes[0 if position == _ANY_LANE else position] for position in step.operands[2:]]
    return step.code.assembled(step.type, chosen)


def _shuffle_by_values(step: Step) -> Value:
    *sources, mask = step.values()
    length = sources[0].type.length

    def choose(position: Value) -> Value:
        within = position & length - 1
        found = [step.code.emit(step.type.scalar, f"extractelement {v}, {within}") for v in sources]
        return (position & length).test("eq", 0).pick(found[0], found[-1])

    return step.each_lane(choose, mask)


HANDLERS: dict[str, Handler] = {
    "CompositeConstruct": _construct,
    "CompositeExtract": lambda step: _extract(step.value(0), step.operands[1:]),
    "CompositeInsert": lambda step: _insert(step.value(0), step.value(1), step.operands[2:]),
    "VectorExtractDynamic": lambda step: step.code.emit(
        step.type, "extractelement {}, {}".format(*step.values())
    ),
    "VectorInsertDynamic": lambda step: step.code.emit(
        step.type, "insertelement {}, {}, {}".format(*step.values())
    ),
    "VectorShuffle": _shuffle_by_literals,
    **dict.fromkeys(("shuffle", "shuffle2"), _shuffle_by_values),
    **dict.fromkeys(("CopyObject", "CopyLogical", "ArithmeticFence"), lambda step: step.value(0)),
    "Undef": lambda step: Value(step.code, step.type, "undef"),
}
