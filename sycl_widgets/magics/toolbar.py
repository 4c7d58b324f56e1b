"""Tells the lab extension which device is active, and gives it a tree to show."""

from __future__ import annotations

import functools
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import TYPE_CHECKING, Any

import comm

from sycl_widgets import selection
from sycl_widgets.errors import SyclError
from sycl_widgets.hardware import Device
from sycl_widgets.presentation.info import heading

if TYPE_CHECKING:
    from sycl_widgets.explorer import Explorer

# Its target and its id. Neither end opens it, as the other would log an error if it lacked us.
_COMM = "sycl_widgets.toolbar"
_SECONDS_BETWEEN_MESSAGES = 0.05  # a loop that selects must not flood the server


@contextmanager
def serving_toolbar() -> Iterator[None]:
    """The kernel's end of labextension/kernel_link.js."""
    toolbar = _toolbar()
    comm.get_comm_manager().register_comm(toolbar.comm)
    unsubscribe = selection.observe(toolbar.tell_soon)
    toolbar.tell()
    yield
    unsubscribe()
    toolbar.cancel()
    toolbar.comm.send({"device": None})
    comm.get_comm_manager().unregister_comm(toolbar.comm)


class _Toolbar:
    def __init__(self) -> None:
        self.comm = comm.create_comm(target_name=_COMM, comm_id=_COMM, primary=False)
        self.comm.on_msg(self._answer)
        self._timer: threading.Timer | None = None

    def tell(self) -> None:
        self._timer = None
        with suppress(SyclError):  # there is no device
            self.comm.send({"device": heading(selection.selected() or Device())})

    def tell_soon(self) -> None:
        if self._timer is None:
            self._timer = timer = threading.Timer(_SECONDS_BETWEEN_MESSAGES, self.tell)
            timer.start()

    def cancel(self) -> None:
        if timer := self._timer:
            timer.cancel()
        self._timer = None

    @functools.cached_property
    def _explorer(self) -> Explorer:
        from sycl_widgets.explorer import Explorer

        return Explorer()

    def _answer(self, message: dict[str, Any]) -> None:
        if message["content"]["data"]["request"] == "tree":
            self.comm.send({"tree": self._explorer._repr_mimebundle_()[0]})
        else:
            self.tell()


# It is kept, since a comm that is let go sends a close.
_toolbar = functools.cache(_Toolbar)
