"""Finds the user's own headers, so that they count in the cache key and travel with a kernel."""

from __future__ import annotations

import os
import re
from collections.abc import Sequence
from pathlib import Path

from sycl_widgets._native import queue
from sycl_widgets.compiler.lexing import without_comments
from sycl_widgets.errors import CompileError

DEVICE_HEADERS = Path(queue.__file__).parent / "device"  # ours, installed beside the native modules
LARGEST_TOTAL = 64 << 20

_INCLUDE = re.compile(
    r"""(?: ^[ \t]*\#[ \t]*(?:include|include_next|import|(?P<embed>embed))\b | __has_include\s*\( )
        [ \t]* (?: "(?P<quoted>[^"\n]+)" | <(?P<angled>[^>\n]+)> )?""",
    re.VERBOSE | re.MULTILINE,
)


def collect_headers(
    text: str, directory: Path, search: Sequence[Path]
) -> tuple[tuple[tuple[str, str], ...], bool]:
    """Every header that `text` may reach under any #if, and whether that list is complete."""
    headers: dict[str, str] = {}
    complete = True
    room = LARGEST_TOTAL
    unread = [(text, directory)]
    while unread:
        text, beside = unread.pop()
        for match in _INCLUDE.finditer(without_comments(text) if "#" in text else ""):
            name = match["quoted"] or match["angled"]
            if not name or match["embed"]:
                complete = False
                continue
            folders = [beside, directory, *search] if match["quoted"] else search
            path = next((f / name for f in folders if os.path.isfile(f / name)), None)  # noqa: PTH113
            if path is None or (key := os.path.normpath(path)) in headers:
                continue
            room -= path.stat().st_size
            if room < 0:
                raise CompileError(f"the headers, with {path}, are over {LARGEST_TOTAL >> 20} MiB.")
            try:
                headers[key] = path.read_text("utf-8-sig", "replace")
            except OSError as error:
                raise CompileError(f"cannot read the header {path}: {error.strerror}.") from None
            unread.append((headers[key], path.parent))
    return tuple(headers.items()), complete
