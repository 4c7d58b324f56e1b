"""Reading selectors and matching them: pure functions, which need no hardware."""

from sycl_widgets.selectors.matching import Record, filter_string, match
from sycl_widgets.selectors.parsing import MAX_LENGTH, parse
from sycl_widgets.selectors.syntax import (
    AFFINITY_DOMAINS,
    BACKENDS,
    DEVICE_TYPES,
    MAX_DOTS,
    NEXT_LEVEL,
    SPLIT_KINDS,
    Selector,
    Split,
    Step,
    Term,
    affinity_domain,
)

__all__ = [
    "AFFINITY_DOMAINS",
    "BACKENDS",
    "DEVICE_TYPES",
    "MAX_DOTS",
    "MAX_LENGTH",
    "NEXT_LEVEL",
    "SPLIT_KINDS",
    "Record",
    "Selector",
    "Split",
    "Step",
    "Term",
    "affinity_domain",
    "filter_string",
    "match",
    "parse",
]
