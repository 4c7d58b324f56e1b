"""Puts a driver's build log into words that are about the user's kernel."""

from __future__ import annotations

import re

from sycl_widgets.compiler.demangling import demangled

_KNOWN = {
    r"__cxa_.*": "exceptions",
    r"_Z[nd][wal].*|malloc|calloc|free": "new, delete or malloc",
    r"__imf_.*": "sycl::ext::intel::math",
    r"__sycl_dynamicLocalMemory.*": "work-group scratch memory (take a sw.local argument)",
}
_PROGRESS = re.compile(r"(Compilation|Linking|Device build) (started|done)|Options used|remark:")


def explain(log: str) -> str:
    if missing := re.search(r"Symbols not found: \[ (.*?) \]", log):
        return lacking(missing[1].split(", "))
    if missing := re.search(r"nothing defines '(.*?)'", log):
        return lacking([missing[1]])
    lines = [line for line in log.splitlines() if line.strip() and not _PROGRESS.match(line)]
    return re.sub(r"_Z\d+__sycl_kernel_sw_entry\w+", "the kernel", "\n".join(lines))[:2000]


def lacking(symbols: list[str]) -> str:
    names = dict.fromkeys(map(_in_words, symbols))
    return f"it uses {', '.join(names)}, for which a device has no code."


def _in_words(symbol: str) -> str:
    for pattern, words in _KNOWN.items():
        if re.fullmatch(pattern, symbol):
            return words
    return demangled(symbol)
