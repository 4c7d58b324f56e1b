"""OpenCL C and SPIR-V in a real Jupyter kernel."""

import pytest

from tests.support.kernel import Kernel


@pytest.fixture(scope="module")
def notebook(tmp_path_factory):
    with Kernel(cwd=tmp_path_factory.mktemp("notebook")) as kernel:
        kernel.run("%load_ext sycl_widgets\n%sycl_select cpu\nimport numpy as np\nkept = 42")
        yield kernel


def test_printf_of_an_asynchronous_launch_appears_in_its_cell(notebook):
    notebook.run('%%sycl_kernel --lang opencl -DN=7\nkernel void say() { printf("%d\\n", N); }')
    assert notebook.run("say[2]()").stdout == "7\n7\n"
    assert notebook.run("pass").text == ""


def test_an_error_has_the_cells_line_and_no_traceback(notebook):
    cell = notebook.execute("%%sycl_kernel --lang opencl\nkernel void k() {\n  oops;\n}")
    assert cell.status == "error"
    assert cell.traceback.startswith("CompileError: cell:3:3: error: use of undeclared")


def test_a_damaged_file_costs_no_variables(notebook):
    notebook.run(r"open('bad.spv', 'wb').write(b'\x03\x02\x23\x07' + bytes(range(96)))")
    cell = notebook.execute("%sycl_kernel bad.spv")
    assert cell.error.startswith("CompileError: bad.spv is cut short or damaged")
    assert notebook.value("kept") == 42
