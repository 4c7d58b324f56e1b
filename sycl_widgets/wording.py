"""Plurals, for messages in every layer."""


def plural(count: int, noun: str) -> str:
    """``(2, "slice")`` is ``slices``."""
    return noun if count == 1 else f"{noun}s"


def counted(count: int, noun: str, zero: str = "0") -> str:
    """``(2, "slice")`` is ``2 slices``."""
    return f"{f'{count:,}' if count else zero} {plural(count, noun)}"
