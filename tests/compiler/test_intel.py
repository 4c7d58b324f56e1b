"""What leans on Intel's private interfaces knows when they are not as it expects."""

import pytest

import sycl_widgets as sw
from sycl_widgets.backends.libraries import library_dir
from sycl_widgets.compiler import build
from sycl_widgets.compiler.intel import opencl_front_end, sycl_front_end
from sycl_widgets.compiler.source import make_source
from sycl_widgets.compiler.worker import Worker


@pytest.mark.parametrize("contents", [None, b"", b"\x7fELF" + bytes(999), b"\xff" * 999, "other"])
def test_another_build_under_the_same_name_is_refused(monkeypatch, tmp_path, contents):
    if contents == "other":
        contents = (
            (library_dir() / "libOpenCL.so.1").read_bytes().replace(b".20261118", b".20261119")
        )
    if contents is not None:
        for name in (sycl_front_end._LIBRARY, opencl_front_end._LIBRARY):
            (tmp_path / name).write_bytes(contents)
    monkeypatch.setattr(sycl_front_end, "library_dir", lambda: tmp_path)
    monkeypatch.setattr(opencl_front_end, "cpu_driver", lambda: tmp_path / "driver")
    with pytest.raises(sw.CompileError, match=r"not the build .* intel-sycl-rt==2026"):
        sycl_front_end._front_end.__wrapped__()
    with pytest.raises(sw.CompileError, match=r"not the build .* intel-opencl-rt==2026"):
        opencl_front_end._library.__wrapped__()


def test_a_patch_for_speed_is_skipped_where_it_does_not_fit(monkeypatch):
    worker = Worker()
    monkeypatch.setattr(build, "_worker", worker)
    move = "from sycl_widgets.compiler.intel import spirv_route; spirv_route._LARGE = b'/moved'"
    build._call(worker, exec, move, {})
    source = make_source("SYCL_KERNEL void k(int *x) { *x = 1; }")
    (image,) = build.build(source, force=True).images
    worker.stop()
    assert [kernel.name for kernel in image.kernels] == ["k"]
