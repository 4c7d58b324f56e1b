"""A Jupyter server on localhost that serves JupyterLab and Notebook 7, and touches no settings."""

import json
import os
import secrets
import subprocess
import sys
import time
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

STARTUP_SECONDS = 90

_CONFIG = {
    "ServerApp": {"ip": "127.0.0.1", "port": 0, "allow_root": True, "open_browser": False},
    "LabApp": {
        "expose_app_in_browser": True,
        "news_url": None,
        "check_for_updates_class": "jupyterlab.NeverCheckForUpdate",
        "extension_manager": "readonly",
    },
    "JupyterNotebookApp": {"expose_app_in_browser": True},
}
_LAB_EXTENSION = Path(__file__).parents[2] / "labextension"
_NO_NEWS = "settings/@jupyterlab/apputils-extension/notification.jupyterlab-settings"


@dataclass
class Server:
    url: str
    token: str
    root: Path


def _write(path, content):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(json.dumps(content))


@contextmanager
def serve(folder, kernels):
    """`kernels` maps the name of each kernel to variables for its environment."""
    root, token = folder / "notebooks", secrets.token_hex(16)
    root.mkdir()
    _write(folder / "config/jupyter_server_config.json", _CONFIG)
    _write(folder / _NO_NEWS, {"fetchNews": "false"})
    for name, variables in kernels.items():
        spec = {
            "argv": [sys.executable, "-m", "ipykernel_launcher", "-f", "{connection_file}"],
            "display_name": name,
            "language": "python",
            "env": {key: value for key, value in variables.items() if os.getenv(key) != value},
        }
        _write(folder / f"data/kernels/{name}/kernel.json", spec)
    # The checkout's own, so that an edit needs no install.
    (folder / "data/labextensions").mkdir(parents=True)
    (folder / "data/labextensions/sycl_widgets").symlink_to(_LAB_EXTENSION)
    environment = {
        **os.environ,
        "JUPYTER_PATH": folder / "data",
        "JUPYTER_TOKEN": token,
        "JUPYTER_CONFIG_DIR": folder / "config",
        "JUPYTER_DATA_DIR": folder / "data",
        "JUPYTER_RUNTIME_DIR": folder / "runtime",
        "JUPYTERLAB_SETTINGS_DIR": folder / "settings",
        "JUPYTERLAB_WORKSPACES_DIR": folder / "workspaces",
        "IPYTHONDIR": folder / "ipython",
    }
    log = folder / "server.log"
    with log.open("w") as output:
        command = [sys.executable, "-m", "jupyterlab"]
        process = subprocess.Popen(command, cwd=root, env=environment, stdout=output, stderr=output)
    try:
        yield Server(_wait_for_url(process, folder / "runtime", log), token, root)
    finally:
        process.terminate()
        process.wait()


def _wait_for_url(process, runtime, log):
    deadline = time.monotonic() + STARTUP_SECONDS
    while "is running at" not in log.read_text():
        if process.poll() is not None or time.monotonic() > deadline:
            raise RuntimeError(f"the Jupyter server did not start:\n{log.read_text()}")
        time.sleep(0.1)
    return json.loads((runtime / f"jpserver-{process.pid}.json").read_text())["url"]
