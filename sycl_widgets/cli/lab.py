"""`sycl-widgets lab`: JupyterLab on the user's own copy of the tutorials."""

from __future__ import annotations

import argparse
import os
import sys
from collections.abc import Callable
from pathlib import Path

from sycl_widgets.errors import SyclError

_PACKAGE = Path(__file__).resolve().parents[1]


def add_commands(add_parser: Callable[..., argparse.ArgumentParser]) -> None:
    parser = add_parser(
        "lab",
        help="open the tutorials in JupyterLab",
        description="Copy the tutorials to a folder and open JupyterLab there. A file that is "
        "there already is never replaced: delete it to get a fresh copy. Other options, such as "
        "--no-browser or --port=8890, go to JupyterLab.",
        allow_abbrev=False,
    )
    parser.add_argument(
        "--dir", type=Path, default=Path("sycl-tutorials"), help="default: ./%(default)s"
    )
    parser.set_defaults(run=open_lab, passed_on=[])


def open_lab(arguments: argparse.Namespace) -> None:
    from importlib.util import find_spec
    from urllib.parse import quote

    if find_spec("jupyterlab") is None:
        raise SyclError("JupyterLab is not installed. Run `pip install 'sycl_widgets[lab]'`.")
    folder = arguments.dir.expanduser().resolve()
    try:
        copy_tutorials(_shipped("notebooks"), folder)
    except OSError as error:
        raise SyclError(
            f"cannot copy the tutorials to {folder}: {error.strerror}. Choose a folder with --dir."
        ) from error
    print(f"The tutorials are in {folder}", flush=True)

    command = [sys.executable, "-m", "jupyterlab", f"--ServerApp.root_dir={folder}"]
    if first := min(_shipped("notebooks").glob("*.ipynb"), default=None):
        command.append(f"--LabApp.default_url=/lab/tree/{quote(first.name)}")
    # This environment's kernels and commands come first, whether or not it has been activated.
    environment = {
        **os.environ,
        "PATH": os.pathsep.join([str(Path(sys.executable).parent), *os.get_exec_path()]),
        "JUPYTER_CONFIG_PATH": os.pathsep.join(
            filter(
                None, [os.environ.get("JUPYTER_CONFIG_PATH"), str(_shipped("jupyter-config/lab"))]
            )
        ),
    }
    os.execve(sys.executable, [*command, *arguments.passed_on], environment)


def copy_tutorials(source: Path, folder: Path) -> None:
    """Copy the files that `folder` lacks, writable even where the installed ones are not."""
    folder.mkdir(parents=True, exist_ok=True)
    for path in sorted(source.glob("[!._]*")):
        copy = folder / path.name
        if path.is_dir():
            copy_tutorials(path, copy)
        elif not os.path.lexists(copy):
            # Renamed into place, so that a full disk leaves no stump to be taken for an edit.
            partial = copy.with_name(f".{copy.name}.{os.getpid()}")
            partial.write_bytes(path.read_bytes())
            partial.rename(copy)


def _shipped(name: str) -> Path:
    """A folder that a wheel holds inside the package, and a checkout beside it."""
    inside = _PACKAGE / name
    return inside if inside.is_dir() else _PACKAGE.parent / name
