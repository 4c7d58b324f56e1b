"""Numbers as people read them."""

from __future__ import annotations

from collections.abc import Sequence


def readable_bytes(count: int) -> str:
    """``1536`` is ``1.5 KiB``."""
    return _scaled(count, 1024, ("B", "KiB", "MiB", "GiB", "TiB", "PiB", "EiB"))


def readable_rate(per_second: float, unit: str) -> str:
    """``(2.5e9, "B/s")`` is ``2.5 GB/s``."""
    return _scaled(per_second, 1000, [prefix + unit for prefix in ("", "k", "M", "G", "T", "P")])


def readable_seconds(seconds: float) -> str:
    """``7.2e-6`` is ``7.2 µs``."""
    return _scaled(seconds * 1e9, 1000, ("ns", "µs", "ms", "s"))


def _scaled(value: float, step: int, units: Sequence[str]) -> str:
    power = 0
    while power < len(units) - 1 and round(value / step**power) >= step:
        power += 1
    value /= step**power
    digits = f"{value:.0f}" if value >= 100 else f"{value:.3g}"
    return f"{digits} {units[power]}"
