"""A right kernel passes its check, and fails it without any one of its barriers or atomics."""

import functools
import re
from pathlib import Path

import numpy as np
import pytest

import sycl_widgets as sw
from benchmarks.dialects import in_opencl
from benchmarks.fresh_problems import written_afterwards
from benchmarks.problems import tuned_on
from sycl_widgets.algorithms import library

SOURCES = Path(__file__).parent / "sources"
BARRIER, ATOMIC, SECOND = "barrier", "Update it with", "No barrier reaches"
UNWRITTEN, FENCE = "nothing has written", "orders only local memory"

# What is said of each mutant, in the order of their numbers.
CASES = {
    "cpp:tree": [BARRIER, BARRIER],
    "cpp:through_global": [FENCE, BARRIER],
    "cpp:early_return": [BARRIER],
    "cpp:by_algorithm": [BARRIER],
    "cpp:in_sub_groups": [BARRIER] * 3,
    "cpp:histogram": [UNWRITTEN, "Only one", ATOMIC, "Only one", ATOMIC, "scope does not reach"],
    "cpp:last_group": ["race"] * 5,
    "cpp:locked": ["race"] * 2,
    "cpp:relay": [SECOND],
    "cpp:counted": ["Whichever comes last"],
    "cpp:own_bytes": [BARRIER],
    "cpp:unwanted": [UNWRITTEN, BARRIER, UNWRITTEN],
    "cpp:bit_fields": [BARRIER],
    "cpp:one_for_each_sub_group": ["Whichever comes last"],
    "cl:through_global": [FENCE, r"barrier\(CLK_GLOBAL_MEM_FENCE\)"],
    "cl:histogram": [UNWRITTEN, "Only one", "atomic_add", "Only one", "atomic_add"],
    "cl:copied": ["race"],
    "cl:vectors": [r"barrier\(CLK_LOCAL_MEM_FENCE\)"],
    "cl:apart": [BARRIER],
    "cl:swapped": [BARRIER],
    "cl:in_sub_groups": [BARRIER],
    "cl:locked": ["race"],
    "cl:parts": [BARRIER],
}


@pytest.fixture(autouse=True)
def on_cpu():
    with sw.using("cpu"):
        yield


@functools.cache
def module(suffix):
    text = (SOURCES / f"ordered.{suffix}").read_text()
    return sw.compile(text, lang="sycl" if suffix == "cpp" else "opencl", options="-w")


def check(case, without, groups=4):
    suffix, name = case.split(":")
    x, out = np.arange(64 * groups, dtype=np.int32), np.zeros(64 * groups, np.int32)
    launch = module(suffix)[name].check[sw.nd_range(x.size, 64)]
    launch(without, sw.local(128, np.int32), x, out)


@pytest.mark.parametrize("case", CASES)
def test_only_the_mutants_fail(case, capsys):
    check(case, 0)
    said = capsys.readouterr().out
    assert "no races" in said and "Note" not in said
    for without, cure in enumerate(CASES[case], 1):
        with pytest.raises(sw.KernelError, match=cure) as caught:
            check(case, without)
        assert isinstance(caught.value, sw.RaceError) == (cure != UNWRITTEN)


@pytest.mark.parametrize("case", ["cpp:last_group", "cpp:locked"])
def test_long_chains_of_atomics_are_followed_to_their_end(case, capsys):
    check(case, 0, groups=2000)
    assert "Note" not in capsys.readouterr().out


def mutants(body):
    for found in re.finditer(r"BARRIER;|ATOMIC_ADD\((.*), 1\);", body):
        plain = f"++{found[1]};" if found[1] else ""
        yield body[: found.start()] + plain + body[found.end() :]


def test_the_benchmarks_kernels_need_each_of_their_barriers_and_atomics():
    caught = 0
    for problem in (each for each in (*tuned_on(1), *written_afterwards(1)) if each.group):
        sizes = sw.nd_range([2 * n for n in problem.group[::-1]], problem.group[::-1])
        arguments = *problem.sizes.values(), *problem.inputs.values(), problem.out
        for body in (problem.body, *mutants(problem.body)):
            text = in_opencl(problem._replace(body=body), pinned=False)
            launch = sw.compile(text, lang="opencl").run.check[sizes]
            if body is problem.body:
                launch(*arguments)
                continue
            with pytest.raises(sw.RaceError):
                launch(*arguments)
            caught += 1
    assert caught >= 11


def test_our_own_algorithms_have_no_races(monkeypatch, capsys):
    launch, checked = sw.Kernel._launch, set()

    def check_first(kernel, device, sizes, arguments):
        if kernel.name not in checked:
            checked.add(kernel.name)
            kernel.check[sizes](*arguments)
        launch(kernel, device, sizes, arguments)

    monkeypatch.setattr(sw.Kernel, "_launch", check_first)
    library.kernels.cache_clear()  # a kernel that has run would take its shortcut
    x = sw.asarray(np.random.default_rng(0).integers(100, size=140_001, dtype=np.int8))
    for algorithm in (sw.cumsum, sw.sort, sw.bincount, sw.Array.sum):
        algorithm(x)
    assert capsys.readouterr().out.count("no races") == len(checked) >= 6
