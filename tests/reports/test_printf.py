import ctypes
import struct

import pytest
from hypothesis import given
from hypothesis import strategies as st

from sycl_widgets.reports.printf import printed_text


def recorded(*values):
    codes = {int: "q", float: "d"}
    return (
        b"".join(
            b"s" + v.encode() + b"\0"
            if isinstance(v, str)
            else codes[type(v)].encode() + struct.pack(codes[type(v)], v)
            for v in values
        )
        + b"."
    )


@given(
    st.sampled_from(["", "-", "+", "0", " "]),
    st.sampled_from(["", "3", "12"]),
    st.one_of(
        st.tuples(st.sampled_from(["d", "ld", "lld", "i"]), st.integers(-(2**31), 2**31 - 1)),
        st.tuples(st.sampled_from(["f", ".2f", "e", ".0E", "g"]), st.floats(-1e20, 1e20)),
    ),
)
def test_agrees_with_the_c_library(flag, width, conversion):
    template, value = f"<%{flag}{width}{conversion[0]}>", conversion[1]
    expected = ctypes.create_string_buffer(200)
    as_c = ctypes.c_double(value) if isinstance(value, float) else ctypes.c_long(value)
    ctypes.CDLL(None).snprintf(expected, 200, template.encode(), as_c)
    assert printed_text(recorded(template, value)) == expected.value.decode()


@pytest.mark.parametrize(
    ("call", "text"),
    [
        (("%u %lx %p", -1, -1, 255), "4294967295 ffffffffffffffff 0xff"),
        (("%*.*f|%-4s|", 6, 1, 2.25, "é"), "   2.2|é   |"),
        (("%d %f %s", 1.5, 2, 3), "1.5 2.000000 3"),
        (("%d and %d, 100%", 1), "1 and %d, 100%"),
        (("%n%999999999999d", 1, 2), "1" + "2".rjust(4096)),
    ],
)
def test_odd_and_wrong_formats(call, text):
    assert printed_text(recorded(*call)) == text
