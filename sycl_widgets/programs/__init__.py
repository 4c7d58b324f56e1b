"""Standard SYCL programs, with a `main`: built in the compile worker, and run as children."""

from sycl_widgets.programs.request import get_include
from sycl_widgets.programs.running import run

__all__ = ["get_include", "run"]
