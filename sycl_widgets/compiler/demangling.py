"""C++ symbols as their source spelled them."""

from __future__ import annotations

import ctypes


def demangled(symbol: str) -> str:
    if not symbol.startswith("_Z"):
        return symbol
    library = ctypes.CDLL("libstdc++.so.6")
    demangle = library["__cxa_demangle"]
    demangle.restype = ctypes.POINTER(ctypes.c_char)
    found = demangle(symbol.encode(), None, None, None)
    if not found:
        return symbol
    text = ctypes.string_at(found).decode(errors="replace")
    library.free(found)
    return text
