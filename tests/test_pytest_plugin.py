import re
import subprocess
import sys

WITH_KERNELS = """
from concurrent.futures import ThreadPoolExecutor
import pytest, sycl_widgets as sw

sw.select("cpu")
add = sw.compile("SYCL_KERNEL void add(sycl::id<1> i, sw::view<int> x) { x[i] += 1; }").add
pool = ThreadPoolExecutor(1)
def launch(n): add[n](sw.zeros(4, "i4"))

@pytest.fixture
def spoiled(): launch(5)

def test_overrun(): launch(5)
def test_sound(): launch(4); sw.wait()
def test_in_a_pool(): pool.submit(launch, 5).result()
def test_fixture(spoiled): pass
def test_skipped_midway(): launch(5); pytest.skip()
def test_expected():
    launch(5)
    with pytest.raises(sw.BoundsError): sw.wait()
"""
WITHOUT = """
import sys
def test_first(request): assert request.config.pluginmanager.has_plugin("sycl_widgets")
def test_second(): assert "sycl_widgets" not in sys.modules and "numpy" not in sys.modules
"""


def outcomes(folder, text):
    (folder / "test_it.py").write_text(text)
    command = [sys.executable, "-m", "pytest", "-rA", "--tb=no"]
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True, timeout=300)
    return set(re.findall(r"^([A-Z]+) test_it.py::test_(\w+)", done.stdout, re.MULTILINE))


def test_a_queued_kernels_fault_fails_the_test_that_launched_it(tmp_path):
    assert outcomes(tmp_path, WITH_KERNELS) == {
        ("FAILED", "overrun"),
        ("PASSED", "sound"),
        ("FAILED", "in_a_pool"),
        ("ERROR", "fixture"),
        ("ERROR", "skipped_midway"),
        ("PASSED", "expected"),
    }


def test_other_projects_do_not_import_the_package(tmp_path):
    assert outcomes(tmp_path, WITHOUT) == {("PASSED", "first"), ("PASSED", "second")}
