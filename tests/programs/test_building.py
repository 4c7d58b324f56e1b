"""Whole programs: SYCL's features, files and libraries, the cache, and what goes wrong."""

import importlib.util
import os
import shlex
import shutil
import signal
import subprocess
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest

import sycl_widgets as sw
from sycl_widgets import processes
from sycl_widgets.compiler import build, cache
from sycl_widgets.programs import toolchain
from tests.programs.watching import has_ended

SOURCES = Path(__file__).with_name("sources")
SYCL = "#include <sycl/sycl.hpp>\n"
FEATURES = {
    "lambdas": "7 10 20",
    "functors": "2.5 2.5 2.5 2.5 refused",
    "buffers": "4 3 2 1",
    "events": "the host task saw 42",
    "reductions": "499500",
    "streams": "from a kernel 42",
    "constants": "3 97 0.5 1 3 3 98 -8.25 0",
    "bundles": "1 a 70000 97 0.5 1",
    "device_globals": "42",
    "hierarchy": "0 1 10 11",
    "numbers": "2.5 3.5 2.5 0",
    "first_tests": "1 1",
    "global_lambdas": "9 -9",
    "compiler_macros": "1",
}


def printing(value, before=""):
    """Plain C++, which builds soonest."""
    declaration = 'extern "C" int printf(const char *, ...);'
    return f'{before}\n{declaration}\nint main() {{ printf("%d", {value}); }}\n'


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("name", FEATURES)
def test_each_feature_of_sycl(name):
    assert sw.run(SOURCES / "features.cpp", args=[name]).stdout.strip() == FEATURES[name]


def test_an_assertion_in_a_kernel_is_not_blamed_on_the_driver():
    with pytest.raises(sw.ProgramError, match=r"assertion `\*x == 1` failed at features") as caught:
        sw.run(SOURCES / "features.cpp", args="assertion")
    assert "bug report" not in caught.value.stderr


def test_a_kernel_that_only_the_host_sees_says_so():
    with pytest.raises(sw.ProgramError, match="This kernel was not compiled for the device"):
        sw.run(SOURCES / "features.cpp", args="hidden")


def test_onedpl_after_a_macro_for_sycl_and_with_a_damaged_prelude(monkeypatch, tmp_path, jobs):
    """All in one, as each new prelude takes seconds."""
    (tmp_path / "damaged").write_bytes(b"CPCH" + bytes(1000))
    monkeypatch.setattr(cache, "stored_file", lambda key: tmp_path / "damaged")
    assert sw.run(SOURCES / "library.cpp").stdout == "4 10"
    assert jobs == ["compile_file", "precompile", "compile_file", "link"]


def test_several_files_share_device_functions_and_keep_what_is_their_own(tmp_path, jobs):
    folder = shutil.copytree(SOURCES / "several", tmp_path / "several")
    main, other = folder / "main.cpp", folder / "other.cpp"
    assert sw.run(folder / "*.cpp").stdout == "42 5 12345678"
    other.write_text(other.read_text().replace("int twice(int x)", "int thrice(int x)"))
    jobs.clear()
    with pytest.raises(sw.CompileError, match=r"a kernel calls twice\(int\), but no file defines"):
        sw.run([main, other])
    assert jobs == ["compile_file", "link"]


def test_an_edit_that_changes_a_kernels_captures_is_heeded(jobs):
    """The host's half starts on the kernels of the build before."""
    text = (
        SYCL
        + """int main() {
      sycl::queue q;
      int *x = sycl::malloc_shared<int>(1, q), a = 1, b = 20;
      q.submit([&](sycl::handler &h) {
        h.parallel_for(sycl::nd_range<1>{1, 1}, [=](sycl::nd_item<1>) { *x = SUM; });
      }).wait();
      printf("%d", *x + 0 * (a + b));
    }"""
    )
    for sum, expected in {"b": "20", "b+1": "21", "b+a+a": "22"}.items():
        jobs.clear()
        assert sw.run(text, options=f"-DSUM={sum} -Wall -Werror").stdout == expected
    assert jobs == ["compile_file", "link"]


def test_a_macro_that_a_header_sets_for_sycl_is_heeded(tmp_path):
    (tmp_path / "setup.hpp").write_text(f"#define SYCL_SIMPLE_SWIZZLES\n{SYCL}")
    (tmp_path / "a.cpp").write_text(printing("+sycl::int2(1, 2).yx()[0]", '#include "setup.hpp"'))
    assert sw.run(tmp_path / "a.cpp").stdout == "2"


@pytest.mark.parametrize("compiler", [None, "icpx"])
def test_a_file_of_kernels_gives_in_a_program_what_it_gives_in_python(
    compiler, capfd, jobs, monkeypatch
):
    if compiler and not shutil.which(compiler):
        pytest.skip("no icpx")
    module = sw.compile(SOURCES / "kernels.cpp")
    x, out, total = np.float32([4, 9]), np.zeros((2, 2), np.float32), np.zeros(1, np.int64)
    module.table[2, 2](x, out)
    module.draw[3](x, total)
    assert (capfd.readouterr().out, out.tolist()) == ("2 rows\n", [[2, 3], [4, 6]])
    assert total[0] > 0

    monkeypatch.delenv("OCL_ICD_VENDORS")  # icpx may come with a loader and a driver of its own
    options = ["-Wno-format", *([f"--compiler={compiler}"] if compiler else [])]
    for _ in range(2):
        jobs.clear()
        output = sw.run(SOURCES / "calls_kernels.cpp", options=options)
        assert output.stdout == f"2 rows\n2 3 4 6\n{total[0]}\n"
    assert not jobs


def test_an_unchanged_program_is_not_built_and_a_changed_header_is_noticed(tmp_path, jobs):
    (tmp_path / "in c$").mkdir()
    header = tmp_path / "in c$/value.h"
    header.write_text("#define VALUE 1")
    for_the_host = "#ifdef __SYCL_DEVICE_ONLY__\n#define VALUE 0\n#else\n#include <value.h>\n#endif"
    text = printing("VALUE + N", for_the_host)
    options = ["-I", header.parent, "-D", "N=10"]
    assert sw.run(text, options=options).stdout == "11"
    jobs.clear()
    assert sw.run(text, options=options).stdout == "11"
    assert not jobs
    header.write_text("#define VALUE 2")
    assert sw.run(text, options=options).stdout == "12"
    jobs.clear()
    sw.run(text, options=[*options, "--force"])
    assert jobs == ["compile_file", "link"]


@pytest.mark.parametrize("suffix", [".a", ".so"])
def test_a_library_is_linked_and_its_change_is_noticed(tmp_path, suffix):
    text, library = printing("value()", "int value();"), tmp_path / f"libvalue{suffix}"
    for value in (1, 20):
        (tmp_path / "v.cpp").write_text(f"int value() {{ return {value}; }}")
        kind = ["-c", "-o", "v.o"] if suffix == ".a" else ["-shared", "-o", library]
        subprocess.run(["g++", "v.cpp", *kind], cwd=tmp_path, check=True)
        if suffix == ".a":
            subprocess.run(["ar", "rcs", library, "v.o"], cwd=tmp_path, check=True)
        assert sw.run(text, options=f"-L{tmp_path} -lvalue").stdout == str(value)
    assert sw.run(text, options=[library]).stdout == "20"


def test_the_standard_and_the_level_of_optimisation_can_be_chosen():
    fast = "#if __OPTIMIZE__\n#define FAST 10000\n#else\n#define FAST 0\n#endif"
    text = printing("int(__cplusplus / 100) + FAST", fast)
    assert sw.run(text).stdout == "12017"
    assert sw.run(text, options="-fsycl -std=c++20 -O0").stdout == "2020"


def test_an_error_is_shown_once_with_its_line_and_so_is_a_warning():
    with pytest.raises(sw.CompileError) as caught:
        sw.run(f"\ufeff{SYCL}int main() {{\n  return missing;\n}}\n".replace("\n", "\r\n"))
    assert str(caught.value).splitlines() == [
        "source:3:10: error: use of undeclared identifier 'missing'",
        "    3 |   return missing;",
        "      |          ^",
    ]
    with pytest.warns(sw.SyclWarning) as said:
        sw.run("int main(int n, char **) {\n  n == 2;\n}")
    assert str(said[0].message).count("warning:") == 1
    assert str(said[0].message).startswith("source:2:5: warning: equality comparison result unused")


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("int main() {\n#ifndef __SYCL_DEVICE_ONLY__\nwrong;\n#endif\n}", "source:3:1: error: use"),
        ("src/main.cpp", r"For a file, pass Path\('src/main.cpp'\)"),
        ("int main() {\n", "source:1:12: error: '{' is not closed"),
        ("int helper() { return 1; }", r"has no main\(\).*%%sycl_kernel.*%%sycl_header"),
        ("int f(int);\nint main() { return f(1); }", r"f\(int\) is declared, but no file"),
        ("int main() { sycl::queue q; }", "needs its own #include <sycl/sycl.hpp>"),
        ("SYCL_KERNEL void f() {}", "need #include <sw/kernel.hpp>"),
        (
            f"{SYCL}int f(int n) {{ return n ? f(n - 1) : 0; }}\n"
            "int main() { sycl::queue{}.single_task([] { f(3); }); }",
            "source:2:27: error: SYCL kernel cannot call a recursive function",
        ),
    ],
)
def test_what_cannot_be_built_says_why(text, said):
    with pytest.raises(sw.CompileError, match=said):
        sw.run(text)


@pytest.mark.parametrize(
    ("statement", "cure"),
    [
        ('q.single_task([] { printf("%d", 1); });', "prints through a sycl::stream"),
        ("q.single_task([] { std::cout << 1; });", "prints through a sycl::stream"),
        ("int n; q.single_task([&] { n = 1; });", r"write \[=\], not \[&\]"),
        ("std::vector<int> v; q.single_task([=] { v.size(); });", "keep the data in a sycl::buf"),
        ("q.single_task<class K>([] {}); q.single_task<K>([] {});", "Two kernels have one name"),
        ("\n#include <oneapi/mkl.hpp>\n", "name one with --compiler.$"),
        ("\n#include <shapes.hpp>\n", "%%sycl_header cell, run that first"),
    ],
)
def test_a_common_mistake_is_told_its_cure(statement, cure):
    with pytest.raises(sw.CompileError, match=cure):
        sw.run(f"{SYCL}int main() {{ sycl::queue q; {statement} }}")


def test_code_for_this_cpu_is_not_reused_on_another(monkeypatch, tmp_path, jobs):
    monkeypatch.setattr("sycl_widgets.programs.options._CPU_INFO", cpu := tmp_path / "cpuinfo")
    for flags, is_built in [("avx2", True), ("avx2", False), ("avx2 avx512f", True)]:
        cpu.write_text(f"processor : 0\nflags : {tmp_path} {flags}\n")
        jobs.clear()
        sw.run("int main() {}", options="-march=native")
        assert ("compile_file" in jobs) == is_built


def test_the_libraries_of_the_runtime_can_be_named():
    assert sw.run(printing(1), options="-lsycl -lOpenCL -ltbb").stdout == "1"


@pytest.mark.parametrize(
    ("options", "said"),
    [
        ("-lnothing_of_this_name", "the library nothing_of_this_name was not found"),
        ("--no-such-option", "no-such-option"),
        ("-o exe", "sycl-widgets build"),
        ("-fsycl-targets=nvptx64-nvidia-cuda", "--compiler"),
        ("--compiler no-such-compiler", "there is no program 'no-such-compiler'"),
        ("-I", "needs a value"),
        ("-xHost", "^error: language not recognized.*\n.*--compiler"),
        ("icpx -fsycl", "--compiler icpx"),
        ("--device cpu", "%sycl_select"),
        ("--help", "%sycl[?]"),
        ("> out.txt", "needs a shell"),
        ("100", "arguments go after `--`"),
    ],
)
def test_a_wrong_option_says_why(options, said):
    with pytest.raises(sw.CompileError, match=said):
        sw.run("int main() {}", options=options)


def test_a_build_has_the_limits_of_a_compile(monkeypatch):
    monkeypatch.setenv("SYCL_WIDGETS_COMPILE_MIB", "1")
    with pytest.raises(sw.CompileError, match="stopped at its limit of 1 MiB"):
        sw.run(printing(3, SYCL))


def test_an_interrupt_ends_the_hosts_compiler_too(tmp_path):
    os.mkfifo(never := tmp_path / "never")
    family = []

    def interrupt_once_it_reads():
        with never.open("w"):
            family.extend(processes.family(build._worker._process.child.pid))
            os.kill(os.getpid(), signal.SIGINT)
            assert all(map(has_ended, family))

    with ThreadPoolExecutor() as threads, pytest.raises(KeyboardInterrupt):
        watching = threads.submit(interrupt_once_it_reads)
        sw.run(f"#ifndef __SYCL_DEVICE_ONLY__\n#include <{never}>\n#endif")
    watching.result()
    assert len(family) == 2


@pytest.fixture
def without_the_extra(monkeypatch, tmp_path):
    """PATH is `tmp_path`, with g++ and what that needs."""
    clang, find_spec = toolchain.find_toolchain().clang, importlib.util.find_spec
    monkeypatch.setattr(
        importlib.util, "find_spec", lambda n: (n != "ziglang" and find_spec(n)) or None
    )
    for name in ("g++", "as", "ld"):
        (tmp_path / name).symlink_to(Path("/usr/bin", name))
    monkeypatch.setenv("PATH", str(tmp_path))
    return clang


def script(path, line):
    path.write_text(f"#!/bin/sh\n{line}\n")
    path.chmod(0o755)
    return path


def test_a_clang_on_the_path_serves_unless_it_is_too_old(without_the_extra, tmp_path):
    script(tmp_path / "clang++", "echo 11.0.1")
    with pytest.raises(sw.CompileError, match=r"pip install 'sycl_widgets\[programs\]'.*Clang 14"):
        sw.run(printing(5))
    script(tmp_path / "clang++-22", f'exec {shlex.join(without_the_extra)} "$@"')
    assert sw.run(printing(5)).stdout == "5"


def test_adaptivecpp_is_given_no_switch_for_sycl(tmp_path):
    """Like acpp, g++ refuses -fsycl."""
    for name in ("acpp", "clang++"):
        script(tmp_path / name, 'exec g++ "$@"')
    text = printing("__GNUC__ > 4 && N")
    assert sw.run(text, options=["--compiler", tmp_path / "acpp", "-DN"]).stdout == "1"
    with pytest.raises(sw.CompileError, match="source:3:27: error: 'N' was not declared"):
        sw.run(printing("N"), options=["--compiler", tmp_path / "acpp"])
    with pytest.raises(sw.CompileError, match=r"unrecognized .*-fsycl"):
        sw.run(text, options=[f"--compiler={tmp_path}/clang++"])
