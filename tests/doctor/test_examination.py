"""The whole examination, in processes that were really started in a broken way."""

import subprocess
import sys

import pytest

from tests.simulated_driver import Simulated, driver, environment, run

ONE_GPU = {"Simulated": [Simulated("Their GPU")]}


def examine(before="", machine=ONE_GPU, **variables):
    """The findings as text, but for those about this machine's own GPUs."""
    findings = run(
        f"{before}\nfrom sycl_widgets.doctor import examine\n"
        "result = [str(finding) for finding in examine().findings]",
        machine,
        **variables,
    )
    return [text for text in findings if "PCI" not in text and "CUDA_VISIBLE" not in text]


def test_a_healthy_machine_with_a_selection_has_no_findings():
    assert examine("sw.select('cpu')") == []


def test_each_broken_icd_file_is_named(tmp_path):
    contents = {
        "gone.icd": (b"/nowhere/libgone.so\n", "does not load"),
        "empty.icd": (b"", "is empty"),
        "windows.icd": (bytes(driver()) + b"\r\n", "Unix line ending"),
        "other.icd": (b"libm.so.6\n", "is not an OpenCL driver"),
        "binary.icd": (b"\0\xff", "as a file name"),
        "wheel.icd": (b"/opt/anaconda1anaconda2anaconda3/lib/libintelocl.so\n", "placeholder"),
    }
    for name, (content, _) in contents.items():
        (tmp_path / name).write_bytes(content)
    (tmp_path / "good.icd").write_text(f"{driver()}\n")
    (tmp_path / "dangling.icd").symlink_to("/nowhere")
    findings = examine(OCL_ICD_VENDORS=str(tmp_path), OCL_ICD_FILENAMES="/nowhere/mine.so")

    causes = {name: cause for name, (_, cause) in contents.items()}
    causes |= {"dangling.icd": "cannot be read", "mine.so": "OCL_ICD_FILENAMES names"}
    assert len(findings) == len(causes)
    for name, cause in causes.items():
        assert any(name in text and cause in text for text in findings), name


@pytest.mark.parametrize(
    ("value", "words"),
    [
        ("*:cpu", ["Note", "hides these devices", "Their GPU"]),
        ("level_zero:*", ["Problem", "hides every device", "Their GPU"]),
        ("opencl:gpuu", ["Problem", "is malformed", "opencl:gpu'"]),
        ("", ["Problem", "is malformed", "unset it"]),
        ("gpu", ["Problem", "is malformed", "Set it to 'opencl:0'"]),
        ("opencl:GPU", ["Problem", "is malformed", "Set it to 'opencl:0'"]),
        ("opencl:gpu ", ["Problem", "is malformed", "Set it to 'opencl:0'"]),
    ],
)
def test_a_selector_variable(value, words):
    (finding,) = examine(ONEAPI_DEVICE_SELECTOR=value)
    assert [word for word in words if word not in finding] == []


def test_a_selector_that_hides_nothing_is_not_mentioned():
    assert examine(ONEAPI_DEVICE_SELECTOR="opencl:*") == []


def test_a_selector_set_too_late():
    (finding,) = examine("import os; sw.devices(); os.environ['ONEAPI_DEVICE_SELECTOR'] = '*:cpu'")
    assert "changed after the devices were listed" in finding


def test_devices_listed_before_this_package_loaded():
    code = "import dpctl; dpctl.get_devices()\nfrom sycl_widgets.cli import main; main(['doctor'])"
    report = subprocess.check_output([sys.executable, "-c", code], env=environment(), text=True)
    assert "asked before sycl_widgets was loaded" in report
    assert "Restart the kernel, and run `%load_ext sycl_widgets`" in report


def test_a_device_that_cannot_run_sycl():
    machine = {"Portable": [Simulated("Old CPU", "cpu", runs_sycl=False)]}
    (finding,) = examine(machine=machine)
    assert "opencl:0 (Old CPU) is listed but cannot run SYCL kernels" in finding
    assert "such as opencl:1" in finding
