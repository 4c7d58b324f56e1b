"""What `sycl-widgets compile -o` wrote keeps working, and is guarded.

The .spv files in stored/ are of format 1, from the sources beside them. Never write them again.
"""

import json
from pathlib import Path

import numpy as np
import pytest

import sycl_widgets as sw
from sycl_widgets.cli import main
from sycl_widgets.spirv.binary import parse
from sycl_widgets.spirv.codes import Op
from tests.support.guarded import counting, fault, ints

STORED = Path(__file__).with_name("stored")
GROUPS = sw.nd_range(8, 4)


def label_of(file):
    """Its format, and what it describes."""
    texts = (string.text(1) for string in parse(file.read_bytes()).declared(Op.STRING))
    pieces = (text.removeprefix("sycl_widgets:") for text in texts if "sycl_widgets:" in text)
    written_as, _, described = "".join(pieces).split(" ", 2)
    return int(written_as), json.loads(described)


@pytest.fixture
def sycl(device):
    return sw.compile((STORED / "sycl.spv").read_bytes())


@pytest.fixture
def opencl(device):
    return sw.compile((STORED / "opencl.spv").read_bytes())


def test_they_are_of_the_first_format():
    assert [label_of(file)[0] for file in STORED.glob("*.spv")] == [1, 1]


def test_views(sycl):
    out, a, b = ints(1001), counting(15).reshape(3, 5), ints(5, 3)
    sycl.steps[1001](x=counting(1002) ** 2, out=out)
    sycl.transpose[3, 5](a, b)
    assert (out.tolist(), b.tolist()) == (list(range(1, 2002, 2)), a.T.tolist())
    assert "index 4 of 'x', which has size 4" in fault(sycl.steps[4], ints(4), ints(4))
    assert "index 2 on axis 1 of 'b', which has size 2" in fault(
        sycl.transpose[3, 5], a, ints(5, 2)
    )


def test_pointers_are_now_guarded(sycl):
    out = np.zeros(5, np.float32)
    said = fault(sycl.scale[5], -2, counting(5), out[:4])
    assert said.startswith("scale: work-item 4 wrote index 4 of 'out', which has size 4.")
    assert out.tolist() == [0, -2, -4, -6, 0]


def test_local_memory(sycl, opencl):
    x = counting(8)
    sycl.reverse[GROUPS](x, sw.local(4, "i4"))
    opencl.rotate_groups[GROUPS](x, sw.local(4, "i4"))
    assert x.tolist() == [2, 1, 0, 3, 6, 5, 4, 7]
    short = sw.local(3, "i4")
    assert "index 3 of 'tile', which has size 3" in fault(opencl.rotate_groups[GROUPS], x, short)
    # Such a file's SYCL finds its local arguments by itself, in one block.
    assert "outside its local arguments" in fault(sycl.reverse[GROUPS], x, short)


def test_printf_and_assert(sycl, opencl, capsys):
    sycl.announce(3, 0.25)
    opencl.show[1](1, np.float32([0, 1.5]))
    assert capsys.readouterr().out == "3 of many, 0.25\nx[1] is 1.5\n"
    said = fault(sycl.announce, 0, 0, kind=sw.KernelError)
    assert said.startswith("announce: assert(number > 0) failed on line 19")
    assert "read index 2 of 'x'" in fault(opencl.show[1], 2, np.float32([0, 1.5]))


def test_a_new_file_holds_its_source_and_quotes_it(tmp_path, monkeypatch):
    text = '#include "far.h"\nSYCL_KERNEL void k(int *x) { x[FAR] = 1; }\n'
    monkeypatch.chdir(tmp_path)
    Path("k.cpp").write_text(text)
    Path("far.h").write_text("#define FAR 5\n")
    assert main(["compile", "k.cpp", "-o", "k.spv"]) == 0
    Path("k.cpp").unlink()
    Path("far.h").unlink()
    written_as, (_, _, source) = label_of(Path("k.spv"))
    assert (written_as, source["text"]) == (3, text)
    assert "#define FAR 5\n" in source["headers"].values()
    said = fault(sw.compile(Path("k.spv").read_bytes()).k, ints(5))
    assert said.endswith(f"index 5 of 'x', which has size 5.\n    2 | {text.splitlines()[1]}")
