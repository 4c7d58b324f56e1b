"""What groups, arrays and kernels offer as methods, though a layer above them does the work.

They cannot import that layer, so the package's `__init__`, which is above all, fills these in.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

scatter: Callable[[Any, Any, int], Any]
assign: Callable[[Any, Any], None]
reduce: Callable[[Any, str, tuple[object, ...], dict[str, object]], Any]
explain: Callable[[Any, Any, Any], Any]
