"""What the numbers in a fault stand for. The guards write a legend for each kernel."""

from __future__ import annotations

from typing import Any, Literal, NamedTuple

# A fault's code holds the number of its site, of its region, and of its axis counted from 1.
REGION_SHIFT, AXIS_SHIFT = 16, 28

Kind = Literal[
    "read", "write", "subscript", "alignment", "division", "assertion", "collective", "undefined"
]


class Site(NamedTuple):
    """A place in a kernel where a work-item can fault."""

    kind: Kind
    file: str = ""  # empty for the source itself
    line: int = 0  # 0 if it is not known
    text: str = ""  # of that line
    unit: int = 1  # the bytes that the fault's offset counts in
    size: int = 0  # the bytes touched, if that is fixed, or the alignment needed
    detail: str = ""  # an assertion's condition; "atomic" for such an access


class Region(NamedTuple):
    """An argument or a variable. Sizes that differ between launches are words of the pack."""

    name: str  # as a message says it: "'x'", "a private array"
    item: int = 1  # the bytes of an element
    size: int = 0  # in bytes, if it is fixed
    size_at: int = 0
    shape_at: int = 0
    rank: int = 0
    rows_at: int = 0  # its first row and its number of rows, in a sharded launch
    writable: bool = True
    position: int | None = None  # among the parameters

    @property
    def places(self) -> list[int]:
        """The words of the pack that tell its size."""
        shape = range(self.shape_at, self.shape_at + self.rank + 2 * bool(self.rows_at))
        return [self.size_at] if self.size_at else list(shape)


class Access(NamedTuple):
    """An instruction that touches global or local memory."""

    site: Site
    regions: tuple[int, ...]  # those that it may touch


class Watched(NamedTuple):
    """What the numbers in a watched build's events and tallies stand for."""

    accesses: tuple[Access, ...] = ()
    local_regions: frozenset[int] = frozenset()


class Legend(NamedTuple):
    kernel: str
    first_axis_fastest: bool
    regions: tuple[Region, ...]
    sites: tuple[Site, ...]
    watched: Watched = Watched()
    guards: tuple[Site, ...] = ()  # one for each test that is left in the build
    pins: tuple[Any, ...] = ()  # the `Pins` that it was built with
