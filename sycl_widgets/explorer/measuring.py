"""Runs the probes in the background, and reports the charts as they fill."""

from __future__ import annotations

import copy
import threading
from collections.abc import Callable, Iterator, Sequence

from sycl_widgets import selection
from sycl_widgets.errors import SyclError
from sycl_widgets.hardware import Device
from sycl_widgets.presentation import Chart

State = dict[str, object]

# Two explorers that measured at once would halve each other's figures.
_one_at_a_time = threading.Lock()


class Measurement:
    """One explorer's runs. A stop takes effect when the current probe ends."""

    def __init__(self) -> None:
        self._stopped = threading.Event()
        self._stopped.set()

    def start(self, devices: Sequence[Device], report: Callable[[State], None]) -> None:
        if not self._stopped.is_set():
            return
        self._stopped = stopped = threading.Event()
        report({"running": True, "step": "Starting…"})
        name = "sycl_widgets measure"
        threading.Thread(
            target=_run, name=name, args=(devices, report, stopped), daemon=True
        ).start()

    def stop(self) -> None:
        self._stopped.set()


def _run(
    devices: Sequence[Device], report: Callable[[State], None], stopped: threading.Event
) -> None:
    charts: dict[str, Chart] = {}
    failures: list[str] = []
    kinds = {device.id: device.device_type for device in devices}

    def results() -> State:
        return copy.deepcopy(
            {"charts": list(charts.values()), "failures": failures, "kinds": kinds}
        )

    with _one_at_a_time:
        try:
            for done, step in _steps(devices, charts, failures):
                if stopped.is_set():
                    break
                report({"running": True, "done": done, "step": step, **results()})
        finally:
            stopped.set()
            report(results())


def _steps(
    devices: Sequence[Device], charts: dict[str, Chart], failures: list[str]
) -> Iterator[tuple[float, str]]:
    """Before each probe, the share that is done and what comes next."""
    # Not at the top: showing the tree should not wait for NumPy.
    from sycl_widgets.explorer.probes import PROBES

    for position, device in enumerate(devices):
        for number, probe in enumerate(PROBES):
            done = (position + number / len(PROBES)) / len(devices)
            yield done, f"{probe.title} of {device.id}…"
            try:
                if device.unusable_reason:
                    raise SyclError(f"{device.unusable_reason}.")
                with selection.using(device):
                    value = probe.run(device)
            except (SyclError, MemoryError) as error:
                failures.append(f"{device.id} was not measured: {error}")
                break
            empty: Chart = {"title": probe.title, "note": probe.note, "bars": []}
            bars = charts.setdefault(probe.title, empty)["bars"]
            bars.append({"label": device.id, "value": value, "text": probe.write(value)})
