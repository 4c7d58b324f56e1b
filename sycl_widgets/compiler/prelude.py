"""Picks the SYCL headers that a source needs. All of <sycl/sycl.hpp> takes over a second."""

from __future__ import annotations

import re

_MATHS = (
    "(a?(sin|cos|tan)h?(pi)?|atan2(pi)?|sincos|exp(2|10|m1)?|log(2|10|1p|b)?|pow[nr]?|r?sqrt|cbrt"
    "|hypot|f?(min|max|abs)|fma|fmod|fdim|floor|ceil|l?l?round|trunc|rint|erfc?|[lt]gamma|ldexp"
    "|frexp|modf|copysign|remainder|nextafter|rootn|fract|nan)f?"
    "|is(nan|inf|finite|normal)|signbit|clamp|mad|mix|sign|(smooth)?step|degrees|radians|dot|cross"
    "|(fast_)?(length|distance|normalize)|popcount|c[lt]z|rotate|mul_hi|select|(add|sub)_sat"
)

# A word in the source, and the headers that declare it. A miss costs only a second compile.
_NEEDS = [
    (re.compile(words), headers.split())
    for words, headers in {
        r"nd_\w+|\w*group\w*|this_\w+|access|device_event|\w+_ptr": "sycl/nd_item.hpp",
        rf"(?:{_MATHS})\(|M_\w+|INFINITY|NAN|cmath": "math.h algorithm sycl/builtins.hpp",
        r"(?:FLT|DBL|INT|UINT|LONG)_\w+|numeric_limits": "cfloat climits limits",
        r"half|vec|marray|(?:float|double|half|u?(?:char|short|int|long))(?:2|3|4|8|16)": (
            "sycl/half_type.hpp sycl/aliases.hpp sycl/vector.hpp sycl/marray.hpp "
            "sycl/detail/vector_convert.hpp"
        ),
        r"\w*bfloat16\w*": "sw/intel/bfloat16.hpp",
        r"complex": "complex",
        r"array": "array",
        r"bit_cast": "sycl/bit_cast.hpp",
        r"memcpy|memset": "cstring",
        r"atomic_ref|atomic_fence": "sycl/atomic_ref.hpp sycl/atomic_fence.hpp",
        r"group_barrier": "sycl/sub_group.hpp sycl/group_barrier.hpp",
        r"\w+_(?:over|of|from)_group|joint_\w+|group_broadcast|(?:shift|permute)_group_\w+": (
            "sycl/sub_group.hpp sycl/group_algorithm.hpp"
        ),
        r"sub_group|get_sub_group": "sycl/sub_group.hpp",
        r"\w+_ptr|address_space_cast": "sycl/multi_ptr.hpp sycl/pointers.hpp",
        r"this_work_item": "sycl/ext/oneapi/free_function_queries.hpp",
        r"SYCL_EXT_ONEAPI_FUNCTION_PROPERTY": "sycl/ext/oneapi/free_function_kernel_properties.hpp",
        r"group_local_memory\w*": "sycl/multi_ptr.hpp sycl/ext/oneapi/group_local_memory.hpp new",
        r"work_group_static": "sycl/ext/oneapi/work_group_static.hpp",
        r"work_group_memory": "sycl/ext/oneapi/experimental/work_group_memory.hpp",
        r"local_accessor": "sycl/accessor.hpp",
        r"reducer": "sw/reducer_parameter.hpp",
        r"random": "sw/random.hpp",
    }.items()
]

_OPENS_SYCL = re.compile(r"\busing\s+namespace\s+(?:\w*::)?sycl\s*;")
_USING_SYCL = "using namespace sycl"

_WITH_SHARED_STATE = [
    f"{name}("
    for name in ["rand", "srand", "random", "srandom", "drand48", "lrand48", "mrand48", "srand48"]
]
# These redefine names, so they come after every header that might use those names.
_REPLACEMENTS = {
    "printf": "sw/print.hpp",
    **dict.fromkeys(_WITH_SHARED_STATE, "sw/shared_state.hpp"),
}


def words_in(code: str) -> set[str]:
    """Each identifier; one that is called appears a second time, with its parenthesis."""
    found = re.findall(r"\b([A-Za-z_]\w*)(?:<[\w ]{1,40}>)?\s*(\(?)", code)
    words = {word for word, _ in found} | {word + called for word, called in found}
    return words | {_USING_SYCL} if _OPENS_SYCL.search(code) else words


def prelude(words: set[str], *, whole: bool) -> str:
    # Feature-test macros must be right, or an #ifdef would silently take the other branch.
    headers = ["cstdint", "sycl/feature_test.hpp", "sw/intel/wide_id.hpp", "sycl/item.hpp"]
    if whole:
        headers.append("sycl/sycl.hpp")
    for pattern, needed in _NEEDS:
        if any(map(pattern.fullmatch, words)):
            headers += needed
    if _USING_SYCL in words and "math.h" in headers:
        # Its ::sqrt(float) and the like would be ambiguous with SYCL's. ::abs(float) must stay.
        position = headers.index("math.h")
        headers[position : position + 1] = ["cmath", "stdlib.h"]
    headers += ["sw/entry.hpp", "sw/common.hpp"]
    headers += [header for word, header in _REPLACEMENTS.items() if word in words]
    includes = "".join(f"#include <{header}>\n" for header in dict.fromkeys(headers))
    # The precompiled part of a file ends at its first declaration.
    return includes + "namespace sw {}\n"
