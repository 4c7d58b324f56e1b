"""Messages speak of the user's own lines, and of nothing else."""

import pytest

import sycl_widgets as sw

HEAD = "SYCL_KERNEL void k(sycl::id<1> i, sw::view<float> x, sw::view<const float, 2> a)"


def failure(source, **keywords):
    with pytest.raises(sw.CompileError) as raised:
        sw.compile(source, **keywords)
    message = str(raised.value)
    for ours in ("sw_entry", "sw::detail", "/sycl_widgets/", "sycl-jit", ".hpp:", "main.cpp"):
        assert ours not in message
    return message


def test_line_column_and_caret():
    assert failure(f"// é\n{HEAD} {{\n  /* é */ x[i] = nope;\n}}") == (
        "source:3:19: error: use of undeclared identifier 'nope'\n"
        "    3 |   /* é */ x[i] = nope;\n"
        "      |                  ^"
    )


@pytest.mark.parametrize(
    ("source", "line", "said"),
    [
        (f"{HEAD} {{\n x[i] = 1\n}}", 2, "expected ';'"),
        (f"\n{HEAD} {{\n if (i) {{ x[i] = 1;\n}}", 2, "'{' is not closed"),
        (f"namespace a {{\n{HEAD} {{}}", 1, "'{' is not closed"),
        (f"{HEAD} {{\n a(i, 0) = 1;\n}}", 2, "cannot assign"),
        (f"{HEAD} {{\n\n x[i] = a[i];\n}}", 3, "from incompatible type"),
        (f"{HEAD} {{\n x[i] = a(0);\n}}", 2, "one index for each"),
        (f"{HEAD} {{\n x[0.5] = 1;\n}}", 2, "must be an integer"),
        ("\nSYCL_KERNEL int k(sycl::id<1> i) { return 1; }", 2, "a kernel returns void"),
        ("\n\nSYCL_KERNEL void k(float &sum) {}", 3, "cannot change a number in place"),
        ("struct S {\nSYCL_KERNEL void k(float) {} };", 2, "a non-static member"),
        (f"int f(int n) {{ return n ? f(n - 1) : 0; }} {HEAD} {{ x[i] = f(3); }}", 1, "recursive"),
        (f'#include "absent.h"\n{HEAD} {{}}', 1, "'absent.h' file not found"),
        (f"{HEAD} {{}}\n/* open", 2, "unterminated"),
        ("struct S { float *p; };\nSYCL_KERNEL void k(S s) {}", 2, "s holds a pointer"),
        ("SYCL_KERNEL void k(float **rows) {}", 1, "rows holds a pointer"),
        (
            "\nsycl::ext::oneapi::experimental::device_global<int> g;\n"
            "SYCL_KERNEL void k(int *x) { *x = g; }",
            2,
            "device_image_scope",
        ),
    ],
    ids=lambda value: value if isinstance(value, str) and "KERNEL" not in value else "",
)
def test_errors_name_their_line(source, line, said):
    first = failure(source).splitlines()[0]
    assert first.startswith(f"source:{line}:")
    assert said in first


@pytest.mark.parametrize(
    ("before", "statement", "cure"),
    [
        ("", "x[i] = i * 0.5f;", "write i[0]"),
        ("", "x[i] = sycl::sin(i);", "float(i[0])"),
        ("#include <string>", "x[i] = std::to_string(x[0]).size();", "strings work only"),
        ("", "x[i] = *new volatile float[i[0]];", "a fixed size"),
        ("struct A { virtual int f() { return 1; } };", "A b; x[i] = (&b)->f();", "a virtual"),
        ("", "# if it is big", "starts with //"),
        ("", "x[i] = 1; # it's one", "starts with //"),
        ("#include <iostream>", "std::cout << i[0] << std::endl;", "printf"),
        ("#include <iostream>", "std::cout << i[0];", "printf"),
        (
            "#include <random>",
            "std::minstd_rand e; x[i] = std::normal_distribution<float>()(e);",
            "sw::random",
        ),
        ("", "if (x[i]) throw 1;", "it uses exceptions"),
        ("SYCL_EXTERNAL int absent();", "x[i] = absent();", "uses absent(),"),
        ("SYCL_EXTERNAL void absent(float *);", "absent(&x[i]);", "hands a pointer to absent"),
        (
            "",
            "x[i] = *(int *)sycl::ext::oneapi::experimental::get_work_group_scratch_memory();",
            "sw.local",
        ),
    ],
    ids=lambda value: value[:20],
)
def test_an_error_from_any_stage_has_its_cure_and_quotes_its_line(before, statement, cure):
    message = failure(f"{before}\n{HEAD} {{\n{statement}\n}}")
    assert cure in message
    assert f"\n    3 | {statement}" in message


def test_other_host_code_of_a_library_is_laid_to_its_include():
    source = (
        f"\n#include <functional>\n{HEAD} {{ x[i] = std::function<int()>([] {{ return 1; }})(); }}"
    )
    assert failure(source).startswith("source:2: error: a kernel uses code from this header")


@pytest.mark.parametrize(
    ("source", "said"),
    [
        ("", "defines no kernel"),
        ("void k(sycl::id<1> i) {}", "defines no kernel"),
        ("a\0b", "UTF-16"),
        (" " * (8 << 20) + ";", "over the limit of 8 MiB"),
    ],
    ids=lambda value: value[:20],
)
def test_other_refusals(source, said):
    assert said in failure(source)


def test_unknown_option():
    assert "--no-such" in failure(f"{HEAD} {{}}", options=["--no-such"])


def test_a_flood_of_errors_is_cut():
    assert failure("".join(f"int a{n} = 1 1;\n" for n in range(30))).endswith("... and 20 more")


def test_warnings_are_shown_again_from_the_cache():
    for _ in range(2):
        with pytest.warns(sw.SyclWarning, match="source:2:.*'sum' is uninitialized"):
            sw.compile(f"{HEAD} {{\n float sum; x[i] = sum;\n}}")


def test_errors_in_a_header_name_it(tmp_path):
    (tmp_path / "mine.h").write_text("\nint f() { return 1 }\n")
    message = failure(f"#include <mine.h>\n{HEAD} {{}}", options=["-I", str(tmp_path)])
    assert message.startswith("mine.h:2:19: error")


def test_errors_in_a_template_come_with_its_arguments():
    module = sw.compile("template <class T>\nSYCL_KERNEL void k(T *x) {\n *x %= 2;\n}")
    with pytest.raises(sw.CompileError, match=r"in k<float>:\nsource:3:.*invalid operands"):
        module["k<float>"]


@pytest.mark.parametrize("keyword", ["kernel", "__kernel"])
def test_opencl_c_in_a_sycl_cell_is_told_of_the_option(keyword):
    assert "--lang opencl" in failure(f"{keyword} void k(global float *x) {{}}")


@pytest.mark.parametrize(
    ("statement", "said"),
    [
        ('snprintf(x, 4, "%d", 1);', "does not support variadic functions"),
        ("thread_local char c; *x = ++c;", "thread-local storage is not supported"),
    ],
)
def test_what_ends_the_translator_is_traced_to_its_line(statement, said):
    """The static variable breaks SYCL's rules too, but works."""
    start = "#include <cstdio>\nSYCL_KERNEL void f(char *x) { static char n; x[1] = ++n;"
    with pytest.raises(sw.CompileError, match=rf"^source:3:\d+: error: .*{said}"):
        sw.compile(f"{start}\n{statement} }}")
