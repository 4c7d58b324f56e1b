"""A built program: its output, its end and its device, from Python, a notebook and a shell."""

import os
import pickle
import re
import subprocess
import sys
from pathlib import Path

import pytest

import sycl_widgets as sw
from tests import simulated_cuda, simulated_driver
from tests.programs.watching import has_ended
from tests.support.kernel import Kernel

BEHAVING = Path(__file__).with_name("sources") / "behaving.cpp"
RUN = f"""
import pathlib, warnings
def run(*args, **options):
    with warnings.catch_warnings(record=True) as said:
        warnings.simplefilter("always")
        try:
            output = sw.run(pathlib.Path({str(BEHAVING)!r}), args=args, **options).stdout
        except sw.SyclError as error:
            output = f"{{type(error).__name__}}: {{error}}"
    return [output, *(str(each.message) for each in said)]
"""


def run(*args):
    return sw.run(BEHAVING, args=args)


def test_arguments_stay_text():
    words = ["a b", "$(echo hi); `x` > y", "", "*", "--", "é"]
    assert run("echo", *words, 3).stdout == "".join(f"[{word}]\n" for word in [*words, 3])


def test_the_two_streams_stay_apart_and_there_is_no_input():
    output = run("both")
    assert (output.stdout, output.stderr) == ("out € \ufffd\n", "err\n")
    assert run("read").stdout == "nothing"


@pytest.mark.parametrize(
    ("what", "sentence", "returncode", "stdout"),
    [
        ("status", r"ended with status 3\.\nIt printed:\nso far", 3, "so far\n"),
        ("throw", "did not catch sycl::exception: No device of .*\n.*hides the rest", -6, ""),
        ("unhandled", "has no async_handler for this error: late", -6, ""),
        ("throw_int", r"did not catch int\.", -6, ""),
        ("crash", "ended by SIGSEGV: it touched memory that is not its own", -11, "before\n"),
        ("assert", r"the assertion `argc == 99` failed at behaving\.cpp:18\.", -6, ""),
    ],
)
def test_a_failure_is_a_sentence_with_the_output(what, sentence, returncode, stdout):
    with pytest.raises(sw.ProgramError, match=sentence) as caught:
        run(what)
    error = pickle.loads(pickle.dumps(caught.value))
    assert (error.returncode, error.stdout) == (returncode, stdout)


def test_runaway_output_meets_its_limit(monkeypatch):
    monkeypatch.setenv("SYCL_WIDGETS_OUTPUT_MIB", "0.25")
    with pytest.raises(sw.ProgramError, match=r"limit of 0\.25 MiB of output") as caught:
        run("flood")
    assert len(caught.value.stdout) == 2**18
    assert len(str(caught.value)) < 3000


def test_a_child_that_is_left_behind_holds_nothing_up():
    assert has_ended(run("leave").stdout.split()[1])


@pytest.mark.skipif(not os.sched_getaffinity(0) >= {0, 1}, reason="the topology uses cores 0 and 1")
def test_a_slice_of_the_cpu_is_the_programs_device():
    cores, shares = os.sched_getaffinity(0), []
    for half in sw.Device("cpu").partition(parts=2):
        with sw.using(half):
            assert run("device").stdout.endswith(f":{half.max_compute_units}")
            shares.append(set(map(int, run("cores").stdout.split())))
    assert shares[0].isdisjoint(shares[1])
    assert os.sched_getaffinity(0) == cores


def test_a_default_queue_gets_the_active_device_or_says_what_it_got():
    run("echo")  # so that the other process finds it compiled
    devices = ["opencl:1", "opencl:0.1", "opencl:0.1.3", "opencl:3/units=4/1"]
    found = simulated_driver.run(
        f"{RUN}\nresult = [run('device')]\nfor device in {devices}:\n"
        "    with sw.using(device): result.append(run('device'))"
    )
    assert found == [
        ["Simulated Max 1550:128"],
        ["Simulated Max 1100:48"],
        ["Simulated Max 1550:64"],
        ["Simulated Max 1550:16"],
        [
            "Simulated Server CPU:16",
            "a program cannot be given opencl:3/units=4/1 alone, so it gets all of opencl:3.",
        ],
    ]


def test_programs_cannot_see_nvidia_gpus():
    code = f"{RUN}\nresult = [run('device')]\nsw.select('cuda:0')\nresult.append(run('device'))"
    (device, remark), (refusal,) = simulated_cuda.run(code)
    assert device.startswith(sw.Device("cpu").name)
    assert re.fullmatch(
        r"A default queue gets opencl:0 \(.*\), as programs cannot see cuda:0\.", remark
    )
    assert refusal.startswith("DeviceNotFoundError: a program cannot run on cuda:0")
    assert "Select opencl:0" in refusal


@pytest.fixture(scope="module")
def kernel():
    with Kernel(cwd=BEHAVING.parent) as kernel:
        kernel.run("%load_ext sycl_widgets\n%sycl_select cpu\nimport numpy as np")
        yield kernel


def test_a_cell_is_built_and_run_with_its_options_and_arguments(kernel):
    cell = kernel.run(
        "%%sycl \u2013DN={3 + 4} -- \u201ca b\u201d '$(x)' # a comment\n#include <cstdio>\n"
        'int main(int, char **v) { printf("%d %s %s %d", N, v[1], v[2], __LINE__); }'
    )
    assert (cell.stdout, cell.stderr) == ("7 a b $(x) 3", "")
    assert kernel.complete("%%sycl --comp") == ["%%sycl --compiler"]


def test_a_cell_fails_with_its_own_line_numbers_or_with_a_sentence(kernel):
    cell = kernel.execute("\n%%sycl\nint main() {\n  oops;\n}")
    assert cell.text.count("error:") == 1
    assert cell.traceback.startswith("CompileError: cell:4:3: error: use of undeclared identifier")
    cell = kernel.execute("%sycl behaving.cpp -- status")
    assert cell.stdout == "so far\n"
    assert cell.stderr.startswith("A cell has no input for std::cin")
    assert cell.traceback == "ProgramError: the program ended with status 3."


def test_output_comes_at_once_and_an_interrupt_ends_the_whole_family(kernel):
    request = kernel.start("%sycl behaving.cpp -- hang")
    kernel.wait_for_output(request, "started")
    kernel.interrupt()
    cell = kernel.finish(request)
    assert cell.error.startswith("KeyboardInterrupt")
    assert all(map(has_ended, cell.stdout.split()[:2]))


def test_a_header_cell_serves_programs_and_rebuilds_kernels(kernel):
    kernel.run("%%sycl_header inner.h\n#define STEP 1")
    header = '%%sycl_header lib/step.h\n#include "inner.h"\ntypedef {} number;'
    kernel.run(header.format("int"))
    kernel.run(
        '%%sycl_kernel\n#include <sw/kernel.hpp>\n#include "lib/step.h"\n'
        "SYCL_KERNEL void add(sycl::id<1> i, number *x) { x[i] += STEP; }"
    )
    kernel.run(
        '%%sycl_kernel --lang opencl\n#include "inner.h"\n'
        "kernel void put(global int *x) { *x = STEP; }"
    )
    program = '%%sycl\n#include "lib/step.h"\nint main() { return STEP; }'
    assert "status 1" in kernel.execute(program).error
    kernel.run("held, x = [add], np.zeros(1, 'i4')\nfor _ in range(3): add[1](x)")

    kernel.run("%%sycl_header inner.h\n#define STEP 10")
    assert kernel.value("held[0][1](x) or int(x[0])") == 13
    assert kernel.value("put[1](x) or int(x[0])") == 10
    assert "status 10" in kernel.execute(program).error

    kernel.run(header.format("int wrong"))
    for failing in ("add[1](x)", program):
        assert "step.h:3:18: error: expected ';'" in kernel.execute(failing).error
    assert kernel.value("repr(add)") == "<kernel add[n](x)>"
    kernel.run(header.format("float"))
    assert "float32" in kernel.execute("add[1](x)").error
    assert kernel.value("add[1](y := np.float32([0.5])) or float(y[0])") == 10.5
    assert "cannot name a header" in kernel.execute("%%sycl_header ../up.h\nint x;").text


def test_a_kernel_cell_points_to_the_magic_that_fits(kernel):
    assert "put it under %%sycl," in kernel.execute("%%sycl_kernel\nint main() {}").error
    assert "%%sycl_header NAME" in kernel.execute("%%sycl_kernel\nint f() { return 1; }").error


def test_a_program_ends_with_its_notebook(kernel):
    request = kernel.start("%sycl behaving.cpp -- hang")
    kernel.wait_for_output(request, "started")
    printed = next(m for m in kernel._unread["iopub"] if "started" in m["content"].get("text", ""))
    program, child = map(int, printed["content"]["text"].split()[:2])
    os.kill(child, 9)  # it has a session of its own
    os.kill(kernel.manager.provisioner.pid, 9)
    assert has_ended(program)


def command(*words, **options):
    words = [sys.executable, "-m", "sycl_widgets", *words]
    return subprocess.run(words, capture_output=True, text=True, **options)


def test_run_from_a_shell_passes_on_arguments_input_and_status():
    assert command("run", BEHAVING, "--", "echo", "-h", "--").stdout == "[-h]\n[--]\n"
    assert command("run", BEHAVING, "--", "read", input="x").stdout == "something"
    done = command("run", BEHAVING, "--", "crash")
    assert done.returncode == 139
    assert done.stderr.startswith("ProgramError: the program was ended by SIGSEGV")


def test_ending_the_command_ends_the_program():
    words = [sys.executable, "-m", "sycl_widgets", "run", BEHAVING, "--", "wait"]
    with subprocess.Popen(words, stdout=subprocess.PIPE) as shell:
        program = int(shell.stdout.readline())
        shell.terminate()
    assert (shell.returncode, has_ended(program)) == (143, True)


def test_ending_the_command_in_its_build_leaves_no_files(tmp_path):
    os.mkfifo(never := tmp_path / "never")
    (tmp_path / "a.cpp").write_text(f"#ifndef __SYCL_DEVICE_ONLY__\n#include <{never}>\n#endif")
    words = [sys.executable, "-m", "sycl_widgets", "run", tmp_path / "a.cpp"]
    shell = subprocess.Popen(words, env={**os.environ, "TMPDIR": str(tmp_path)})
    with never.open("w"):
        assert list(tmp_path.glob("sycl_widgets-*"))
        shell.terminate()
        assert shell.wait() == 143
    assert not list(tmp_path.glob("sycl_widgets-*"))


def test_a_built_executable_needs_no_settings(tmp_path):
    assert command("build", BEHAVING, "-o", tmp_path / "exe").returncode == 0
    for more in ({}, {"ONEAPI_DEVICE_SELECTOR": "opencl:cpu"}):
        bare = {"OCL_ICD_VENDORS": os.environ["OCL_ICD_VENDORS"], **more}
        assert subprocess.check_output([tmp_path / "exe", "device"], env=bare, text=True)
    (tmp_path / "a.cpp").write_text("int main() {}")
    assert (
        "would overwrite its source" in command("build", "a.cpp", "-o./a.cpp", cwd=tmp_path).stderr
    )
    assert "name for a source" in command("build", "a.cpp", "-ob.hpp", cwd=tmp_path).stderr
