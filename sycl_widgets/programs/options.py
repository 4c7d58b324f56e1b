"""Which of a user's options each half of a program gets, and which shape its prelude."""

from __future__ import annotations

import re
from collections.abc import Iterable
from pathlib import Path

from sycl_widgets.compiler.source import ANY_RANGE
from sycl_widgets.errors import CompileError

_CPU_INFO = Path("/proc/cpuinfo")
# Kernels are always optimised: nothing could step through them.
_HOST_ONLY = re.compile(r"-O.*|-g.*|-m.*|-pthread|-fopenmp-simd|-f(no-)?(pi[ce]|PI[CE])")
_LINKED_IN = re.compile(r"-pthread|-Ofast|-ffast-math")
_AS_IT_IS = re.compile(r"-fsycl(-unnamed-lambda|-targets=spir64|-id-queries-fit-in-int)?")
_OF_SYCL = re.compile(r"-f(no-)?sycl.*|-Xs.*")
_DEVICE_ONLY = re.compile(rf"{ANY_RANGE}|-fsycl-device-code-split=\w+")
_NEEDS_A_RUNTIME = re.compile(r"-[fq]openmp|-fsanitize=.*|-qmkl.*|-stdlib=.*")
_ABOUT_THE_USERS_TEXT = re.compile(
    r"-[IW].*|-w|-i(quote|system|dirafter|nclude|macros).*|--embed.*"
)
# Those that SYCL's or the system's headers may heed. Include guards look like them, but are none.
_LIBRARY_MACRO = re.compile(
    r"(?!\w*_(H|HPP|INCLUDED)_*\b)(_|SYCL_(?!KERNEL\b)|DPCPP_|ONEDPL_|PSTL_|TBB_|CL_|NDEBUG\b)"
)


def is_library_macro(name: str) -> bool:
    return bool(_LIBRARY_MACRO.match(name))


def own_macros(options: Iterable[str]) -> list[str]:
    """Those to define only after the headers, which then need no new compile for them."""
    return [o for o in options if o.startswith(("-D", "-U")) and not is_library_macro(o[2:])]


def refuse_unsupported(options: Iterable[str]) -> None:
    for option in options:
        is_known = _AS_IT_IS.fullmatch(option) or _DEVICE_ONLY.fullmatch(option)
        if _NEEDS_A_RUNTIME.fullmatch(option) or (_OF_SYCL.fullmatch(option) and not is_known):
            raise CompileError(
                f"{option} needs a SYCL compiler of your own: leave it out, or name one with "
                "--compiler."
            )


def cpu_meant_by(options: Iterable[str]) -> str:
    """This CPU's features, if the options ask for them. A cluster's nodes may share one cache."""
    if not any(option.endswith("=native") or option.lower() == "-xhost" for option in options):
        return ""
    return _CPU_INFO.read_text().partition("\nflags")[2].partition("\n")[0]


def for_host(options: Iterable[str]) -> list[str]:
    return ["-O2", *(o for o in options if not own_macros([o]) and not _AS_IT_IS.fullmatch(o))]


def for_device(options: Iterable[str]) -> list[str]:
    return [option for option in for_host(options) if not _HOST_ONLY.fullmatch(option)]


def for_linker(options: Iterable[str]) -> list[str]:
    return [option for option in options if _LINKED_IN.fullmatch(option)]


def for_prelude(options: Iterable[str]) -> list[str]:
    """Without those that a precompiled header is the same under."""
    return [option for option in for_host(options) if not _ABOUT_THE_USERS_TEXT.fullmatch(option)]
