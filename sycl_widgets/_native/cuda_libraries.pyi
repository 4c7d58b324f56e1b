from collections.abc import Callable
from typing import Any

import numpy as np

from sycl_widgets._native.library import Library

class CuPy(Library):
    def __init__(self, get_current_stream: Callable[[int], Any]) -> None: ...

class PyTorch(Library):
    def __init__(self, get_raw_stream: Callable[[int], int]) -> None: ...
    @property
    def dtypes(self) -> dict[object, np.dtype[Any]]: ...

def overruns_storage(tensor: Any) -> bool: ...
