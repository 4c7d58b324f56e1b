import os
import signal
import tempfile

import pytest
from hypothesis import HealthCheck, settings

settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    database=None,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")


def pytest_configure(config):
    """Keep the tests out of the user's kernel cache, and other OpenCL drivers out of them."""
    # A shell has its background jobs ignore interrupts, and some tests send themselves one.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    os.environ.pop("OCL_ICD_FILENAMES", None)
    for variable in ("SYCL_WIDGETS_CACHE", "OCL_ICD_VENDORS"):
        folder = tempfile.TemporaryDirectory(prefix="sycl-widgets-tests-")
        config.add_cleanup(folder.cleanup)
        os.environ[variable] = folder.name


@pytest.fixture(
    params=[
        "cpu",
        pytest.param("cuda:0", marks=pytest.mark.gpu),
        pytest.param("cuda:0/parts=2/1", marks=pytest.mark.gpu),
    ]
)
def device(request):
    """Runs a test on the CPU, on an NVIDIA GPU and on a slice of one, as the active device."""
    import sycl_widgets as sw

    with sw.using(request.param):
        yield sw.active_device()
        sw.wait()


def pytest_collection_modifyitems(config, items):
    """Without an NVIDIA GPU, skip its tests."""
    needing = [item for item in items if item.get_closest_marker("gpu")]
    if needing:
        import sycl_widgets as sw

        if not sw.devices("cuda:*"):
            for item in needing:
                item.add_marker(pytest.mark.skip(reason="no NVIDIA GPU"))
