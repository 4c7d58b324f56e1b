import os
import stat
import subprocess
import sys

import numpy as np
import pytest

import sycl_widgets as sw
from sycl_widgets.cli import main
from sycl_widgets.compiler import build, cache

SOURCE = "SYCL_KERNEL void k(int *x) { *x = VALUE; }"


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.setenv("SYCL_WIDGETS_CACHE", str(tmp_path / "cache"))
    monkeypatch.chdir(tmp_path)
    return tmp_path / "cache"


def value(source=SOURCE, options="-DVALUE=1"):
    out = np.zeros(1, np.int32)
    sw.compile(source, options=options).k(out)
    return out[0]


def is_from_cache(*arguments):
    build._worker.stop()
    value(*arguments)
    return build._worker._process is None


def test_a_hit_starts_no_compiler_and_options_count():
    assert value() == 1
    assert is_from_cache()
    assert value(options="-DVALUE=2") == 2


def test_the_runtime_version_counts(monkeypatch):
    value()
    monkeypatch.setattr(build, "runtime_versions", lambda: "another")
    monkeypatch.setattr(build, "compiler_digest", build.compiler_digest.__wrapped__)
    assert not is_from_cache()


@pytest.mark.parametrize(
    "damage", [lambda b: b"", lambda b: b[:-9], lambda b: b[:-9] + b"\xff" * 9]
)
def test_damaged_entries_are_rebuilt(folder, damage):
    value()
    for path in folder.iterdir():
        path.write_bytes(damage(path.read_bytes()))
    assert value() == 1
    assert is_from_cache()


def test_it_is_private_and_trusts_no_entry_that_others_could_write(folder):
    value()
    assert {stat.S_IMODE(p.stat().st_mode) for p in [folder, *folder.iterdir()]} == {0o700, 0o600}
    for path in folder.iterdir():
        path.chmod(0o666)
    assert not is_from_cache()


def test_a_folder_that_cannot_be_made_costs_only_time(folder):
    folder.write_text("a file is in the way")
    assert value() == 1


def test_a_full_disk_leaves_no_stumps(folder):
    code = (
        "import resource, signal; from sycl_widgets.compiler.cache import cached;"
        "signal.signal(signal.SIGXFSZ, signal.SIG_IGN);"
        "resource.setrlimit(resource.RLIMIT_FSIZE, (100, 100));"
        "print(len(cached((1,), lambda: bytes(100000))))"
    )
    assert subprocess.check_output([sys.executable, "-c", code]) == b"100000\n"
    assert not list(folder.iterdir())


def test_the_least_recently_used_entries_go_first(monkeypatch):
    monkeypatch.setenv("SYCL_WIDGETS_CACHE_MIB", "1")
    monkeypatch.setattr(cache, "_unmeasured_room", 0)
    for number in range(30):
        cache.cached((number,), lambda: bytes(100_000))
        for path, status in cache.entries():
            os.utime(path, (0, status.st_mtime - 10))
        assert cache.cached((0,), lambda: None) is not None
        assert sum(status.st_size for _, status in cache.entries()) <= 2**20
    assert cache.cached((1,), lambda: None) is None


def test_several_processes_share_it():
    code = (
        "from sycl_widgets.compiler.cache import cached\n"
        "for n in range(300):\n"
        "    assert cached((n % 3,), lambda: bytes(9999), force=n % 2) == bytes(9999)"
    )
    children = [subprocess.Popen([sys.executable, "-c", code]) for _ in range(3)]
    assert [child.wait() for child in children] == [0] * 3
    assert len(cache.entries()) == 3


def test_the_command_line_fills_shows_and_clears_it(folder, tmp_path, capsys):
    (tmp_path / "k.cpp").write_text(SOURCE)
    assert main(["compile", "k.cpp", "--target", "spirv", "-DVALUE=1", "-o", "k.spv"]) == 0
    assert (tmp_path / "k.spv").read_bytes().startswith(b"\x03\x02\x23\x07")
    assert len(cache.entries()) == 2
    value()
    (folder / "unrelated").touch()
    main(["cache"])
    assert f"k -> k.spv\n{folder}: 3 entries" in capsys.readouterr().out
    main(["cache", "--clear"])
    assert [path.name for path in folder.iterdir()] == ["unrelated"]
    assert main(["compile", "k.cpp"]) == 1
    assert "k.cpp:1:35: error: use of undeclared identifier 'VALUE'" in capsys.readouterr().err
