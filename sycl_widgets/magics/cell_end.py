"""Ends each cell and widget callback by waiting for its kernels, so that it gets their errors."""

from __future__ import annotations

import sys
import time
import weakref
from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING, Any

from IPython.core.interactiveshell import ExecutionInfo, ExecutionResult, InteractiveShell

from sycl_widgets import cells
from sycl_widgets.errors import SyclError, shorten

if TYPE_CHECKING:
    from sycl_widgets._native.stream import Stream


class CellEnd:
    def __init__(self, shell: InteractiveShell) -> None:
        self.shell = shell
        self._starts: weakref.WeakKeyDictionary[object, float] = weakref.WeakKeyDictionary()

    @property
    def hooks(self) -> dict[str, Callable[..., None]]:
        return {
            "pre_run_cell": self._before_cell,
            "post_run_cell": self._after_cell,
            "post_execute": self._after_callback,
        }

    def _before_cell(self, info: ExecutionInfo) -> None:
        cells.start.set(now := time.monotonic())
        self._starts[info] = now

    def _after_cell(self, result: ExecutionResult | None) -> None:
        if "sycl_widgets._native.stream" not in sys.modules:
            return
        from sycl_widgets._native.stream import streams
        from sycl_widgets.kernels.waiting import finish_cell

        info = result and result.info
        start = self._starts.get(info, 0.0) if info else 0.0
        self._wait(streams(), partial(finish_cell, start=start), result)

    def _after_callback(self) -> None:
        """IPython sends this event after a cell too, and after each message to a widget."""
        kernel: Any = getattr(self.shell, "kernel", None)
        if kernel is None or "sycl_widgets._native.stream" not in sys.modules:
            return
        if kernel.get_parent().get("header", {}).get("msg_type") != "comm_msg":
            return
        from sycl_widgets._native.stream import streams
        from sycl_widgets.kernels.waiting import finish_own

        self._wait([stream for stream in streams() if stream.owes_caller], finish_own, None)

    def _wait(
        self,
        waited: list[Stream],
        finish: Callable[[Stream], list[SyclError]],
        result: ExecutionResult | None,
    ) -> None:
        from sycl_widgets.kernels.waiting import wait_for

        stopped = result is not None and isinstance(result.error_in_exec, KeyboardInterrupt)
        # A device that was given up on must not hold up the cells that save the user's data.
        stuck = [s for s in waited if (stopped or s.interrupted) and s.give_up_waiting()]
        try:
            wait_for([stream for stream in waited if stream not in stuck], finish)
        except KeyboardInterrupt as interrupt:
            stopped, stuck = True, [stream for stream in waited if stream.give_up_waiting()]
            shorten(interrupt)
            self._fail(result, interrupt)
        except SyclError as error:
            self._fail(result, error)
        if stopped:
            for stream in stuck:
                print(stream.state, file=sys.stderr)

    def _fail(self, result: ExecutionResult | None, error: BaseException) -> None:
        # An exception out of a hook is printed, but the cell would still count as a success.
        self.shell.showtraceback((type(error), error, error.__traceback__))
        if result is not None and result.success:
            result.error_in_exec = error
