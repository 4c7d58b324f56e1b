"""The operations by which groups and atomics combine values."""

from __future__ import annotations

import functools
import math
import operator
from collections.abc import Callable
from typing import NamedTuple

from sycl_widgets.backends.cuda.nvvm.code import Value
from sycl_widgets.backends.cuda.nvvm.integers import maximum, minimum
from sycl_widgets.backends.cuda.nvvm.maths import libdevice


class Fold(NamedTuple):
    combine: Callable[[Value, Value], Value]
    identity: Callable[[int], float]  # from the width in bits

    def neutral(self, like: Value) -> Value:
        return like.like(self.identity(like.type.bits))


FOLDS = {
    **dict.fromkeys(("IAdd", "FAdd"), Fold(operator.add, lambda _: 0)),
    **dict.fromkeys(("IMul", "FMul"), Fold(operator.mul, lambda _: 1)),
    **dict.fromkeys(("BitwiseAnd", "LogicalAnd"), Fold(operator.and_, lambda _: -1)),
    **dict.fromkeys(("BitwiseOr", "LogicalOr"), Fold(operator.or_, lambda _: 0)),
    **dict.fromkeys(("BitwiseXor", "LogicalXor"), Fold(operator.xor, lambda _: 0)),
    "SMin": Fold(functools.partial(minimum, signed=True), lambda bits: (1 << bits - 1) - 1),
    "SMax": Fold(functools.partial(maximum, signed=True), lambda bits: 1 << bits - 1),
    "UMin": Fold(functools.partial(minimum, signed=False), lambda _: -1),
    "UMax": Fold(functools.partial(maximum, signed=False), lambda _: 0),
    "FMin": Fold(functools.partial(libdevice, "fmin"), lambda _: math.inf),
    "FMax": Fold(functools.partial(libdevice, "fmax"), lambda _: -math.inf),
}
