import json
import subprocess
import sys
from pathlib import Path

from tests.simulated_driver import environment
from tests.support.kernel import Kernel

STATE = """(
    [name for kind in shell.magics_manager.magics.values() for name in kind if "sycl" in name],
    {event: len(callbacks) for event, callbacks in shell.events.callbacks.items()},
    len(shell.input_transformers_cleanup + shell.input_transformers_post),
    list(shell.kernel.comm_manager.comms),
    len(shell.ast_transformers),
    len(shell.Completer.custom_matchers),
    dict(os.environ),
)"""


def test_reloading_keeps_the_selection_and_unloading_leaves_no_trace():
    with Kernel(environment()) as kernel:
        kernel.run("import os; shell = get_ipython()")
        before = kernel.value(STATE)
        assert kernel.run("%load_ext sycl_widgets").text == ""
        kernel.run("%sycl_select opencl:4")
        loaded = kernel.value(STATE)

        kernel.run("%reload_ext sycl_widgets")
        assert kernel.value(STATE) == loaded
        assert "opencl:4" in kernel.run("%sycl_select").stdout

        kernel.run("%unload_ext sycl_widgets")
        assert kernel.value(STATE) == before

        kernel.run("%load_ext sycl_widgets")
        assert "opencl:0" in kernel.run("%sycl_select").stdout


def test_with_no_device_it_loads_and_points_to_the_doctor():
    with Kernel(environment(ONEAPI_DEVICE_SELECTOR="cpu")) as kernel:
        assert "%sycl_doctor" in kernel.run("%load_ext sycl_widgets").stderr
        assert "'cpu' is malformed" in kernel.run("%sycl_doctor").stdout
        assert kernel.complete("%sycl_select c") == ["%sycl_select c"]
        for magic in ("%sycl_devices", "%sycl_select", "%sycl_info"):
            assert "doctor" in kernel.execute(magic).text


def test_the_kernelspec_loads_the_extension():
    file = Path(__file__).parents[2] / "jupyter-config/kernels/sycl/kernel.json"
    spec = json.loads(file.read_text())
    assert spec["display_name"] == "Python (SYCL)"
    with Kernel(arguments=spec["argv"][5:]) as kernel:
        assert "Active device" in kernel.run("%sycl_select").stdout


def test_terminal_ipython_gets_text_and_can_await():
    cells = [
        "%load_ext sycl_widgets",
        "%sycl_devices gpu:2",
        "%%sycl_select gpu\nimport asyncio\nawait asyncio.sleep(0, 42)",
    ]
    script = f"import IPython\nfor c in {cells}: IPython.InteractiveShell.instance().run_cell(c)"
    shown = subprocess.check_output([sys.executable, "-c", script], env=environment(), text=True)
    assert "Simulated Arc" in shown
    assert shown.rstrip().endswith("42")
