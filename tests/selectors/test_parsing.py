"""Paths, and what is said about a selector that cannot be read."""

import re

import pytest
from hypothesis import given, settings

from sycl_widgets import SelectorError
from sycl_widgets.selectors import Split, Step, parse
from tests.support.selector_texts import any_text


def message(text):
    with pytest.raises(SelectorError) as caught:
        parse(text)
    return str(caught.value)


def test_a_path_is_a_list_of_splits():
    assert parse("opencl:0/COUNTS=1+3/1/units=1/*/ affinity = L3 /0/").path == (
        Step(Split("counts", (1, 3)), 1),
        Step(Split("units", (1,)), None),
        Step(Split("affinity", domain="l3_cache"), 0),
    )


def test_counts_may_be_written_as_the_magic_takes_them():
    assert parse("cpu/counts=1,3/0") == parse("cpu/counts=1+3/0")


def test_a_label_takes_a_path():
    assert parse("[opencl:cpu][opencl:0]/parts=2/1").path == parse("cpu/parts=2/1").path


@pytest.mark.parametrize(
    ("marked", "problem"),
    [
        ("|", "expected a device"),
        ("opencl:|gpuu", "expected a number, '*' or a device type"),
        ("  'opencl:0|x'", "expected ',', ';' or the end"),
        ("ONEAPI_DEVICE_SELECTOR=|opncl:0", "expected a back end"),
        ("*:0|x", "expected ',', ';' or the end"),
        ("gpu:|-1", "or a number"),
        ("cpu:|gpu", "the type is already 'cpu'"),
        ("!*:cpu;|*:gpu", "must come after"),
        ("opencl:0.0.0|.0", "two levels"),
        ("opencl:0.|", "a sub-device number"),
        ("opencl:|12345678901", "too large"),
        ("opencl:|\u0663", "expected a number"),
        ("level_zero:gpu:0,|1", "ambiguous"),
        ("cpu/|halves=2/0", "parts, units, counts, affinity"),
        ("cpu/parts=|two/0", "expected a number"),
        ("cpu/parts=2|", "'/*' for all"),
        ("cpu/affinity=|socket/0", "numa"),
        ("[opencl:gpu][|cuda:0]", "another back end"),
        ("[opencl:gpu:2|", "close the label"),
    ],
)
def test_an_error_points_at_the_character(marked, problem):
    text, position = marked.replace("|", ""), marked.index("|")
    heading, shown, caret, *_ = message(text).split("\n")
    assert f"character {position + 1}:" in heading
    assert problem in heading
    assert shown == f"  {text}"
    assert caret.index("^") == position + 2


@pytest.mark.parametrize(
    ("text", "cure"),
    [
        ("opencl:gpuu", "opencl:gpu"),
        ("level zero:gpu", "level_zero:gpu"),
        ("opencl cpu", "opencl:cpu"),
        ("gpu 1", "gpu:1"),
        ("gpu1", "gpu:1"),
        ("opencl:0 1", "opencl:0,1"),
        ("nvidia:1", "cuda:1"),
        ("level_zero:gpu:0,1", "level_zero:gpu:0,level_zero:gpu:1"),
        ("cpu;gpu", "cpu,gpu"),
        ("!cpu", "!*:cpu"),
        ("!*:cpu;*:*", "*:*;!*:cpu"),
        ("0.1", "*:0.1"),
        ("opencl:0.0,opencl:1.1", "opencl:0.0;opencl:1.1"),
        ("cpu/parts=2", "cpu/parts=2/0"),
        ("cpu/part=2/1", "cpu/parts=2/1"),
        ("cpu/parts 2/1", "cpu/parts=2/1"),
        ("cpu/numa/1", "cpu/affinity=numa/1"),
        ("gpu\uff1a1", "gpu:1"),
        ("SYCL_DEVICE_FILTER=opencl:gpu:2", "opencl:2"),
        ("<Device opencl:0/units=1/1: cpu, Xeon, 1 compute unit>", "opencl:0/units=1/1"),
        ("  cuda:0     gpu   NVIDIA H100", "cuda:0"),
    ],
)
def test_an_error_gives_the_spelling_that_works(text, cure):
    assert message(text).endswith(f"Did you mean '{cure}'?")


def test_several_lines_of_sycl_ls_are_not_taken_for_the_first():
    assert "one line" in message("[opencl:cpu][opencl:0] Xeon\n[opencl:gpu][opencl:1] Arc")


def test_a_long_selector_is_shown_around_its_mistake():
    _, shown, caret = message("cpu," * 500 + "?" + ",gpu" * 500).split("\n")
    assert len(shown) < 100
    assert shown[caret.index("^")] == "?"


def test_control_codes_do_not_reach_the_terminal():
    assert "\x1b" not in message("cpu\x1b[2J")


def test_over_4_kib_is_refused():
    assert parse("cpu," * 1024)
    assert "4,096" in message("cpu," * 1024 + " ")


@settings(derandomize=True, max_examples=600, deadline=None, database=None)
@given(any_text)
def test_any_text_is_read_or_refused_with_a_valid_suggestion(text):
    try:
        assert parse(text).readings
    except SelectorError as error:
        if cure := re.search(r"^Did you mean '(.*)'\?\Z", str(error), re.MULTILINE):
            parse(cure[1])
