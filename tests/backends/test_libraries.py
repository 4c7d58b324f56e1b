import subprocess
import sys

from sycl_widgets.backends import libraries
from tests.simulated_driver import Simulated, driver, environment, run

NAMES = "result = [device.name for device in sw.devices()]"
ONE_GPU = {"Simulated": [Simulated("Their GPU")]}


def test_the_wheels_are_found_where_their_metadata_says():
    from importlib.metadata import files, version

    recorded = next(file for file in files("intel-sycl-rt") if file.name == "libsycl.so")
    assert libraries.library_dir() == recorded.locate().resolve().parent
    assert f"intel-opencl-rt {version('intel-opencl-rt')}" in libraries.runtime_versions()


def test_the_cpu_comes_after_a_registered_driver(tmp_path):
    (tmp_path / "theirs.icd").write_text(f"{driver()}\n")
    (tmp_path / "junk.icd").write_bytes(b"\0\xff\n\n")
    (tmp_path / "folder.icd").mkdir()
    names = run(NAMES, ONE_GPU, OCL_ICD_FILENAMES="", OCL_ICD_VENDORS=str(tmp_path))
    assert names[0] == "Their GPU"
    assert len(names) == 2


def test_a_cpu_that_the_user_listed_keeps_its_place():
    names = run(NAMES, ONE_GPU, OCL_ICD_FILENAMES=f"{libraries.cpu_driver()}:{driver()}")
    assert names[1:] == ["Their GPU"]


def test_an_opencl_selector_works_without_a_library_path():
    assert len(run(NAMES, {}, ONEAPI_DEVICE_SELECTOR="opencl:*", LD_LIBRARY_PATH="")) == 1


def test_a_selector_set_between_import_and_first_use_counts():
    code = f"import os; os.environ['ONEAPI_DEVICE_SELECTOR'] = '*:gpu'\n{NAMES}"
    assert run(code, ONE_GPU) == ["Their GPU"]


def test_a_wheel_that_lost_its_libraries_is_named(tmp_path):
    metadata = tmp_path / "intel_sycl_rt-2026.2.1.dist-info"
    metadata.mkdir()
    (metadata / "RECORD").write_text("../../libsycl.so.9,,\n")
    doctor = subprocess.run(
        [sys.executable, "-m", "sycl_widgets", "doctor"],
        env=environment(PYTHONPATH=str(tmp_path)),
        capture_output=True,
        text=True,
    )
    assert doctor.returncode == 1
    assert "intel-sycl-rt has lost its libsycl.so.9" in doctor.stdout
    assert "Cure:  Run `pip install --force-reinstall intel-sycl-rt`" in doctor.stdout
