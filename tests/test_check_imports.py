"""That `make lint` catches each way of importing against the layers."""

import pytest

from scripts.check_imports import complaints

SOUND = {
    "pyproject.toml": '[tool.check-imports]\nlayers = ["__init__", "high | beside", "low"]',
    "sycl_widgets/__init__.py": "import_module(f'{__name__}.{name}')",
    "sycl_widgets/beside.py": "",
    "sycl_widgets/high/__init__.py": "from sycl_widgets.high import one",
    "sycl_widgets/high/one.py": "from sycl_widgets.high.two import _shared\nthing._shared",
    "sycl_widgets/high/two.py": "from sycl_widgets._native import fast\n_shared = 1",
    "sycl_widgets/low.py": "_secret = row._replace()._repr_html_()",
    "src_native/fast.pyx": "from sycl_widgets._native.core cimport (\n    A,\n)\ncdef int x",
    "src_native/core.pyx": "from sycl_widgets import low",
}
ONE, TWO, LOW = "sycl_widgets/high/one.py", "sycl_widgets/high/two.py", "sycl_widgets/low.py"
BESIDE = "sycl_widgets/beside.py"


def check(folder, additions):
    for name in {*SOUND, *additions}:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(f"{SOUND.get(name, '')}\n{additions.get(name, '')}\n")
    return complaints(folder)


def test_a_sound_package_passes(tmp_path):
    assert check(tmp_path, {}) == []


@pytest.mark.parametrize(
    ("file", "line", "complaint"),
    [
        (TWO, "import sycl_widgets.high.one", "a circle"),
        (TWO, "from . import one", "a circle"),
        (TWO, "def f():\n    from sycl_widgets.high.one import x", "a circle"),
        (TWO, "if TYPE_CHECKING:\n    from sycl_widgets.high import X", "a circle"),
        (TWO, "importlib.import_module('sycl_widgets.high.one')", "a circle"),
        (TWO, "importlib.import_module(f'{__package__}.{name}')", "a computed name"),
        ("src_native/core.pxd", "cimport sycl_widgets._native.fast as fast", "a circle"),
        ("src_native/core.pyx", "cdef f():\n    from sycl_widgets.high import two", "a circle"),
        ("sycl_widgets/_native/core.pyi", "from sycl_widgets.high.two import X", "a circle"),
        (LOW, "from sycl_widgets import beside", "beside is not below low"),
        (LOW, "from sycl_widgets import Device", "__init__ is not below low"),
        (ONE, "from sycl_widgets import beside", "beside is not below high"),
        ("src_native/core.pyx", "import sycl_widgets.beside", "beside is not below high"),
        ("sycl_widgets/new.py", "", "in no layer of pyproject.toml: new"),
        (BESIDE, "from sycl_widgets.low import _secret", "uses _secret"),
        (BESIDE, "getattr(low, '_secret')", "uses _secret"),
        (BESIDE, "os.environ._data", "uses _data"),
        ("src_native/core.pyx", "cdef object x = low._secret", "uses _secret"),
    ],
)
def test_a_fault_is_found(tmp_path, file, line, complaint):
    (found,) = check(tmp_path, {file: line})
    assert complaint in found
