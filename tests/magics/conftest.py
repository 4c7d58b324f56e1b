import pytest

from tests.simulated_driver import environment
from tests.support.kernel import Kernel


@pytest.fixture(scope="module")
def workstation_kernel():
    with Kernel(environment()) as kernel:
        kernel.run("%load_ext sycl_widgets\nimport asyncio, os, sycl_widgets as sw")
        yield kernel


@pytest.fixture
def workstation(workstation_kernel):
    """A kernel on the simulated workstation, with the extension loaded and opencl:1 selected."""
    workstation_kernel.run("sw.select('opencl:1')")
    return workstation_kernel
