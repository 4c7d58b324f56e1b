import pytest

import sycl_widgets as sw
from sycl_widgets.programs import building


@pytest.fixture(autouse=True)
def on_the_cpu():
    with sw.using("cpu"):
        yield


@pytest.fixture
def jobs(monkeypatch):
    """The names of the worker's jobs, as they are done."""
    done, in_worker = [], building.in_worker

    def noting(function, *arguments):
        done.append(function.__name__)
        return in_worker(function, *arguments)

    monkeypatch.setattr(building, "in_worker", noting)
    return done
