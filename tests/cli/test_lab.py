import json
import re
import socket
import subprocess
import sys
import time
import urllib.error
import urllib.request

import pytest

from sycl_widgets.cli.lab import copy_tutorials


def wait_until_listening(port):
    # The server announces its address a moment before it listens there.
    for _ in range(300):
        with socket.socket() as client:
            if client.connect_ex(("127.0.0.1", port)) == 0:
                return
        time.sleep(0.1)


def test_the_copy_is_writable_and_keeps_edits(tmp_path):
    source, copy = tmp_path / "shipped", tmp_path / "mine"
    for name in ("1.ipynb", "2.ipynb", "kernels/heat.cpp", ".ipynb_checkpoints/1.ipynb"):
        (source / name).parent.mkdir(parents=True, exist_ok=True)
        (source / name).write_text("as shipped")
        (source / name).chmod(0o444)
    copy_tutorials(source, copy)
    assert (copy / "1.ipynb").stat().st_mode & 0o200

    (copy / "1.ipynb").write_text("edited")
    (copy / "2.ipynb").unlink()
    copy_tutorials(source, copy)
    files = {str(p.relative_to(copy)): p.read_text() for p in copy.rglob("*") if p.is_file()}
    assert files == {"1.ipynb": "edited", "2.ipynb": "as shipped", "kernels/heat.cpp": "as shipped"}


def test_a_folder_that_cannot_be_made_is_a_message(tmp_path):
    (tmp_path / "file").touch()
    arguments = [sys.executable, "-m", "sycl_widgets", "lab", "--dir", tmp_path / "file"]
    process = subprocess.run(arguments, capture_output=True, text=True)
    assert process.returncode == 1
    assert "--dir" in process.stderr


def test_lab_serves_the_folder_only_with_its_token(tmp_path, monkeypatch):
    for variable in ("JUPYTER_CONFIG_DIR", "JUPYTER_RUNTIME_DIR", "JUPYTER_DATA_DIR"):
        monkeypatch.setenv(variable, str(tmp_path / variable))
    (tmp_path / "sycl-tutorials").mkdir()
    (tmp_path / "sycl-tutorials/mine.txt").write_text("my notes")
    arguments = [sys.executable, "-m", "sycl_widgets", "lab", "--no-browser", "--port=0"]
    fetch = urllib.request.build_opener(urllib.request.ProxyHandler({})).open
    with subprocess.Popen(arguments, cwd=tmp_path, stderr=subprocess.PIPE, text=True) as server:
        try:
            links = (re.search(r"(http://127.0.0.1:\d+)\S*token=(\w+)", s) for s in server.stderr)
            address, token = next(filter(None, links)).groups()
            wait_until_listening(int(address.rpartition(":")[2]))
            with pytest.raises(urllib.error.HTTPError, match="403"):
                fetch(f"{address}/api/contents/mine.txt")
            with fetch(f"{address}/api/contents/mine.txt?token={token}") as reply:
                assert json.load(reply)["content"] == "my notes"
        finally:
            server.kill()
