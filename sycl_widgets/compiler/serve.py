"""The worker's own side: it answers calls until its parent goes."""

from __future__ import annotations

import os
import resource
import select
import signal
import threading
from multiprocessing.connection import Connection

from sycl_widgets.compiler.source import SEARCH_VARIABLES


def serve(descriptor: int) -> None:
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    for variable in SEARCH_VARIABLES:  # each source brings their current values as options
        os.environ.pop(variable, None)
    threading.Thread(target=_end_with_parent, args=(descriptor,), daemon=True).start()
    connection = Connection(descriptor)
    while True:
        function, arguments = connection.recv()
        try:
            reply = True, function(*arguments)
        except Exception as error:
            reply = False, error
        connection.send(reply)


def _end_with_parent(descriptor: int) -> None:
    """Even in the middle of work that never ends."""
    hang_up = select.poll()
    hang_up.register(descriptor, select.POLLRDHUP)
    hang_up.poll()
    os.killpg(0, signal.SIGKILL)  # with any compiler that it has started
