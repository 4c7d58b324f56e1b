"""Plurals and quoted lines, for messages in every layer."""


def plural(count: int, noun: str) -> str:
    """``(2, "slice")`` is ``slices``."""
    return noun if count == 1 else f"{noun}s"


def counted(count: int, noun: str, zero: str = "0") -> str:
    """``(2, "slice")`` is ``2 slices``."""
    return f"{f'{count:,}' if count else zero} {plural(count, noun)}"


def quoted_line(file: str, number: int, text: str) -> str:
    """To end a message with. `file` is empty for the source itself, and `number` 0 if unknown."""
    if not number:
        return ""
    if not text.strip():
        return f" That is on line {number} of {file or 'its source'}."
    return f"{f' In {file}:' if file else ''}\n{number:5} | {text}"
