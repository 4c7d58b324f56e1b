"""A source as a program's compilers are given it."""

from __future__ import annotations

import json
from collections.abc import Iterable
from pathlib import Path

from sycl_widgets.compiler import cell_headers
from sycl_widgets.compiler.source import Source
from sycl_widgets.programs.tools import Workplace


def numbered(source: Source) -> str:
    """Its text under its own name, which then stands in messages, in __FILE__ and in assertions."""
    return f"#line 1 {json.dumps(source.name, ensure_ascii=False)}\n{source.text!s}\n"


def on_disk(options: Iterable[str], source: Source, place: Workplace) -> list[str]:
    """Those options for a compiler that reads only real files, which cells' headers become."""
    for path, text in source.headers.items():
        file = Path(f"{place.folder}{path}")
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text(text or "", encoding="utf-8")
    virtual = f"-iquote{cell_headers.FOLDER}"
    return [f"-iquote{place.folder}{cell_headers.FOLDER}" if w == virtual else w for w in options]
