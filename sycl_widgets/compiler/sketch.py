"""A kernel's integers and branches without the rest, and what a build claims of them.

They are plain tuples, as a launch from the cache has to unpickle them. `bounds.pyx` reads them.
"""

from __future__ import annotations

from typing import NamedTuple

# A value's id, its form and bits, the ids of three operands (0 for none), and two numbers:
#   given, input   the interval that it lies in
#   below          lies from 0 to just below its operand, and at most at the second number
#   phi            if it is a counter, its operands are its start and its stride
#   ==, !=         if it ends a count, the third operand is the start, and the numbers are what is
#                  added to the counter before this test, and the stride
Node = tuple[int, str, int, int, int, int, int, int]
# The block that it leads to, the condition's truth on it or -1, and each phi there with its value.
Edge = tuple[int, int, tuple[tuple[int, int], ...]]
# Its nodes, its nearest dominator, the condition that it ends on or 0, and its edges.
Block = tuple[tuple[Node, ...], int, int, tuple[Edge, ...]]
# Blocks go by their place here, and come before their targets unless the edge closes a loop.
Sketch = tuple[Block, ...]
# A value, the least and most that it can be, whether it also never wraps around, and a topic.
Claim = tuple[int, int, int, bool, int]

# The places of the inputs that are no words of the pack, by axis, the fastest first.
GLOBAL_SIZE_AT, LOCAL_SIZE_AT = (-1, -2, -3), (-4, -5, -6)


class Claims(NamedTuple):
    sketch: Sketch
    inputs: tuple[tuple[int, int], ...]  # values, with their places
    claims: tuple[Claim, ...]
