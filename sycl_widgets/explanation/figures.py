"""An explanation's two tables, as plain text that either drawing lays out."""

from __future__ import annotations

import math
from collections.abc import Iterator

from sycl_widgets.compiler.packing import packing_of
from sycl_widgets.compiler.signature import size_of
from sycl_widgets.explanation.counting import Traffic
from sycl_widgets.explanation.gathering import Facts
from sycl_widgets.explanation.reasons import lines_in_words
from sycl_widgets.presentation.units import readable_bytes, readable_rate
from sycl_widgets.wording import counted, plural


def in_users_order(facts: Facts, sizes: tuple[int, ...]) -> str:
    own = sizes if facts.signature.first_axis_fastest else sizes[::-1]
    return " \N{MULTIPLICATION SIGN} ".join(f"{size:,}" for size in own)


def figures(facts: Facts) -> Iterator[tuple[str, str]]:
    code, counts = facts.code, facts.counts
    size, items = in_users_order(facts, facts.group_size), math.prod(facts.group_size)
    yield "Work-group", f"{size} {plural(items, 'work-item')}; the range holds {facts.groups:,}"
    if facts.pins.width and not facts.device.handle.target.cpu:
        yield "Bands", f"each thread runs the work-items of {facts.pins.width} rows"
    if code.vector_width:
        gathers = f", with {counted(code.gathers, 'gather')} or {plural(code.gathers, 'scatter')}"
        wide = f"{code.vector_width} work-items wide{gathers * bool(code.gathers)}"
        yield "Vectors", wide if code.vector_width > 1 else "not vectorised"
    if code.registers is not None:
        spills = f"{readable_bytes(code.spilled_bytes)} spilled" if code.spilled_bytes else ""
        yield "Registers", f"{code.registers} for each work-item, {spills or 'no spills'}"
    if code.occupancy is not None:
        limit = f", limited by {code.occupancy_limit}" if code.occupancy < 1 else ""
        yield "Occupancy", f"{code.occupancy:.0%}{limit}"
    yield "Local memory", _size_for(facts.local_bytes, "work-group")
    yield "Private memory", _size_for(facts.private_bytes, "work-item")
    yield "Guards", _guards(facts)
    yield "Pinned", ", ".join(_pinned(facts)) or "nothing"
    rate = readable_rate(counts.operations / facts.seconds, "FLOP/s")
    operations = f"{counts.operations:,} floating-point, at {rate}"
    yield "Operations", operations if counts.operations else "none on floating-point numbers"
    read, written = (readable_bytes(counts.moved(kind)) for kind in ("read", "write"))
    distinct = readable_bytes(counts.distinct_bytes)
    yield "Global traffic", f"{read} read, {written} written; {distinct} without repeats"
    if counts.moved(is_local=True):
        read, written = (readable_bytes(counts.moved(k, is_local=True)) for k in ("read", "write"))
        yield "Local traffic", f"{read} read, {written} written"


def access_in_words(each: Traffic) -> str:
    array = each.array.strip("'")
    is_named = array != each.array
    verb = f"{'atomically ' * bool(each.site.detail)}{each.site.kind}s"
    return f"{verb} {array}{' (local)' * (each.is_local and is_named)}"


def _size_for(nbytes: int, owner: str) -> str:
    return f"{readable_bytes(nbytes)} for each {owner}" if nbytes else "none"


def _guards(facts: Facts) -> str:
    if facts.guards is None:
        return "none: it is unchecked"
    if not facts.guards:
        return "none left: each access was proved safe"
    return f"{counted(len(facts.guards), 'test')} left, on {lines_in_words(facts.guards)}"


def _pinned(facts: Facts) -> Iterator[str]:
    words, packing = dict(facts.pins.words), packing_of(facts.signature)
    sized = []
    for position, parameter in enumerate(facts.signature.parameters):
        start, name = packing.starts[position], parameter.name or f"argument {position + 1}"
        if parameter.kind != "value" and not parameter.reducer:
            sized += [name] * ((packing.sizes_at[position] or start + 1) in words)
        elif start in words:
            data = words[start].to_bytes(size_of(parameter.element), "little")
            yield f"{name} = {int.from_bytes(data, 'little', signed=parameter.element[0] == 'i')}"
    if math.prod(facts.pins.global_size or (0,)) > 1:
        yield "the range"
    if sized:
        yield f"the size{'s' * (len(sized) > 1)} of {', '.join(sized)}"
