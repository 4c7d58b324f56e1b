"""What devices and groups offer as methods, though a layer above them does the work.

They cannot import that layer, so the package's `__init__`, which is above all, fills these in.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

scatter: Callable[[Any, Any, int], Any]
