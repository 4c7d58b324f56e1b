"""Puts a fault into words."""

from __future__ import annotations

import math
import struct
from collections.abc import Sequence

from sycl_widgets.errors import BoundsError, KernelError
from sycl_widgets.reports import layout
from sycl_widgets.reports.legend import AXIS_SHIFT, REGION_SHIFT, Legend, Region, Site
from sycl_widgets.wording import quoted_line

_FAULT = struct.Struct("<Qqqq")
_FORMAT_1_ASSERTION = -1

_WITHOUT_ACCESS = {
    "division": "divided an integer by zero.",
    "collective": "waits in a work-group algorithm that others of its group do not reach, as if at "
    "a barrier. Each work-item must call it: give those with nothing to add a neutral value, "
    "such as 0 for a sum, and return only afterwards.",
    "undefined": "did what C++ leaves undefined, such as to use a null pointer or an unset "
    "variable.",
}


def fault_in(report: bytes, legends: Sequence[Legend]) -> KernelError:
    launch, mark, code, value = _FAULT.unpack_from(report, layout.FAULT_AT)
    legend = legends[launch]
    if mark != layout.FROM_GUARD:
        return _of_format_1(report, legend, mark, code, value)
    site = legend.sites[code % (1 << REGION_SHIFT)]
    who = f"work-item {_work_item(report, legend)}"
    if site.kind == "assertion":
        return KernelError(f"{legend.kernel}: assert({site.detail}) failed in {who}.{_quote(site)}")
    if site.kind == "subscript":
        said = f"{who} used an index outside an array of a fixed size."
        return BoundsError(f"{legend.kernel}: {said}{_quote(site)}")
    if site.kind in _WITHOUT_ACCESS:
        return KernelError(f"{legend.kernel}: {who} {_WITHOUT_ACCESS[site.kind]}{_quote(site)}")
    region = legend.regions[code % (1 << AXIS_SHIFT) >> REGION_SHIFT]
    if site.kind == "alignment":
        return KernelError(
            f"{legend.kernel}: {who} used an address in {region.name} that is no multiple of "
            f"{site.size} bytes, as the type that it was cast to needs. Use memcpy, or a "
            f"vector's load and store.{_quote(site)}"
        )
    words = [_word(report, layout.PACK_AT + 8 * place) for place in region.places]
    access = _access(site, region, words, code >> AXIS_SHIFT, value)
    return BoundsError(f"{legend.kernel}: {who} {access}{_quote(site)}")


def _word(report: bytes, offset: int) -> int:
    return int.from_bytes(report[offset : offset + 8], "little")


def _work_item(report: bytes, legend: Legend) -> str:
    rank = 1 + sum(bool(_word(report, layout.RANGE_AT + 8 * axis)) for axis in (1, 2))
    ids = [_word(report, layout.WORK_ITEM_AT + 8 * axis) for axis in range(rank)]
    return str(ids[0] if rank == 1 else tuple(ids if legend.first_axis_fastest else ids[::-1]))


def _quote(site: Site) -> str:
    return quoted_line(site.file, site.line, site.text)


def _access(site: Site, region: Region, words: list[int], axis: int, value: int) -> str:
    """`value` is an index on `axis`, which counts from 1, or else an offset in the site's units."""
    did = "read" if site.kind == "read" else "wrote"
    shape = words[: region.rank]
    first_row, rows = words[-2:] if region.rows_at else (0, shape[0] if shape else 0)
    row_size = region.item * math.prod(shape[1:])
    size = rows * row_size if shape else words[0] if words else region.size
    if not region.size and region.position is None:
        return f"{did} through {region.name}."
    if axis:
        index = value + first_row * (axis == 1)
        return _outside(did, region, axis - 1, index, shape[axis - 1])
    offset = value * site.unit
    if 0 <= offset <= size - max(site.size, 1):
        if site.kind == "write" and not region.writable:
            return f"wrote to {region.name}, which is const."
        if site.detail:
            return f"used an atomic on {region.name}; a GPU has them in global and local memory."
        if site.size:
            return f"{did} {region.name} through a pointer to another kind of memory."
    # A block of bytes has no elements of its own.
    item = site.size or 1 if region.item == 1 and region.position is None else region.item
    index = (max(offset, size) if offset >= 0 else offset) // item
    if region.rank == 1:
        return _outside(did, region, 0, index + first_row, shape[0])
    if not size and region.position is not None and not region.rank:
        return f"{did} index {index} of {region.name}, which is None or empty."
    flat = f", counting all of its shape {tuple(shape)} as one row" if shape else ""
    return f"{did} index {index} of {region.name}, which has size {size // item}{flat}."


def _outside(did: str, region: Region, axis: int, index: int, extent: int) -> str:
    if not 0 <= index < extent:
        where = f"on axis {axis} of" if region.rank > 1 else "of"
        return f"{did} index {index} {where} {region.name}, which has size {extent}."
    cure = (
        "and a view that is not const reaches no halo. Write only to the work-item's own row, and "
        "read other rows through a sw::view<const T>"
        if region.writable
        else "and beyond its halo. Scatter the array with a wider halo, or pass it unsharded"
    )
    return (
        f"{did} row {index} of {region.name}, which is outside the segment that asked for it, "
        f"{cure}. A work-item runs on the segment whose rows hold its first index."
    )


def _of_format_1(
    report: bytes, legend: Legend, position: int, axis: int, index: int
) -> KernelError:
    """Such a kernel checks its views and assertions by itself, and keeps no work-item."""
    if position == _FORMAT_1_ASSERTION:
        text = report[layout.WORK_ITEM_AT : layout.PRINTED_AT].decode(errors="replace")
        file, condition, _ = text.split("\0", 2)
        place = f"line {axis}" if file == "source" else f"line {axis} of {file}"
        return KernelError(f"{legend.kernel}: assert({condition}) failed on {place}.")
    region = next(region for region in legend.regions if region.position == position)
    access = _outside("used", region, axis, index, _word(report, layout.ALARM_AT))
    return BoundsError(f"{legend.kernel}: a work-item {access}")
