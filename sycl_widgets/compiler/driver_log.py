"""Puts a driver's build log into words that are about the user's kernel."""

from __future__ import annotations

import re

from sycl_widgets.compiler.demangling import demangled

HEAP = r"_Z[nd][wal].*|malloc|calloc|free"
STREAMS = r"_ZSt4(cout|cerr|clog)|_ZNSo\w+|_ZSt\w*basic_ostream\w*"
_KNOWN = {
    r"__cxa_.*": "exceptions",
    HEAP: "new, delete or malloc",
    r"__imf_.*": "sycl::ext::intel::math",
    STREAMS: "C++ streams",
}
_PROGRESS = re.compile(r"(Compilation|Linking|Device build) (started|done)|Options used|remark:")


def explain(log: str, code: bytes) -> str:
    """`code` is the SPIR-V that the driver failed on, as it was before the guards."""
    if missing := re.search(r"Symbols not found: \[ (.*?) \]|nothing defines '(.*?)'", log):
        from sycl_widgets.compiler.spirv.uses import quote_first_use
        from sycl_widgets.spirv.binary import parse

        symbols = (missing[1] or missing[2]).split(", ")
        return lacking(symbols) + quote_first_use(parse(code), symbols)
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
