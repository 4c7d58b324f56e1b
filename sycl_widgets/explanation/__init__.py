"""`kernel.explain`: measures one launch on copies, and says why it is as fast as it is."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from sycl_widgets.explanation.gathering import gather
from sycl_widgets.explanation.report import Explanation
from sycl_widgets.kernels.definition import Definition


def explain(kernel: Definition, sizes: object, arguments: Sequence[Any]) -> Explanation:
    return Explanation(gather(kernel, sizes, arguments))
