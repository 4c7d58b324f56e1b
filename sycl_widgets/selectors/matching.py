"""Which devices a selector names, and which filter string names a device."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from typing import Protocol, TypeVar

from sycl_widgets.selectors.syntax import Selector, Term


class Record(Protocol):
    """What matching needs to know of a root device."""

    @property
    def backend(self) -> str: ...

    @property
    def device_type(self) -> str: ...

    @property
    def score(self) -> int:
        """Negative if the default selector rejects it; filter strings then skip it."""


R = TypeVar("R", bound=Record)
# A root's place in the list, then a child's number for each dot.
Address = tuple[int, ...]


def match(
    selector: Selector,
    roots: Sequence[R],
    children_of: Callable[[R], Sequence[R]] = lambda _: (),
) -> list[R]:
    """The devices that `selector` names before its path, each once, in the runtime's order.

    `children_of` gives a device's children along the next affinity domain, if it has any.
    """
    for terms in selector.readings:
        discards = [
            (set(_match_roots(term, roots)), term.children) for term in set(terms) if term.discard
        ]
        found = {
            address: device
            for term in dict.fromkeys(terms)
            if not term.discard
            for index in _match_roots(term, roots)
            for address, device in _descend((index,), roots[index], term.children, children_of)
            if not any(_covers(*discard, address) for discard in discards)
        }
        if found:
            # Like the runtime: root by root, and within a root as the terms were written.
            return [found[address] for address in sorted(found, key=lambda address: address[0])]
    return []


def _match_roots(term: Term, roots: Sequence[Record]) -> list[int]:
    counts: dict[str, int] = {}
    indices = []
    for index, root in enumerate(roots):
        number = counts[root.backend] = counts.get(root.backend, -1) + 1
        if (
            term.backend in (None, root.backend)
            and term.device_type in (None, root.device_type)
            and term.number in (None, number)
            and (term.position is None or root.score >= 0)
        ):
            indices.append(index)
    return indices if term.position is None else indices[term.position : term.position + 1]


def _descend(
    address: Address,
    device: R,
    wanted: Sequence[int | None],
    children_of: Callable[[R], Sequence[R]],
) -> Iterator[tuple[Address, R]]:
    if not wanted:
        yield address, device
        return
    children = children_of(device)
    numbers = range(len(children))
    for number in numbers if wanted[0] is None else numbers[wanted[0] : wanted[0] + 1]:
        yield from _descend((*address, number), children[number], wanted[1:], children_of)


def _covers(roots: set[int], children: Sequence[int | None], address: Address) -> bool:
    """Whether a discard names the device at `address`, or one that it is a part of."""
    return (
        address[0] in roots
        and len(children) < len(address)
        and all(wanted in (None, n) for wanted, n in zip(children, address[1:], strict=False))
    )


def filter_string(
    device: R, roots: Sequence[R], include_backend: bool, include_device_type: bool
) -> str | None:
    """The filter string for a root, with the fields asked for. None if it is a rejected device."""
    if device.score < 0:
        return None
    term = Term(
        device.backend if include_backend else None,
        device.device_type if include_device_type else None,
    )
    peers = [roots[index] for index in _match_roots(term, roots) if roots[index].score >= 0]
    return ":".join(filter(None, (term.backend, term.device_type, str(peers.index(device)))))
