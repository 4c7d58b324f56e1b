"""Both grammars against a machine made of plain records."""

from dataclasses import dataclass

import pytest

from sycl_widgets.selectors import filter_string, match, parse


@dataclass(frozen=True)
class Record:
    id: str
    device_type: str
    fan_out: tuple = ()
    score: int = 300

    @property
    def backend(self):
        return self.id.partition(":")[0]

    def children(self):
        count, *rest = self.fan_out or (0,)
        return [Record(f"{self.id}.{n}", self.device_type, tuple(rest)) for n in range(count)]


ROOTS = [
    Record("level_zero:0", "gpu", (2, 2)),
    Record("level_zero:1", "gpu"),
    Record("opencl:0", "accelerator", score=-1),
    Record("opencl:1", "cpu", (2,)),
    Record("opencl:2", "gpu"),
    Record("cuda:0", "gpu"),
]


def ids(text, roots=ROOTS):
    return " ".join(record.id for record in match(parse(text), roots, Record.children))


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("opencl:*", "opencl:0 opencl:1 opencl:2"),
        ("*:gpu", "level_zero:0 level_zero:1 opencl:2 cuda:0"),
        ("*:1", "level_zero:1 opencl:1"),
        ("opencl:gpu,cpu", "opencl:1 opencl:2"),
        ("cuda:0;level_zero:1", "level_zero:1 cuda:0"),
        ("*:*.*", "level_zero:0.0 level_zero:0.1 opencl:1.0 opencl:1.1"),
        ("level_zero:0.1.*", "level_zero:0.1.0 level_zero:0.1.1"),
        ("level_zero:*,*.*", "level_zero:0 level_zero:0.0 level_zero:0.1 level_zero:1"),
        ("level_zero:0.1,0.0,0.1", "level_zero:0.1 level_zero:0.0"),
        ("level_zero:1.*", ""),
        ("level_zero:0.2", ""),
        ("opencl:1.0.0", ""),
        ("*:gpu;!cuda:*;!opencl:*", "level_zero:0 level_zero:1"),
        ("!*:gpu", "opencl:0 opencl:1"),
        ("opencl:*;!opencl:2", "opencl:0 opencl:1"),
        ("*:*.*;!*:cpu", "level_zero:0.0 level_zero:0.1"),
        ("level_zero:0.*.*;!level_zero:0.0", "level_zero:0.1.0 level_zero:0.1.1"),
        ("level_zero:0,0.*;!level_zero:0.1", "level_zero:0 level_zero:0.0"),
        ("cuda:0;!cuda:0", ""),
    ],
)
def test_oneapi_device_selector(text, expected):
    assert ids(text) == expected


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("cpu", "opencl:1"),
        ("level_zero", "level_zero:0 level_zero:1"),
        ("gpu:2", "opencl:2"),
        ("opencl:gpu:0", "opencl:2"),
        ("0:gpu:opencl", "opencl:2"),
        ("cuda,cpu", "opencl:1 cuda:0"),
        ("gpu:9", ""),
        ("2", "opencl:1"),  # the rejected accelerator is not counted
        ("accelerator:0", ""),
        ("gpu:0,1", "level_zero:0 level_zero:1"),  # one alternative does not renumber the next
        ("1,opencl:gpu:0", "level_zero:1 opencl:2"),
    ],
)
def test_filter_strings(text, expected):
    assert ids(text) == expected


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("level_zero:0,1", "level_zero:0 level_zero:1"),
        ("opencl:0", "opencl:0"),
        ("level_zero:gpu,cpu", "level_zero:0 level_zero:1"),
        ("hip:gpu,cpu", "opencl:1"),
        ("hip:0,1", ""),
        ("hip:*,cpu", ""),
    ],
)
def test_a_string_in_both_grammars(text, expected):
    assert ids(text) == expected


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ('ONEAPI_DEVICE_SELECTOR="opencl:1"', "opencl:1"),
        ("export ONEAPI_DEVICE_SELECTOR='*:cpu;cuda:*'\n", "opencl:1 cuda:0"),
        ("%env ONEAPI_DEVICE_SELECTOR = cuda:0", "cuda:0"),
        ("'oneapi_device_selector=cuda:0'", "cuda:0"),
        ("CPU", "opencl:1"),
        (" OpenCL : 1 . 0 ", "opencl:1.0"),
        ("\u201ccuda:0\u201d\u00a0", "cuda:0"),
        ("\ufeff`cuda`\r\n", "cuda:0"),
        ("level-zero:gpu", "level_zero:0 level_zero:1"),
        ("ext_oneapi_level_zero:gpu:1", "level_zero:1"),
        (";cuda:0,;", "cuda:0"),
        ("opencl::0", "opencl:1"),
        ("*:gpu:3", "cuda:0"),
        ("opencl:fpga", "opencl:0"),
        ("cuda:000000000000", "cuda:0"),
        ("[opencl:cpu][opencl:1]", "opencl:1"),
        ("[opencl:gpu][opencl:2] Intel(R) OpenCL Graphics, Arc 3.0 NEO [24.39/1]", "opencl:2"),
        ("[opencl:gpu:2]", "opencl:2"),  # where the filter string opencl:gpu:2 is no device
        ("[opencl:acc:0] Intel(R) FPGA Emulation", "opencl:0"),
        ("[ext_oneapi_level_zero:gpu:1]", "level_zero:1"),
        ("[level_zero:gpu]", "level_zero:0 level_zero:1"),
        ("[cuda:0]", "cuda:0"),
        ("[opencl:gpu][opencl:1]", ""),
    ],
)
def test_what_people_paste(text, expected):
    assert ids(text) == expected


@pytest.mark.parametrize("with_backend", [True, False])
@pytest.mark.parametrize("with_type", [True, False])
def test_filter_strings_round_trip(with_backend, with_type):
    roots = [root for root in ROOTS if root.score >= 0]
    for root in roots:
        assert ids(filter_string(root, roots, with_backend, with_type), roots) == root.id


def test_filter_strings_skip_rejected_devices():
    assert filter_string(ROOTS[2], ROOTS, True, True) is None
    assert filter_string(ROOTS[3], ROOTS, False, False) == "2"
