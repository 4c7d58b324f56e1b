"""A changed header never runs the old kernel, and a kernel keeps the headers that it had."""

import pickle
import shutil
from pathlib import Path

import numpy as np
import pytest

import sycl_widgets as sw
from sycl_widgets.compiler import build
from sycl_widgets.compiler.source import make_source

KERNELS = {
    "sycl": "SYCL_KERNEL void k(int *x) { *x = VALUE; }",
    "opencl": "kernel void k(global int *x) { *x = VALUE; }",
}
EMBED = """#pragma clang diagnostic ignored "-Wc23-extensions"
#define VALUE (bytes[2] - '0')
%s char bytes[] = {
#embed "value.h"
};
"""


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.setenv("SYCL_WIDGETS_CACHE", str(tmp_path / "cache"))
    (tmp_path / "work").mkdir()
    monkeypatch.chdir(tmp_path / "work")


def write(path, text):
    Path(path).parent.mkdir(exist_ok=True)
    Path(path).write_text(text)


def run(kernel):
    out = np.zeros(1, np.int32)
    (kernel[1] if "[range]" in repr(kernel) else kernel)(out)
    return out[0]


def value(head, options="", lang="sycl"):
    return run(sw.compile(f"{head}\n{KERNELS[lang]}", options=options, lang=lang).k)


def wait_for_precompiled_headers():
    code = "import threading; [t.join() for t in threading.enumerate() if 'precompile' in t.name]"
    build._call(build._worker, exec, code, {})


@pytest.mark.parametrize("lang", KERNELS)
def test_every_way_to_a_header(lang, monkeypatch):
    monkeypatch.setenv("CPATH", "variable")
    write("first/next.h", "#include_next <next.h>\n")
    write("outer.h", "#include <inner.h>\n")
    head = f"""#include <{Path("absolute.h").absolute()}>
        #include <by_variable.h>
        #include <next.h>
        #include "outer.h"
        #define NAME "computed.h"
        #include NAME
        #if __has_include("optional.h")
        #define G 1
        #else
        #define G 0
        #endif
        #define VALUE (A + B + C + D + E + G)"""
    macros = {
        "absolute.h": "A",
        "variable/by_variable.h": "B",
        "second/next.h": "C",
        "second/inner.h": "D",
        "computed.h": "E",
    }
    for path, macro in macros.items():
        write(path, f"#define {macro} 0\n")
    options = "-Iabsent -Ifirst -Isecond"
    assert value(head, options, lang) == 0
    changes = [
        *((path, f"#define {macro} 1\n") for path, macro in macros.items()),
        ("first/inner.h", "#define D 2\n"),
        ("absent/inner.h", "#define D 3\n"),
        ("optional.h", ""),
    ]
    for expected, (path, text) in enumerate(changes, 1):
        write(path, text)
        assert value(head, options, lang) == expected, path


@pytest.mark.parametrize(
    ("head", "options"), [("#include <value.h>", "-isystem ."), ("", "-include value.h")]
)
def test_headers_that_options_bring_in_also_once_precompiled(head, options):
    for number in range(2):
        write("value.h", f"#define VALUE {number}\n")
        assert value(head, options) == number
        wait_for_precompiled_headers()
    assert value(head + "\n", options) == 1


@pytest.mark.parametrize("lang", KERNELS)
def test_embedded_bytes(lang):
    for number in range(2):
        Path("value.h").write_bytes(b"\xff\0%d" % number)
        assert value(EMBED % ("constant" if lang == "opencl" else "constexpr"), lang=lang) == number


def test_unchanged_headers_start_no_compiler(monkeypatch):
    write("value.h", "#include <climits>\n#define VALUE 3\n")
    value('#include "value.h"')
    write("value.h", Path("value.h").read_text())
    monkeypatch.setattr(build, "_worker", None)
    assert value('#include "value.h"') == 3


def test_a_source_without_headers_depends_on_no_file_of_the_users(monkeypatch):
    build._worker.stop()
    monkeypatch.setenv("CPATH", "no longer")
    build._call(build._worker, int)
    monkeypatch.delenv("CPATH")
    assert build.build(make_source(KERNELS["sycl"], options="-DVALUE=1")).inputs.headers == {}


def test_later_builds_see_the_headers_as_they_were():
    write("second/value.h", "template <class T> SYCL_KERNEL void k(T *x) { *x = bytes[2]; }\n")
    Path("second/bytes").write_bytes(b"\x7f\0\5")
    source = """#pragma clang diagnostic ignored "-Wc23-extensions"
        constexpr char bytes[] = {
        #embed "second/bytes"
        };
        #include <value.h>"""
    template = sw.compile(source, options="-Ifirst -Isecond").k
    shutil.rmtree("second")
    write("first/value.h", "#error shadows the old one\n")
    copy = pickle.loads(pickle.dumps(template))
    assert run(copy["int"]) == 5
    assert build.build(copy._program.source, force=True).templates
