"""One server and browser in all, a page for each front end, and a kernel for each test."""

from dataclasses import dataclass

import pytest

from tests import simulated_driver
from tests.browser.front_end import FRONT_ENDS, Notebook, chromium, find_chromium
from tests.browser.server import serve


@dataclass
class Machine:
    """A kernel, and a CPU of its machine that can be split into single compute units."""

    kernel: str
    cpu: str


@pytest.fixture(scope="package")
def browser():
    if find_chromium() is None:
        pytest.skip("the browser tests need `chromium` on PATH (apt install chromium)")
    with chromium() as browser:
        yield browser


@pytest.fixture(scope="package")
def server(browser, tmp_path_factory):
    kernels = {
        "real": simulated_driver.environment({}),
        "workstation": simulated_driver.environment(),
        "odd": simulated_driver.environment(simulated_driver.ODD_NAMES),
    }
    with serve(tmp_path_factory.mktemp("jupyter"), kernels) as server:
        yield server


@pytest.fixture(scope="package", params=FRONT_ENDS)
def front_end(request):
    return request.param


@pytest.fixture(scope="package")
def shared_page(browser, server, front_end):
    notebook = Notebook(browser, server, front_end, "real")
    yield notebook
    notebook.close()


@pytest.fixture
def open_notebook(shared_page):
    """An empty notebook on a named kernel. A console error or foreign request fails the test."""

    def start(kernel, subshells="disabled"):
        shared_page.start_over(kernel, subshells)
        shared_page.problems.clear()
        shared_page.run("%load_ext sycl_widgets\nimport ipywidgets, sycl_widgets as sw")
        return shared_page

    yield start
    assert shared_page.problems == []
    assert shared_page.foreign_requests == []


@pytest.fixture(
    params=[Machine("real", "opencl:0"), Machine("workstation", "opencl:3")],
    ids=lambda machine: machine.kernel,
)
def machine(request):
    return request.param
