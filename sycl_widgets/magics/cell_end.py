"""Ends each cell by waiting for its kernels, so that their output and errors appear under it."""

from __future__ import annotations

import sys

from IPython.core.interactiveshell import ExecutionResult, InteractiveShell

from sycl_widgets.errors import SyclError


class CellEnd:
    """A `post_run_cell` hook."""

    def __init__(self, shell: InteractiveShell) -> None:
        self.shell = shell

    def __call__(self, result: ExecutionResult | None) -> None:
        if "sycl_widgets._native.stream" not in sys.modules:
            return
        from sycl_widgets._native.stream import streams
        from sycl_widgets.kernels.waiting import wait_for

        stopped = result is not None and isinstance(result.error_in_exec, KeyboardInterrupt)
        # A device that was given up on must not hold up the cells that save the user's data.
        stuck = [s for s in streams() if (stopped or s.interrupted) and s.give_up_waiting()]
        try:
            wait_for([stream for stream in streams() if stream not in stuck])
        except KeyboardInterrupt:
            stopped, stuck = True, [stream for stream in streams() if stream.give_up_waiting()]
            self._fail(result, KeyboardInterrupt())
        except SyclError as error:
            self._fail(result, error)
        if stopped:
            for stream in stuck:
                print(stream.state, file=sys.stderr)

    def _fail(self, result: ExecutionResult | None, error: BaseException) -> None:
        # An exception out of a hook is printed, but the cell would still count as a success.
        self.shell.showtraceback((type(error), error, None), exception_only=True)
        if result is not None and result.success:
            result.error_in_exec = error
