"""OpenCL C that uses every built-in function and conversion, as rows of expressions.

Each table becomes a kernel that writes its expressions of a, b and c to one row for each work-item.
"""

import itertools
from typing import NamedTuple

INTEGERS = {
    **{"char": "i1", "uchar": "u1", "short": "i2", "ushort": "u2"},
    **{"int": "i4", "uint": "u4", "long": "i8", "ulong": "u8"},
}
FLOATS = {"half": "f2", "float": "f4", "double": "f8"}
DTYPES = INTEGERS | FLOATS
ROUNDINGS = ("", "_rte", "_rtz", "_rtp", "_rtn")


class Table(NamedTuple):
    given: str
    result: str
    expressions: list[str]
    ulps: int = 0  # how far two devices may be apart
    tame: bool = False  # whether it is defined only for moderate, positive numbers

    @property
    def source(self):
        count = len(self.expressions)
        stores = (f"out[{count} * i + {n}] = {text};" for n, text in enumerate(self.expressions))
        return f"""
            #pragma OPENCL EXTENSION cl_khr_fp16 : enable
            typedef {self.given} T; typedef {self.given}3 T3; typedef {self.given}4 T4;
            kernel void table(global const T *given, global {self.result} *out) {{
                size_t i = get_global_id(0);
                T a = given[3 * i], b = given[3 * i + 1], c = given[3 * i + 2], second;
                T3 u = vload3(i, given), v = u.zxy;
                T4 w = (T4)(u, a), seconds;
                int n = (int)(i % 9) - 4, k;
                ushort halves[8] __attribute__((aligned(16)));
                {" ".join(stores)}
            }}"""


def _calls(names, arguments):
    return [f"{name}({arguments})" for name in names.split()]


def _integers(type):
    unsigned = "u" + type.removeprefix("u")
    return [
        *_calls("abs clz ctz popcount", "a"),
        *_calls("abs_diff add_sat sub_sat hadd rhadd min max mul_hi rotate", "a, b"),
        *_calls("mad_hi bitselect select", "a, b, c"),
        *("clamp(a, min(b, c), max(b, c))", "a << b", "a >> b", "~a", "select(u, v, u).y"),
        *("a / (b & 62 | 1)", "a % (b & 62 | 1)", "(u < v).z", "add_sat(w, w.wzyx).y"),
        # The CPU's driver gets these two wrong for 64 bits.
        *([] if "long" in type else ["mad_sat(a, b, c)", f"shuffle(w, as_{unsigned}4(w)).y"]),
        f"shuffle2(w, ~w, as_{unsigned}4(w)).z",
        *([] if "long" in type else [f"upsample(a, ({unsigned})b) / 7"]),
        *(["mul24(a >> 9, b >> 9)", "mad24(a >> 9, b >> 9, c)"] if "int" in type else []),
        *("bit_reverse(a)", "bitfield_insert(a, b, i % 5, i % 4)"),
        *_calls("bitfield_extract_signed bitfield_extract_unsigned", "a, i % 5, 1 + i % 4"),
        *(["dot(w, w.wzyx)", "dot_acc_sat(w, w, ~dot(w, w.wzyx))"] if "char" in type else []),
        *([] if type == unsigned else ["any(u)", "all(u)"]),
    ]


def _conversions(type):
    """To every integer."""
    pairs = itertools.product(INTEGERS, ROUNDINGS if type in FLOATS else [""])
    # The CPU's driver does not make a NaN the zero that it should be, as a uint.
    given = {"uint": "isnan(a) ? 0 : a"} if type in FLOATS else {}
    return [f"convert_{to}_sat{how}({given.get(to, 'a')})" for to, how in pairs]


_EXACT = [
    *_calls("ceil floor trunc rint round fabs logb sign isnan isinf isfinite isnormal", "a"),
    *_calls("copysign fdim fmod remainder nextafter step", "a, b"),
    *_calls("fmax fmin maxmag minmag", "a, b"),
    *_calls("isequal isnotequal isless isgreaterequal islessgreater isordered isunordered", "a, b"),
    *("a + b", "a * b", "a / b", "-a", "signbit(a)", "ldexp(a, 5 * n)", "ilogb(a) % 1000"),
    *("fract(a, &second)", "second", "modf(a, &second)", "second", "frexp(a, &k)", "k"),
    *("modf(w, &seconds).y", "seconds.z", "bitselect(a, b, c)", "isless(u, v).y"),
]
_CLOSE = [
    *_calls("acos acosh acospi asin asinh asinpi atan atanh atanpi cbrt cos cosh cospi erf", "a"),
    *_calls("erfc exp exp2 exp10 expm1 log log2 log10 log1p sqrt rsqrt sin sinh sinpi tan", "a"),
    *_calls("tanh tanpi tgamma degrees radians", "a"),
    *_calls("atan2 atan2pi hypot pow powr", "a, b"),
    *("pown(a, n)", "rootn(a, n)", "sincos(a, &second)", "second", "fma(a, b, c)"),
]
_TAME = [
    *("dot(u, v)", "length(u)", "length(w)", "distance(u, -v)", "normalize(u).y", "length(a)"),
    *("cross(u, (T3)(0, -b, c)).x", "mix(a, a + b, (T)0.25)", "smoothstep(-a, b, c)"),
    *("clamp(a, b, b + c)", "mad(a, b, c)", "lgamma(a + 3)", "(lgamma_r(-a, &k), k)"),
    *("remquo(9 * a, b, &k)", "k % 8"),
]
_QUICK = [
    *(
        call
        for prefix in ("native_", "half_")
        for names, given in (
            ("exp exp2 exp10 recip rsqrt sqrt", "a"),
            ("log log2 log10", "a + 2"),
            ("cos sin tan", "a / 4"),
            ("divide powr", "a, b"),
        )
        for call in _calls(" ".join(prefix + name for name in names.split()), given)
    ),
    *("fast_length(u)", "fast_distance(u, -v)", "fast_normalize(u).z"),
]
_THROUGH_HALVES = [
    *(
        f"(vstore_half{mode}(a, 1, (half *)halves), vload_half(1, (half *)halves))"
        for mode in ROUNDINGS
    ),
    "(vstore_half3_rtp(u, 1, (half *)halves), vload_half3(1, (half *)halves).z)",
    "(vstorea_half3_rtz(u, 1, (half *)halves), vload_half(5, (half *)halves))",
]

TABLES = {
    **{type: Table(type, type, _integers(type)) for type in INTEGERS},
    **{f"saturated {type}": Table(type, "long", _conversions(type)) for type in DTYPES},
    **{
        f"rounded {type}": Table(
            type,
            "double",
            [f"convert_{to}{mode}(a)" for to in ("float", "double") for mode in ROUNDINGS],
        )
        for type in ("int", "uint", "long", "ulong", "double")
    },
    **{f"exact {type}": Table(type, type, _EXACT) for type in FLOATS},
    **{f"close {type}": Table(type, type, _CLOSE, 16) for type in FLOATS},
    **{f"tame {type}": Table(type, type, _TAME, 16, tame=True) for type in ("float", "double")},
    **{f"halves of {type}": Table(type, type, _THROUGH_HALVES) for type in ("float", "double")},
    "quick": Table("float", "float", _QUICK, 8192, tame=True),
}
