"""Which notebook cell the running code stems from. A task inherits that from its creator."""

from contextvars import ContextVar

# When that cell began, by `time.monotonic`; 0 outside of any.
start = ContextVar("sycl_widgets.cell", default=0.0)
