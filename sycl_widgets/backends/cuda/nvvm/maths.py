"""The floating-point functions of OpenCL.std, over NVIDIA's libdevice."""

from __future__ import annotations

import functools
import math
from collections.abc import Callable

from sycl_widgets.backends.cuda.nvvm import types
from sycl_widgets.backends.cuda.nvvm.code import Value
from sycl_widgets.backends.cuda.nvvm.step import Handler, Step, by_lane
from sycl_widgets.backends.cuda.nvvm.types import BOOL, DOUBLE, FLOAT, HALF, I32, Type

_IN_LIBDEVICE = """acos acosh asin asinh atan atan2 atanh cbrt ceil copysign cos cosh cospi erf erfc
    exp exp2 exp10 expm1 fabs fdim floor fmax fmin fmod hypot ldexp lgamma log log2 log10 log1p logb
    pow remainder rint round rsqrt sin sinh sinpi sqrt tan tanh tgamma trunc"""
_FAST_IN_LIBDEVICE = "cos exp exp10 log log2 log10 sin tan"


def libdevice(name: str, x: Value, *others: Value, result: Type | None = None) -> Value:
    """It has no functions of halves, so those go through floats."""
    given = [each.resized(FLOAT) if each.type == HALF else each for each in (x, *others)]
    symbol = f"__nv_{name}{'' if x.type == DOUBLE else 'f'}"
    return x.code.call(result or given[0].type, symbol, *given).resized(result or x.type)


def magnitude(x: Value) -> Value:
    return libdevice("fabs", x)


def is_nan(x: Value) -> Value:
    return x.test("uno", x)


def is_infinite(x: Value) -> Value:
    return magnitude(x).test("oeq", math.inf)


def is_finite(x: Value) -> Value:
    return magnitude(x).test("olt", math.inf)


def sign_bit(x: Value) -> Value:
    return x.as_bits().test("slt", 0)


def fused(a: Value, b: Value, c: Value) -> Value:
    if a.type == HALF:
        return a.code.ptx(HALF, "fma.rn.f16 $0, $1, $2, $3", a, b, c, pure=True)
    # As libdevice has it. Many kernels need nothing else of that library, which takes time to read.
    return a.code.call(a.type, f"llvm.nvvm.fma.rn.{'d' if a.type == DOUBLE else 'f'}", a, b, c)


def _approximate(intrinsic: str, *arguments: Value) -> Value:
    return arguments[0].code.call(FLOAT, f"llvm.nvvm.{intrinsic}.approx.ftz.f", *arguments)


def _is_odd(n: Value) -> Value:
    return n.resized(BOOL)


def _clamp(x: Value, low: Value | float, high: Value | float) -> Value:
    return libdevice("fmin", libdevice("fmax", x, x.like(low)), x.like(high))


def _smoothstep(low: Value, high: Value, x: Value) -> Value:
    t = _clamp((x - low) / (high - low), 0, 1)
    return t * t * (t.like(3) - t * 2)


def _by_magnitude(predicate: str, tie: str, a: Value, b: Value) -> Value:
    first, second = magnitude(a), magnitude(b)
    otherwise = second.test(predicate, first).pick(b, libdevice(tie, a, b))
    return first.test(predicate, second).pick(a, otherwise)


def _next_after(x: Value, goal: Value) -> Value:
    bits = x.as_bits()
    moved = (x.test("olt", goal) ^ sign_bit(x)).pick(bits + 1, bits - 1)
    smallest = goal.as_bits() & 1 << x.type.bits - 1 | 1
    found = moved.unless(x.test("oeq", 0), smallest).cast("bitcast", x.type)
    return found.unless(x.test("oeq", goal), goal).unless(x.test("uno", goal), math.nan)


def _pown(x: Value, n: Value) -> Value:
    wide = x.resized(FLOAT) if x.type == HALF else x
    size = libdevice("pow", magnitude(wide), n.cast("sitofp", wide.type)).resized(x.type)
    return size.unless(_is_odd(n), libdevice("copysign", size, x))


def _powr(x: Value, y: Value) -> Value:
    return libdevice("pow", magnitude(x), y).unless(is_nan(y * libdevice("log2", x)), math.nan)


def _rootn(x: Value, n: Value) -> Value:
    size, degree = magnitude(x).resized(DOUBLE), n.cast("sitofp", DOUBLE)
    power = degree.like(1) / degree
    root = libdevice("pow", size, power)
    if x.type == DOUBLE:  # makes up for the rounding of the power
        lost = fused(-power, degree, degree.like(1)) * power * libdevice("log", size) * root
        root = is_finite(lost).pick(root + lost, root)
    root = root.resized(x.type)
    even = root.unless(x.test("olt", 0) | n.test("eq", 0), math.nan)
    return even.unless(_is_odd(n), libdevice("copysign", root, x))


def _ilogb(x: Value) -> Value:
    return libdevice("ilogb", x, result=I32).unless(is_nan(x), 2**31 - 1)


def _fract(x: Value) -> tuple[Value, Value]:
    whole = libdevice("floor", x)
    below_one = (x.like(1).as_bits() - 1).cast("bitcast", x.type)
    part = libdevice("fmin", x - whole, below_one).unless(x.test("ueq", 0), x)
    return part.unless(is_infinite(x), libdevice("copysign", x.like(0), x)), whole


def _modf(x: Value) -> tuple[Value, Value]:
    whole = libdevice("trunc", x)
    return libdevice("copysign", (x - whole).unless(is_infinite(x), 0), x), whole


def _frexp(x: Value) -> tuple[Value, Value]:
    exponent = (is_finite(x) & x.test("one", 0)).pick(_ilogb(x) + 1, 0)
    return libdevice("ldexp", x, -exponent), exponent


def _lgamma_r(x: Value) -> tuple[Value, Value]:
    pairs = libdevice("floor", x) * 0.5
    negative = sign_bit(x) & (pairs.test("one", libdevice("floor", pairs)) | x.test("oeq", 0))
    return libdevice("lgamma", x), negative.pick(x.code.number(I32, -1), 1)


def _remquo(x: Value, y: Value) -> tuple[Value, Value]:
    """OpenCL wants seven bits of the quotient, and libdevice gives three."""
    a, b = magnitude(x).resized(DOUBLE), magnitude(y).resized(DOUBLE)
    times = libdevice("fmod", a, b * 128) / b - libdevice("remainder", a, b) / b
    low = libdevice("rint", times).unless(is_nan(times), 0).cast("fptosi", I32) & 127
    return libdevice("remainder", x, y), low.unless(sign_bit(x) ^ sign_bit(y), -low)


_EXACT: dict[str, Callable[..., Value]] = {
    **{name: functools.partial(libdevice, name) for name in _IN_LIBDEVICE.split()},
    **{
        f"{name}pi": lambda *given, name=name: libdevice(name, *given) * (1 / math.pi)
        for name in ("acos", "asin", "atan", "atan2")
    },
    "tanpi": lambda x: libdevice("sinpi", x) / libdevice("cospi", x),
    "fma": fused,
    "mad": lambda a, b, c: a * b + c if a.type == HALF else fused(a, b, c),
    "divide": lambda a, b: a / b,
    "recip": lambda x: x.like(1) / x,
    "ilogb": _ilogb,
    "maxmag": functools.partial(_by_magnitude, "ogt", "fmax"),
    "minmag": functools.partial(_by_magnitude, "olt", "fmin"),
    "nan": lambda code: code.code.number(types.real(code.type.bits), math.nan),
    "nextafter": _next_after,
    "pown": _pown,
    "powr": _powr,
    "rootn": _rootn,
    "fclamp": _clamp,
    "degrees": lambda x: x * (180 / math.pi),
    "radians": lambda x: x * (math.pi / 180),
    "mix": lambda a, b, share: fused(b - a, share, a),
    "step": lambda edge, x: x.test("olt", edge).pick(x.like(0), 1),
    "smoothstep": _smoothstep,
    "sign": lambda x: libdevice("copysign", x.test("one", 0).pick(x.like(1), 0), x).unless(
        is_nan(x), 0
    ),
}

# What the hardware does in a step or two, for floats alone.
_NATIVE: dict[str, Callable[..., Value]] = {
    **{name: functools.partial(libdevice, f"fast_{name}") for name in _FAST_IN_LIBDEVICE.split()},
    "powr": functools.partial(libdevice, "fast_pow"),
    "exp2": functools.partial(_approximate, "ex2"),
    "sqrt": functools.partial(_approximate, "sqrt"),
    "rsqrt": functools.partial(_approximate, "rsqrt"),
    "divide": functools.partial(_approximate, "div"),
    "recip": lambda x: _approximate("div", x.like(1), x),
}

# Each stores its second result through its last operand.
_TWO_RESULTS: dict[str, Callable[..., tuple[Value, Value]]] = {
    "fract": _fract,
    "modf": _modf,
    "frexp": _frexp,
    "lgamma_r": _lgamma_r,
    "remquo": _remquo,
    "sincos": lambda x: (libdevice("sin", x), libdevice("cos", x)),
}


def _one_result(name: str, native: bool, step: Step) -> Value:
    quick = name in _NATIVE and step.type.scalar == FLOAT and (native or step.fast)
    return step.each_lane((_NATIVE if quick else _EXACT)[name], *step.values())


def _two_results(name: str, step: Step) -> Value:
    *given, target = step.values()
    firsts, seconds = zip(*(_TWO_RESULTS[name](*row) for row in by_lane(given)), strict=True)
    length = step.type.length
    target.store(
        step.code.assembled(types.vector(seconds[0].type, length), seconds)
        if length
        else seconds[0]
    )
    return step.code.assembled(step.type, firsts)


HANDLERS: dict[str, Handler] = {
    **{name: functools.partial(_one_result, name, False) for name in _EXACT},
    **{f"native_{name}": functools.partial(_one_result, name, True) for name in _NATIVE},
    **{name: functools.partial(_two_results, name) for name in _TWO_RESULTS},
    "FDiv": functools.partial(_one_result, "divide", False),
}
