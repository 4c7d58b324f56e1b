"""The sentences that say why a launch is as fast as it is, the weightiest first."""

from __future__ import annotations

import math
from collections.abc import Iterable, Iterator

from sycl_widgets.explanation.counting import Traffic
from sycl_widgets.explanation.gathering import Facts
from sycl_widgets.presentation.units import readable_bytes, readable_rate
from sycl_widgets.reports.legend import Site
from sycl_widgets.wording import counted

_NEAR_THE_ROOF = 0.6
_SHORT_SECONDS = 10e-6
_WORTH_A_WORD = 0.05  # of the bytes in its kind of memory
_MUCH_REUSE = 16
_BANKS = 32


def verdict(facts: Facts) -> str:
    counts, roof = facts.counts, facts.roof
    if facts.seconds < _SHORT_SECONDS:
        return "This launch is so short that starting it takes much of the time. Give it more work."
    if not counts.distinct_bytes and not counts.operations:
        return "It touches no global memory and does no floating-point arithmetic."
    if counts.operations / roof.operations > counts.distinct_bytes / roof.nbytes:
        limit, unit, rate, most = "arithmetic", "FLOP/s", counts.operations, roof.operations
    else:
        limit, unit, rate, most = "memory", "B/s", counts.distinct_bytes, roof.nbytes
    said = (
        f"It reaches {readable_rate(rate / facts.seconds, unit)}, {_share(facts):.0%} of the "
        f"{readable_rate(most, unit)} that this device's {limit} allows."
    )
    if _share(facts) > 1.1 and limit == "memory":
        return f"{said} Its arrays fit in a cache, which is faster than that."
    if _share(facts) >= _NEAR_THE_ROOF:
        less = "move fewer bytes" if limit == "memory" else "do fewer operations"
        return f"{said} To go much faster, it must {less}."
    return said


def reasons(facts: Facts) -> list[str]:
    is_near = _share(facts) >= _NEAR_THE_ROOF
    return [*_of_addresses(facts), *(() if is_near else _of_the_rest(facts))]


def lines_in_words(sites: Iterable[Site]) -> str:
    places = sorted({(site.file, site.line) for site in sites if site.line})
    named = [f"{line} of {file}" if file else str(line) for file, line in places]
    return f"line{'s' * (len(named) > 1)} {', '.join(named)}" if named else "a line that is unknown"


def _share(facts: Facts) -> float:
    counts, roof = facts.counts, facts.roof
    least = max(counts.operations / roof.operations, counts.distinct_bytes / roof.nbytes)
    return least / facts.seconds


def _of_addresses(facts: Facts) -> Iterator[str]:
    counts, told = facts.counts, set()
    for each in sorted(counts.traffic, key=lambda each: -each.nbytes):
        matters = each.nbytes >= _WORTH_A_WORD * counts.moved(is_local=each.is_local)
        if each.pattern.is_slow and matters and (each.array, each.pattern) not in told:
            told.add((each.array, each.pattern))
            if cure := _cure(each, facts):
                place = lines_in_words([each.site])
                yield f"{place[0].upper()}{place[1:]} {each.site.kind}s {each.array} {cure}"


def _cure(each: Traffic, facts: Facts) -> str:
    kind, stride = each.pattern
    apart = f"neighbouring work-items are {stride:,} elements apart"
    if each.is_local:
        if facts.device.handle.target.cpu or kind == "field" or math.gcd(stride, _BANKS) < 4:
            return ""
        return (
            f"with bank conflicts: {apart}, and so queue for the same banks of local memory. Make "
            "its rows one element longer."
            if stride
            else ""
        )
    if kind == "transposed":
        if len(facts.sizes) == 1:
            return (
                f"down a column: {apart}, each in a row of its own. Store the array transposed, or "
                "give each work-item a column."
            )
        fastest = "dimension 0" if facts.signature.first_axis_fastest else "the last dimension"
        return (
            f"with a transposed index: {apart}, down a column. Work-items are neighbours along "
            f"{fastest} of the range, so that should be the array's last index. If another "
            "access needs it the other way round, go through a tile in local memory."
        )
    return {
        "strided": f"in strides: {apart}, so most of each cache line goes unused at that moment.",
        "field": "one field at a time, and so with gaps. An array for each field has none.",
        "scattered": "at scattered addresses. Sorting the work by address may bring them together.",
    }[kind]


def _of_the_rest(facts: Facts) -> Iterator[str]:
    code, counts, units = facts.code, facts.counts, facts.device.max_compute_units
    if code.vector_width == 1 and facts.signature.dimensions != 0:
        yield (
            "It was not vectorised, so a core runs one work-item at a time. Pointers to private "
            "arrays, unusual loops and vec_type_hint can each prevent that."
        )
    lanes = code.vector_width or max(facts.device.info.get("sub_group_sizes", (1,)))
    along = facts.group_size[0] if code.vector_width else math.prod(facts.group_size)
    if along < lanes and facts.groups > 1:
        yield (
            f"Its work-groups have only {counted(along, 'work-item')} side by side, and this "
            f"device runs {lanes} at once. Make them wider."
        )
    if facts.groups < units and facts.signature.dimensions != 0:
        yield (
            f"It has {counted(facts.groups, 'work-group')} for {units} compute units, so the rest "
            "of them stay idle."
        )
    if atomics := [each for each in counts.traffic if _queues_up(each)]:
        yield (
            f"On {lines_in_words(each.site for each in atomics)} the work-items queue for an "
            "atomic at one address. Combine their values first, as sw::reducer does."
        )
    if counts.moved(is_local=True) >= 2 * counts.operations > _MUCH_REUSE * counts.distinct_bytes:
        yield (
            f"It moves {counts.moved(is_local=True) / counts.operations:.1f} bytes of local memory "
            "for each operation. Work out several results in each work-item, so that one load "
            "serves them all."
        )
    elif counts.moved() >= _MUCH_REUSE * counts.distinct_bytes > 0:
        yield (
            f"It asks for each byte of global memory {counts.moved() / counts.distinct_bytes:,.0f} "
            "times on average, and leans on the caches for that. Use a value more often once it is "
            "loaded: keep a tile in local memory, or work out several results in each work-item."
        )
    if code.spilled_bytes:
        yield (
            f"It needs more registers than there are, so {readable_bytes(code.spilled_bytes)} of "
            "each work-item's variables go to memory. Keep fewer values at a time."
        )
    if code.occupancy is not None and code.occupancy < 0.5:
        yield (
            f"Because of {code.occupancy_limit}, a compute unit holds only {code.occupancy:.0%} of "
            "the work-items that it could, which leaves fewer to run while others wait for memory."
        )
    if counts.operations_on_doubles * 10 > counts.operations:
        yield (
            f"{counts.operations_on_doubles / counts.operations:.0%} of its operations are on "
            "doubles, which are slower than the floats of the roof. A constant such as 0.5 is a "
            "double, and 0.5f a float."
        )
    if facts.guards:
        yield (
            f"Guards remain on {lines_in_words(facts.guards)}, where an index could not be proved "
            "safe from the launch's sizes."
        )


def _queues_up(each: Traffic) -> bool:
    is_shared = each.site.detail == "atomic" and each.pattern.kind == "same"
    return is_shared and each.site.kind == "write" and not each.is_local
