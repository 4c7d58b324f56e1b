"""Joins the files in static/, because anywidget takes one module and one style sheet.

The modules end up in one scope, so their top-level names must differ, and each import must be
of the form `import { a, b } from "./name.js";`.
"""

from __future__ import annotations

import re
from graphlib import TopologicalSorter
from pathlib import Path

STATIC = Path(__file__).parent / "static"

_IMPORT = re.compile(r'^import \{[\w\s,]+\} from "\./(\w+\.js)";\n', re.MULTILINE)
_STYLE_SHEETS = ("theme.css", "icons.css", "controls.css", "tree.css", "panes.css")


def script() -> str:
    sources = {path.name: path.read_text("utf-8") for path in sorted(STATIC.glob("*.js"))}
    imports = {name: _IMPORT.findall(source) for name, source in sources.items()}
    order = TopologicalSorter(imports).static_order()
    return "\n".join(_IMPORT.sub("", sources[name]) for name in order)


def style_sheet() -> str:
    return "\n".join((STATIC / name).read_text("utf-8") for name in _STYLE_SHEETS)
