"""The device explorer: one widget, whose browser side is in static/."""

from sycl_widgets.explorer.widget import Explorer

__all__ = ["Explorer"]
