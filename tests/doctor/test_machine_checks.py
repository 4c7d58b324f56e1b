"""The checks that read the file system, on made-up machines."""

import os

import pytest

from sycl_widgets.backends.libraries import library_dir
from sycl_widgets.doctor.gpus import check_gpus
from sycl_widgets.doctor.headers import check_headers

INTEL, NVIDIA, AMD, ASPEED = "0x8086", "0x10de", "0x1002", "0x1a03"
SYCL_HEADERS = library_dir().parent / "include"


def touch(root, *paths):
    for path in paths:
        (root / path).parent.mkdir(parents=True, exist_ok=True)
        (root / path).touch()


def plug_in(root, vendor, driver=None, node=None, kind="0x030200"):
    slot = root / "sys/bus/pci/devices/0000:3a:00.0"
    touch(slot, "drm/renderD128")
    (slot / "class").write_text(f"{kind}\n")
    (slot / "vendor").write_text(f"{vendor}\n")
    if driver:
        (slot / "driver").symlink_to(f"../../drivers/{driver}")
    if node:
        touch(root, f"dev/{node}")


@pytest.mark.parametrize(
    ("gpu", "cause", "cure"),
    [
        ((INTEL,), "has no kernel driver", "modprobe i915"),
        ((NVIDIA, "nouveau"), "held by the kernel driver nouveau", "NVIDIA's driver"),
        ((INTEL, "xe"), "dri/renderD128 is not here", "--device /dev/dri"),
        ((NVIDIA, "nvidia"), "nvidiactl is not here", "--gpus all"),
        ((INTEL, "i915", "dri/renderD128"), "no compute driver", "intel-opencl-icd"),
        ((NVIDIA, "nvidia", "nvidiactl"), "no compute driver", "sycl_widgets[cuda]"),
        ((AMD, "amdgpu", "kfd"), "no compute driver", "no adapter for AMD"),
    ],
)
def test_a_gpu_that_is_not_listed(tmp_path, gpu, cause, cure):
    plug_in(tmp_path, *gpu)
    (finding,) = check_gpus(set(), tmp_path)
    assert "0000:3a:00.0" in finding.cause
    assert cause in finding.cause
    assert cure in finding.cure


def test_a_gpu_without_permission(tmp_path, monkeypatch):
    plug_in(tmp_path, INTEL, "i915", "dri/renderD128")
    node = tmp_path / "dev/dri/renderD128"
    node.chmod(0o440)
    if os.geteuid() == 0:  # root may open anything
        monkeypatch.setattr(os, "access", lambda path, mode: path.stat().st_mode & 0o200)
    (finding,) = check_gpus(set(), tmp_path)
    assert "no permission" in finding.cause
    assert f"usermod -aG {node.group()}" in finding.cure


@pytest.mark.parametrize(
    "device",
    [(INTEL, "i915", "dri/renderD128"), (ASPEED,), (INTEL, None, None, "0x020000")],
    ids=["working", "server console", "network card"],
)
def test_nothing_is_said_of_other_pci_devices(tmp_path, device):
    plug_in(tmp_path, *device)
    assert not list(check_gpus({"Intel(R) Corporation"}, tmp_path))


def test_headers(tmp_path, monkeypatch):
    def cures(sycl_headers=SYCL_HEADERS):
        return " ".join(finding.cure for finding in check_headers(sycl_headers, tmp_path))

    monkeypatch.delenv("CPATH", raising=False)
    monkeypatch.delenv("CPLUS_INCLUDE_PATH", raising=False)
    assert "apt install libc6-dev" in cures()
    assert "apt install g++" in cures()

    touch(tmp_path, "usr/include/features.h", "usr/include/c++/9/cstddef")
    touch(tmp_path, "usr/lib/gcc/x86_64-linux-gnu/9/crtbegin.o")
    assert cures() == ""
    assert "intel-sycl-rt" in cures(sycl_headers=tmp_path)

    touch(tmp_path, "usr/lib/gcc/x86_64-linux-gnu/12/crtbegin.o")
    assert "apt install libstdc++-12-dev" in cures()


def test_the_headers_that_built_this_package_are_found():
    assert not list(check_headers(SYCL_HEADERS))
