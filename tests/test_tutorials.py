"""pytest runs notebooks/ itself. Here: that this can fail, and that other machines pass it too."""

import re
import shutil
import subprocess
import sys
from pathlib import Path

import nbformat
import pytest

import sycl_widgets as sw
from tests.simulated_driver import WORKSTATION, Simulated, environment

ROOT = Path(__file__).parents[1]
TUTORIALS = sorted(ROOT.glob("notebooks/*.ipynb"))
SHOWS_THIS_MACHINE = re.compile(
    r"%sycl_(devices|select|partition|info|doctor|timeit --on)\b.*|\w+\.explain\[.*"
)
# Simulated devices run no kernels. These say so, which leaves the kernels to the real CPU.
BYSTANDERS = {
    "Simulated Graphics": [Simulated("Simulated GPU", tiles=2, runs_sycl=False)],
    "Simulated Portable": [Simulated("Simulated CPU", "cpu", 200, equally=True, runs_sycl=False)],
}

each_tutorial = pytest.mark.parametrize("path", TUTORIALS, ids=lambda path: path.stem)


def code_cells(path):
    return [cell for cell in nbformat.read(path, 4).cells if cell.cell_type == "code"]


def nbval(*paths, **options):
    command = [sys.executable, "-m", "pytest", "-q", "-p", "no:cacheprovider", *paths]
    return subprocess.run(command, capture_output=True, text=True, **options)


@each_tutorial
def test_it_loads_the_extension_and_names_our_kernel(path):
    assert code_cells(path)[0].source.startswith("%load_ext sycl_widgets")
    assert nbformat.read(path, 4).metadata.kernelspec.name == "sycl"


@each_tutorial
def test_only_cells_that_show_this_machine_go_uncompared(path):
    for cell in code_cells(path):
        tags = set(cell.metadata.get("tags", []))
        assert cell.execution_count, "nbval compares nothing for a cell that was never run"
        assert "NBVAL" not in cell.source
        assert tags <= {"nbval-ignore-output", "raises-exception"}
        if "nbval-ignore-output" in tags:
            assert SHOWS_THIS_MACHINE.fullmatch(cell.source)


@each_tutorial
def test_it_holds_no_path_of_the_machine_that_ran_it(path):
    absolute = re.compile(r"(?<![\w/<*…])/[\w.-]+/[\w.-]+")
    for cell in code_cells(path):
        for output in cell.outputs:
            output.get("data", {}).pop("image/png", None)
            assert not absolute.findall(re.sub(r"\\x1b\[[\d;]*m|base64,[\w+/]+", "", str(output)))


@each_tutorial
def test_it_shows_no_failure_but_those_it_means_to(path):
    """A crash that was stored would otherwise pass for as long as it recurs."""
    for cell in code_cells(path):
        errors = [output.ename for output in cell.outputs if output.output_type == "error"]
        assert bool(errors) == ("raises-exception" in cell.metadata.get("tags", []))
        assert all(name == "TypeError" or hasattr(sw, name) for name in errors)
        assert "stderr" not in [output.get("name") for output in cell.outputs]


def test_a_wrong_number_in_a_stored_output_fails(tmp_path):
    for folder in ("notebooks", "tests"):
        (tmp_path / folder).mkdir()
    for name in ("conftest.py", "tests/sanitize.cfg"):
        shutil.copy(ROOT / name, tmp_path / name)
    text = TUTORIALS[0].read_text()
    for right, wrong in [("5., 7., 9.]", "5., 7., 8.]"), ("180,000 pixels", "180,001 pixels")]:
        assert text.count(right) == 1
        text = text.replace(right, wrong)
    (tmp_path / "notebooks/wrong.ipynb").write_text(text)

    report = nbval(cwd=tmp_path).stdout
    assert f"2 failed, {len(code_cells(TUTORIALS[0])) - 2} passed" in report
    assert "Cell outputs differ" in report


@pytest.mark.parametrize(
    ("machine", "names"),
    [(WORKSTATION, "02-*"), (BYSTANDERS, "0[13]-*")],
    ids=["workstation", "bystanders"],
)
def test_tutorials_about_devices_pass_among_many(machine, names):
    paths = [path for path in TUTORIALS if path.match(names)]
    assert paths
    done = nbval(*paths, cwd=ROOT, env=environment(machine))
    assert done.returncode == 0, done.stdout
