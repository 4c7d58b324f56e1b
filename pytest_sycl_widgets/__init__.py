"""A pytest plug-in: each test waits for its queued kernels, so that their faults fail that test.

pytest loads it in every project. So it lies outside of sycl_widgets, and imports that only after
a test has used a device.
"""

import sys

import pytest


def _finish() -> None:
    __tracebackhide__ = True
    if "sycl_widgets._native.stream" in sys.modules:
        from sycl_widgets.kernels.waiting import wait_for_everyone

        wait_for_everyone()


# Each runs once its phase has passed. What a failed phase leaves, the teardown finds.
@pytest.hookimpl(trylast=True)
def pytest_runtest_setup() -> None:
    _finish()


@pytest.hookimpl(trylast=True)
def pytest_runtest_call() -> None:
    _finish()


@pytest.hookimpl(trylast=True)
def pytest_runtest_teardown() -> None:
    _finish()
