"""A kernel while it is being written, and what is known at one place in it."""

import itertools
import random
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

DEEPEST = 3


class Argument(NamedTuple):
    name: str
    declaration: str
    data: np.ndarray
    role: str  # "input", "output", "local" or "value"


class Pointer(NamedTuple):
    """A work-item may use `length` elements from `text[first]` on, without a race."""

    text: str
    length: int
    space: str  # OpenCL's word for it; none if it is generic
    roots: frozenset  # the arrays that it may point into
    is_writable: bool = False
    has_neighbours: bool = False  # whether a small overrun is a race, or ends in another member
    is_aligned: bool = False  # for a vector of four
    first: int = 0

    @property
    def start(self):
        return f"({self.text} + {self.first})" if self.first else self.text


@dataclass
class Draft:
    name: str
    random: random.Random
    dialect: object
    launch: object
    makers: dict  # those of statements, with their weights. One that does not apply returns None
    has_stray_barriers: bool  # then work-items fall out of step, and must not share anything
    arguments: list = field(default_factory=list)
    pointers: list = field(default_factory=list)
    arrays: dict = field(default_factory=dict)
    helpers: list = field(default_factory=list)
    opening: list = field(default_factory=list)
    closing: list = field(default_factory=list)
    slips: list = field(default_factory=list)
    numbers: object = field(default_factory=itertools.count)

    def new_name(self, stem):
        return f"{stem}{next(self.numbers)}"

    def take(self, name, declaration, role, shape):
        data = np.random.default_rng(self.random.getrandbits(32)).integers(1, 2**32, shape, "u4")
        self.arguments.append(Argument(name, declaration, data, role))


class Scope(NamedTuple):
    draft: Draft
    pointers: tuple = ()
    counters: tuple = ()  # the name of each loop's, and a number that it stays below
    depth: int = 0
    is_uniform: bool = True  # whether all of a group's work-items that are left come here together
    in_helper: bool = False  # there the kernel's arrays are out of sight

    @property
    def random(self):
        return self.draft.random

    def pick(self, *choices):
        return self.random.choice(choices)

    def chance(self, probability):
        return self.random.random() < probability

    def statement(self, makers=None):
        makers = makers or self.draft.makers
        while True:
            (maker,) = self.random.choices(list(makers), list(makers.values()))
            if text := maker(self):
                return text

    def block(self, *, pointer=None, counter=None, is_uniform=True):
        """A statement or two, one level further in."""
        inner = self._replace(
            pointers=self.pointers + (pointer,) * bool(pointer),
            counters=self.counters + (counter,) * bool(counter),
            depth=self.depth + 1,
            is_uniform=self.is_uniform and is_uniform,
        )
        return "\n".join(inner.statement() for _ in range(self.pick(1, 1, 2)))


def nesting(maker):
    """For the maker of a statement that holds others."""
    return lambda scope: maker(scope) if scope.depth < DEEPEST else None


def in_kernel(maker):
    """For the maker of a statement that needs more than a helper is given."""
    return lambda scope: None if scope.in_helper else maker(scope)
