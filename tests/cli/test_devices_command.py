import json
import subprocess
import sys

import pytest

from tests.simulated_driver import environment


def command(*arguments, **variables):
    return subprocess.run(
        [sys.executable, "-m", "sycl_widgets", *arguments],
        env=environment(**variables),
        capture_output=True,
        text=True,
    )


def test_devices_as_text_and_as_json():
    text, data = (command("devices", "gpu", "--flat", *extra) for extra in ([], ["--json"]))
    assert (text.returncode, data.returncode) == (0, 0)
    for listing in (text.stdout, str(json.loads(data.stdout))):
        assert "opencl:1.2" in listing
        assert "Server CPU" not in listing


@pytest.mark.parametrize(
    ("arguments", "status", "message"),
    [
        (["devices", "gpuu"], 1, "Did you mean 'gpu'?"),
        (["devices", "gpu:9"], 1, "nothing matches"),
        (["devices", "--flta"], 2, "unrecognized arguments: --flta"),
        (["device"], 2, "invalid choice"),
    ],
)
def test_a_mistake_is_a_message_and_a_status(arguments, status, message):
    process = command(*arguments)
    assert (process.returncode, process.stdout) == (status, "")
    assert message in process.stderr
    assert "Traceback" not in process.stderr


def test_the_doctor_fails_on_a_problem():
    process = command("doctor", ONEAPI_DEVICE_SELECTOR="hip:*")
    assert process.returncode == 1
    assert "hides every device" in process.stdout


def test_listing_imports_nothing_slow():
    imported = command("devices", PYTHONPROFILEIMPORTTIME="1").stderr.split()
    assert "argparse" in imported
    assert not {"numpy", "IPython", "importlib.metadata"} & set(imported)
