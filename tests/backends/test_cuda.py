"""The CUDA back end over a simulated driver: listing, splitting, messages and copies."""

import subprocess
import sys

import pytest

from tests import simulated_cuda, simulated_driver
from tests.simulated_cuda import run
from tests.support.sources import SOURCES

pytest.importorskip("cuda.bindings")

NAMES = "result = {d.id: d.name for d in sw.devices() if d.backend == 'cuda'}"
TOLD = """
from sycl_widgets import doctor, presentation
tree = presentation.describe_tree()
try: sw.Device("cuda:0")
except sw.DeviceNotFoundError as error: refusal = str(error)
result = [sw.Device().id, presentation.text_tree(tree), presentation.html_tree(tree), refusal,
          sw.Explorer()._listing["message"], str(doctor.examine())]
"""


def test_gpus_are_listed_ranked_and_split_without_a_context():
    facts = run("""
        import ctypes
        gpu = sw.Device()
        halves = gpu.partition(parts=2)
        result = {
            "names": [sw.Device(s).id for s in ("gpu", "cuda:gpu:1", "cuda:*", "*:gpu", "gpu:2")],
            "halves": [[half.max_compute_units for half in halves], halves.remainder],
            "nested": sw.Device("cuda:0/parts=2/1/counts=8+24/1").info["max_compute_units"],
            "small": [d.max_compute_units for d in sw.devices("cuda:1/parts=3/*")],
            "info": [gpu.info[key] for key in ("architecture", "pci_address", "max_work_groups")],
            "old": sw.Device("cuda:2").unusable_reason,
            "contexts": ctypes.c_int.in_dll(ctypes.CDLL("libcuda.so.1"), "contexts_made").value,
        }
    """)
    assert facts == {
        "names": ["cuda:0", "cuda:1", "cuda:0", "cuda:0", "cuda:2"],
        "halves": [[64, 64], 4],
        "nested": 24,
        "small": [12, 12, 12],
        "info": ["sm_90", "0000:a0:00.0", [65535, 65535, 2**31 - 1]],
        "old": "its compute capability is 6.0, and kernels need 7.5",
        "contexts": 0,
    }


@pytest.mark.parametrize(
    ("variables", "listed"),
    [
        ({"CUDA_VISIBLE_DEVICES": "1,0"}, ["Simulated T4", "Simulated H100"]),
        ({"CUDA_VISIBLE_DEVICES": ""}, []),
        ({"ONEAPI_DEVICE_SELECTOR": "cuda:1;opencl:*"}, ["Simulated T4"]),
        ({"ONEAPI_DEVICE_SELECTOR": "opencl:*"}, []),
    ],
)
def test_restrictions(variables, listed):
    assert list(run(NAMES, **variables).values()) == listed


def test_the_runtimes_devices_keep_their_names():
    code = "result = [sw.Device(s).name for s in ('opencl:gpu:1', 'opencl:4', 'gpu:0')]"
    workstation = simulated_driver.WORKSTATION
    assert run(code, workstation) == simulated_driver.run(code, workstation)


@pytest.mark.parametrize(
    ("code", "variables", "cure"),
    [
        ("import sys; sys.modules['pynvml'] = None", {}, "sycl_widgets[cuda]"),
        ("", {"SIMULATED_INIT_STATUS": "803"}, "Reboot"),
        ("", {"SIMULATED_CUDA_VERSION": "11080"}, "older than 525"),
    ],
)
def test_a_gpu_that_cannot_be_listed_is_explained_everywhere(code, variables, cure):
    default, *texts = run(code + TOLD, **variables)
    assert default == "opencl:0"
    assert all(cure in text for text in texts)


def test_gpus_that_the_user_hid_are_not_complained_of():
    code = "from sycl_widgets import presentation; result = presentation.describe_tree()['notes']"
    assert run(code, CUDA_VISIBLE_DEVICES="") == []


def test_a_function_that_a_gpu_lacks_is_named():
    assert "it uses absent(), " in run("""
        try: sw.compile("SYCL_EXTERNAL int absent(); SYCL_KERNEL void k(int *x) { *x = absent(); }")
        except sw.CompileError as error: result = str(error)
    """)


def test_an_older_driver_offers_no_slices():
    assert run("result = bool(sw.Device().split_offers)", SIMULATED_CUDA_VERSION="12020") is False


def test_without_a_gpu_nothing_of_nvidias_is_imported():
    code = """
        import pathlib, sys
        sw.devices()
        has_gpu = pathlib.Path("/dev/nvidiactl").exists()
        result = has_gpu or [name for name in sys.modules if "cuda" in name or "nvml" in name]
    """
    assert simulated_driver.run(code, {}) in (True, ["sycl_widgets.backends.cuda"])


def test_arrays_travel_between_gpus_slices_and_the_cpu():
    assert run("""
        import numpy as np
        host = np.random.default_rng(0).integers(0, 256, (9 << 20) + 5, np.uint8)
        there = sw.asarray(host).to("cuda:0/parts=2/1").to("cuda:1").to("cpu").to("cuda:0")
        result = np.array_equal(there.to("cuda:0").numpy(), host) and not sw.zeros(9).numpy().any()
    """)


def test_a_poisoned_context_is_named_and_the_cpu_goes_on():
    code = """
        import numpy as np
        twice = sw.compile("SYCL_KERNEL void k(sycl::id<1> i, int *x) { x[i] *= 2; }").k
        lost, x, result = sw.zeros(100_000_000, "i4"), np.ones(2, "i4"), []
        twice[2](lost)
        for attempt in sw.wait, lost.numpy, lambda: twice[2](x):
            try: attempt()
            except sw.KernelError as error: result.append(str(error))
        del lost
        sw.select("cpu")
        twice[2](x)
        sw.wait()
        result.append(x.tolist())
    """
    *errors, doubled = run(code, SIMULATED_LAUNCH_STATUS="700")
    assert doubled == [2, 2]
    assert len(errors) == 3
    assert all("poisoned the CUDA context" in error for error in errors)


def test_what_a_gpu_cannot_run_is_refused_by_name():
    refusals = run("""
        source = "SYCL_KERNEL [[sycl::reqd_sub_group_size(16)]] void k(sycl::nd_item<1>) {}"
        result = []
        for device in "cuda:0", "cuda:2":
            try:
                with sw.using(device): sw.compile(source).k[32]()
            except sw.SyclError as error: result.append(str(error))
    """)
    assert "sub-groups of 16" in refusals[0]
    assert "compute capability is 6.0" in refusals[1]


def test_a_child_gets_the_selected_gpu_under_the_same_name():
    code = """
        import os, subprocess, sys
        sw.select("cuda:1")
        child = "import sycl_widgets as sw; d = sw.active_device(); print(d.id, d.name, end='')"
        said = subprocess.check_output([sys.executable, "-c", child], text=True)
        result = [said, os.environ["CUDA_VISIBLE_DEVICES"]]
    """
    assert run(code, CUDA_VISIBLE_DEVICES="1,0") == ["cuda:1 Simulated H100", "0"]


def test_a_cache_filled_without_a_gpu_serves_a_machine_with_one(tmp_path):
    file, cache = SOURCES / "basics.cpp", {"SYCL_WIDGETS_CACHE": str(tmp_path / "cache")}
    command = [sys.executable, "-m", "sycl_widgets", "compile", file, "--target", "cuda"]
    login_node = simulated_driver.environment({}, **cache)
    subprocess.run([*command, "-o", tmp_path / "out.ptx"], env=login_node, check=True)
    assert ".entry" in (tmp_path / "out.ptx").read_text()
    code = f"""
        from sycl_widgets.backends.cuda import nvvm
        from sycl_widgets.compiler import build, jobs, source
        build._call = None
        gpu = sw.Device("cuda:0")
        text = source.for_any_range(source.read_source({str(file)!r}))
        image = build.build(text, device=gpu).images[0]
        result = jobs.file_for(image, gpu.handle.target, True, nvvm.to_ptx).decode()
    """
    assert simulated_cuda.run(code, **cache) == (tmp_path / "out.ptx").read_text()
