"""The limits that a user can move, each by an environment variable."""

from __future__ import annotations

import os

from sycl_widgets.errors import SyclError

DEFAULTS = {
    "SYCL_WIDGETS_COMPILE_SECONDS": 120,
    "SYCL_WIDGETS_COMPILE_MIB": 4096,
    "SYCL_WIDGETS_CHECK_SECONDS": 30,
    "SYCL_WIDGETS_CACHE_MIB": 512,
    "SYCL_WIDGETS_OUTPUT_MIB": 4,
}


def limit(variable: str) -> float:
    text = os.environ.get(variable, "").strip()
    try:
        value = float(text or DEFAULTS[variable])
    except ValueError:
        value = -1
    if not 0 <= value < 2**40:
        raise SyclError(
            f"{variable} is {text!r}, but must be a number such as {DEFAULTS[variable]}."
        )
    return value
