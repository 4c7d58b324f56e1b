from typing import Any

import numpy as np

from sycl_widgets._native.geometry import Range, _Sizes
from sycl_widgets._native.plan import Plan
from sycl_widgets.hardware import Device

class Launchable:
    _is_guarded: bool
    def _remember(self, plan: Plan, dtypes: dict[int, np.dtype[Any]]) -> None: ...
    def _forget(self) -> None: ...
    def __getitem__(self, sizes: _Sizes | Range | None) -> Launch: ...
    def __call__(self, *arguments: object, **named: object) -> None: ...

class Launch:
    def __call__(self, *arguments: object, **named: object) -> None: ...

def run_on(
    device: Device, kernel: Launchable, sizes: _Sizes | Range | None, *arguments: object
) -> None: ...
