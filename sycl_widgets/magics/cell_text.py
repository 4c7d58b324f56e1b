"""The body of a C++ cell, with its lines numbered as the editor numbers them."""

from __future__ import annotations

from IPython.core.interactiveshell import InteractiveShell


def numbered_as_typed(shell: InteractiveShell, body: str) -> str:
    """Blank lines stand for the magic's own, and for those above it that IPython took off."""
    history = shell.history_manager
    typed = history.input_hist_raw[-1] if history else ""
    above = typed.rpartition(body.rstrip() or "\0")[0]
    return "\n" * (above.count("\n") if "%%sycl" in above else 1) + body
