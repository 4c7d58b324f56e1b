from pathlib import Path

import pytest

import sycl_widgets as sw


@pytest.fixture(scope="session")
def source():
    return Path(__file__).with_name("kernels.cpp").read_text()


@pytest.fixture(scope="session")
def kernels(source):
    with sw.using("cpu"):
        return sw.compile(source)


@pytest.fixture(scope="session")
def slices():
    """Up to four slices of the CPU, or the CPU where it has a single core."""
    cpu = sw.Device("cpu")
    return sw.devices(cpu) if cpu.max_compute_units < 2 else cpu.partition(units=1).take(4)


@pytest.fixture
def three(slices):
    return slices.cycle(3)


@pytest.fixture(autouse=True)
def on_the_cpu_and_leaving_no_error():
    with sw.using("cpu"):
        yield
    sw.wait()
