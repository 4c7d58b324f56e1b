"""Hypothesis strategies for selectors: well-formed ones, near misses and plain noise."""

from hypothesis import strategies as st

_DEVICES = ["cpu", "gpu", "*:*", "opencl:3", "*:*.*", "opencl:0.1.2", "!*:gpu", "[opencl:cpu:2]"]
_PIECES = [
    *_DEVICES,
    *":;,.!*/=+[]- '\"\n\0",
    *("opencl", "level-zero", "cuda", "parts", "units", "counts", "affinity", "numa"),
    *("0", "1", "3", "17", "9" * 12, "\u00b2", "\u0130", "\ud800", "ONEAPI_DEVICE_SELECTOR="),
]

_number = st.sampled_from(["0", "1", "2", "3", "8", "999999999"])
_split = st.one_of(
    st.tuples(st.sampled_from(["parts=", "units="]), _number).map("".join),
    st.lists(_number, min_size=1, max_size=3).map(lambda sizes: "counts=" + "+".join(sizes)),
    st.sampled_from(["affinity=numa", "affinity=l3_cache", "affinity=next"]),
)
_step = st.tuples(st.just(""), _split, st.sampled_from(["*", "0", "1", "5"])).map("/".join)
_path = st.tuples(st.sampled_from(_DEVICES), st.lists(_step, max_size=3).map("".join)).map("".join)

any_text = st.one_of(_path, st.lists(st.sampled_from(_PIECES), max_size=8).map("".join), st.text())
