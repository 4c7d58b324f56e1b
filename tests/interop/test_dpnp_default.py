import subprocess
import sys

import dpnp
import pytest

import sycl_widgets as sw
from tests.support.kernel import Kernel

PART = "cpu/units=1/0"
IS_ON_PART = f"dpnp.ones(2).sycl_queue == sw.Device({PART!r}).to_dpctl()"


def python(code):
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, timeout=120)
    assert done.returncode == 0, done.stderr
    return done


@pytest.mark.parametrize(
    "make",
    [
        lambda: dpnp.zeros(2),
        lambda: dpnp.asarray([1, 2]),
        lambda: dpnp.linspace(0, 1, 3),
        lambda: dpnp.random.rand(2),
        lambda: dpnp.fft.fftfreq(4),
        lambda: dpnp.tensor.arange(3),
    ],
)
def test_new_arrays_land_on_the_active_device(sycl_device, make):
    assert sw.Device(make().sycl_queue) is sycl_device


def test_a_device_that_is_named_wins(cpu):
    with sw.using(PART):
        assert sw.Device(dpnp.ones(2, device="cpu").device) is cpu


@pytest.mark.parametrize(
    "start",
    [
        f"import dpnp; import sycl_widgets as sw; sw.select({PART!r})",
        f"import sycl_widgets as sw; import dpnp; dpnp.ones(1); sw.select({PART!r})",
        f"import sycl_widgets as sw; sw.select({PART!r}); import dpnp.linalg",
    ],
)
def test_the_order_of_imports_does_not_matter(start):
    done = python(f"{start}\nprint({IS_ON_PART})\nsw.select(None)\nprint({IS_ON_PART})")
    assert done.stdout.split() == ["True", "False"]


def test_arrays_from_before_and_after_selecting_the_same_device_combine():
    done = python(
        "import sycl_widgets as sw, dpnp\n"
        "before = dpnp.ones(1)\n"
        "sw.select(before.device)\n"
        "print(int((before + dpnp.ones(1) + dpnp.from_dlpack(before))[0]))"
    )
    assert done.stdout.strip() == "3"


def test_unloading_undoes_it_and_loading_brings_it_back():
    with Kernel() as kernel:
        kernel.run("%load_ext sycl_widgets\nimport sys, dpnp, sycl_widgets as sw")
        kernel.run(f"%sycl_select {PART}\n%reload_ext sycl_widgets")
        assert kernel.value(IS_ON_PART)
        kernel.run(f"%unload_ext sycl_widgets\nsw.select({PART!r})")
        assert not kernel.value(IS_ON_PART)
        assert kernel.value("dpnp.tensor.Device.create_device.__module__").startswith("dpnp")
        assert "dpnp_default" not in kernel.value("repr(sys.meta_path)")
        kernel.run("%load_ext sycl_widgets")
        assert kernel.value(IS_ON_PART)


@pytest.mark.parametrize(
    "move",
    [
        "del dpnp.tensor.Device.create_device",
        "dpnp.empty = lambda shape: None",
    ],
    ids=["gone", "bypassed"],
)
def test_moved_internals_are_announced(move):
    done = python(f"import dpnp\n{move}\nimport sycl_widgets")
    assert "will not follow the selection" in done.stderr


def test_those_who_do_not_use_dpnp_do_not_import_it():
    done = python(
        "import sys, numpy, sycl_widgets as sw\n"
        "sw.select('cpu')\n"
        "array = sw.zeros(2)\n"
        "hasattr(array, '__sycl_usm_array_interface__'), numpy.from_dlpack(array), array.numpy()\n"
        "print([name for name in sys.modules if name.startswith(('dpctl', 'dpnp'))])"
    )
    assert done.stdout.strip() == "[]"


def test_without_dpctl_the_error_says_how_to_get_it():
    done = python(
        "import sys, sycl_widgets as sw\n"
        "sys.modules['dpctl'] = None\n"
        "try: sw.Device('cpu').to_dpctl()\n"
        "except sw.SyclError as error: print(error)"
    )
    assert "pip install dpctl" in done.stdout
