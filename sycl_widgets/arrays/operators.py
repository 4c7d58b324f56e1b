"""What arrays on one device and on several share: reductions, and the refusal of arithmetic."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import numpy as np

from sycl_widgets import handovers

ELSEWHERE = "Write a kernel, or use dpnp or CuPy: xp = sw.array_namespace(); xp.from_dlpack(x)"

_BINARY = {
    **{"add": "+", "sub": "-", "mul": "*", "truediv": "/", "floordiv": "//", "mod": "%"},
    **{"pow": "**", "matmul": "@", "and": "&", "or": "|", "xor": "^"},
    **{"lshift": "<<", "rshift": ">>"},
}
_COMPARISONS = {"eq": "==", "ne": "!=", "lt": "<", "le": "<=", "gt": ">", "ge": ">="}
_UNARY = {"neg": "-", "pos": "+", "abs": "abs()", "invert": "~"}
# These would call our methods of the same names, with arguments that those do not take.
_ON_THE_HOST = {np.sum, np.min, np.max, np.amin, np.amax, np.reshape}


class Operators:
    __slots__ = ()

    def sum(self, *axis: object, **options: object) -> Any:
        """The sum of all elements, as a 0-d array. Small integers add up in 64 bits."""
        return handovers.reduce(self, "sum", axis, options)

    def min(self, *axis: object, **options: object) -> Any:
        """The least of all elements, as a 0-d array; NaN if there is one."""
        return handovers.reduce(self, "min", axis, options)

    def max(self, *axis: object, **options: object) -> Any:
        """The greatest of all elements, as a 0-d array; NaN if there is one."""
        return handovers.reduce(self, "max", axis, options)

    if not TYPE_CHECKING:

        def __getattr__(self, name: str) -> Any:
            if not name.startswith("_") and hasattr(np.ndarray, name):
                raise AttributeError(f"a sw.{type(self).__name__} has no {name}. {ELSEWHERE}")
            return object.__getattribute__(self, name)  # raises its own error

    def __array_function__(self, function: Any, _: Any, given: Any, named: Any) -> Any:
        """NumPy's functions work on a copy on the host."""
        if function in _ON_THE_HOST and given:
            given = (np.asarray(given[0]), *given[1:])
        return np.empty(0).__array_function__(function, (np.ndarray,), given, named)


def _refusal(symbol: str) -> Callable[..., Any]:
    def refuse(array: Any, *others: object) -> Any:
        # NumPy's arrays work on a copy on the host, and `x == None` is no arithmetic.
        if others and isinstance(others[0], np.ndarray | str | None):
            return NotImplemented
        one = "For its one number, use x.item(), which waits. " if array.size == 1 else ""
        raise TypeError(f"a sw.{type(array).__name__} has no operator {symbol}. {one}{ELSEWHERE}")

    return refuse


for _name, _symbol in (_BINARY | _COMPARISONS | _UNARY).items():
    setattr(Operators, f"__{_name}__", _refusal(_symbol))
for _name, _symbol in _BINARY.items():
    setattr(Operators, f"__r{_name}__", _refusal(_symbol))
