"""In CI, a test that is skipped for want of something that CI could install fails."""

import os

import pytest

# Hardware that a CI machine need not have.
EXPECTED = (
    "no NVIDIA GPU",
    "on so few cores the driver has no worker thread for each slice",
    "the topology uses cores 0 and 1",
)


def _judge(report):
    if os.environ.get("CI") and report.skipped and not hasattr(report, "wasxfail"):
        reason = report.longrepr[2].removeprefix("Skipped: ")
        if reason not in EXPECTED:
            report.outcome, report.longrepr = "failed", f"CI does not expect this skip: {reason}"
    return report


@pytest.hookimpl(wrapper=True, tryfirst=True)
def pytest_runtest_makereport():
    return _judge((yield))


@pytest.hookimpl(wrapper=True, tryfirst=True)
def pytest_make_collect_report():
    return _judge((yield))
