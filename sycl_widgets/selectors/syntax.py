"""The words of a selector, and what a selector is once it has been read."""

from __future__ import annotations

from typing import NamedTuple

BACKENDS = ("opencl", "level_zero", "cuda", "hip", "native_cpu", "offload")
DEVICE_TYPES = ("cpu", "gpu", "accelerator")
SPLIT_KINDS = ("parts", "units", "counts", "affinity")
AFFINITY_DOMAINS = ("numa", "l4_cache", "l3_cache", "l2_cache", "l1_cache", "next_partitionable")

# How other tools, and other versions of them, spell the same things.
_SYNONYMS = {
    **{f"ext_oneapi_{backend}": backend for backend in BACKENDS},
    **{f"l{level}": f"l{level}_cache" for level in (1, 2, 3, 4)},
    "levelzero": "level_zero",
    "acc": "accelerator",
    "fpga": "accelerator",
    "next": "next_partitionable",
}


def standard_spelling(word: str) -> str:
    word = word.lower().replace("-", "_")
    return _SYNONYMS.get(word, word)


def affinity_domain(word: str) -> str | None:
    """The domain that `word` spells, if any."""
    domain = standard_spelling(word.strip())
    return domain if domain in AFFINITY_DOMAINS else None


class Term(NamedTuple):
    """One alternative of either grammar. None stands for any."""

    backend: str | None = None
    device_type: str | None = None
    number: int | None = None  # counted within the back end
    position: int | None = None  # counted among the devices that match the other fields
    children: tuple[int | None, ...] = ()  # the numbers after the dots
    discard: bool = False


class Split(NamedTuple):
    """A way to split a device: one of `SPLIT_KINDS`, with its sizes or its domain."""

    kind: str
    sizes: tuple[int, ...] = ()
    domain: str = ""

    def __str__(self) -> str:
        return f"{self.kind}={self.domain or '+'.join(map(str, self.sizes))}"


# What a dot means.
NEXT_LEVEL = Split("affinity", domain="next_partitionable")
MAX_DOTS = 2  # as in ONEAPI_DEVICE_SELECTOR


class Step(NamedTuple):
    """One `/split/child` of a partition path. A child of None is every child."""

    split: Split
    child: int | None


class Selector(NamedTuple):
    """The first reading that matches anything names the devices, which `path` then splits."""

    readings: tuple[tuple[Term, ...], ...]
    path: tuple[Step, ...] = ()
