"""A process of our own for work that may crash, hang or be interrupted."""

from __future__ import annotations

import os
import signal
import socket
import sys
import threading
import time
import weakref
from collections.abc import Callable
from typing import TYPE_CHECKING, Any, TypeVar

from sycl_widgets import processes
from sycl_widgets.backends.inheritance import environment_with_same_devices
from sycl_widgets.backends.memory_file import memory_file
from sycl_widgets.errors import shorten

if TYPE_CHECKING:
    import subprocess

T = TypeVar("T")

_START = (
    "import sys; sys.path[:] = sys.argv[2:]; "
    "from sycl_widgets.compiler.serve import serve; serve(int(sys.argv[1]))"
)


class WorkerLost(Exception):
    """The worker is gone, and the next call starts another."""

    def __init__(self, cause: str, detail: str = "") -> None:
        super().__init__(cause, detail)
        self.cause = cause  # "time", "memory" or "crash"
        self.detail = detail  # of a crash: the signal, and the last words


class _Process:
    def __init__(self) -> None:
        # Imported here, as a cell that is in the cache needs no worker.
        import subprocess
        from multiprocessing.connection import Connection

        ours, theirs = socket.socketpair()
        self.output = os.fdopen(memory_file("sycl_widgets worker output"), "rb")
        with theirs:
            self.child = subprocess.Popen(
                [sys.executable, "-c", _START, str(theirs.fileno()), *filter(None, sys.path)],
                pass_fds=[theirs.fileno()],
                stdin=subprocess.DEVNULL,
                stdout=self.output,
                stderr=self.output,
                env=environment_with_same_devices(),
                start_new_session=True,  # out of reach of the notebook's interrupts
            )
        self.connection = Connection(ours.detach())
        self.stop = weakref.finalize(
            self, _stop, os.getpid(), self.child, self.connection, self.output
        )

    def resident_bytes(self) -> int:
        """With those of the compilers that it has started."""
        return sum(map(processes.resident_bytes, processes.family(self.child.pid)))

    def last_words(self) -> str:
        status = self.child.wait()
        ending = signal.strsignal(-status) if status < 0 else f"exit status {status}"
        if not self.stop.alive:  # the program is ending, under a thread that was compiling
            return ""
        self.output.seek(max(os.fstat(self.output.fileno()).st_size - 1000, 0))
        return f"{ending}\n{self.output.read().decode(errors='replace')}".strip()


def _stop(owner: int, child: subprocess.Popen[bytes], *files: Any) -> None:
    if os.getpid() == owner:
        if child.returncode is None:
            processes.kill_session(child.pid)
        child.wait()
    for file in files:
        file.close()


class Worker:
    """Calls functions, one at a time, in a process that it starts on demand."""

    def __init__(self) -> None:
        self._process: _Process | None = None
        self._lock = threading.RLock()
        self._owner = os.getpid()

    def call(
        self, function: Callable[..., T], *arguments: object, seconds: float, memory: float
    ) -> T:
        """Raises what the function raises, or `WorkerLost` if it crashes or passes a limit."""
        if self._owner != os.getpid():
            Worker.__init__(self)  # a forked child must not speak to its parent's worker
        with self._lock:
            if self._process is None or self._process.child.poll() is not None:
                self._process = _Process()
            process = self._process
            try:
                succeeded, outcome = _exchange(process, (function, arguments), seconds, memory)
            except BaseException as error:
                shorten(error)
                self.stop()
                raise
            if process.resident_bytes() > memory / 4:
                self.stop()  # compilers keep much of what they have allocated
        if not succeeded:
            raise outcome
        result: T = outcome
        return result

    def stop(self) -> None:
        process, self._process = self._process, None
        if process is not None:
            process.stop()


def _exchange(process: _Process, request: object, seconds: float, memory: float) -> Any:
    deadline = time.monotonic() + seconds
    process.output.seek(0)  # a crash is not to be blamed on what an earlier call printed
    os.ftruncate(process.output.fileno(), 0)
    try:
        process.connection.send(request)
        while not process.connection.poll(0.05):
            if time.monotonic() > deadline:
                raise WorkerLost("time")
            if process.resident_bytes() > memory:
                raise WorkerLost("memory")
        return process.connection.recv()
    except (EOFError, ConnectionError):
        raise WorkerLost("crash", process.last_words()) from None
