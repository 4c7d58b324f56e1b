"""Starts an executable, passes on its output as it comes, and leaves nothing of it running."""

from __future__ import annotations

import codecs
import os
import selectors
import signal
import tty
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from typing import Any, NamedTuple

from sycl_widgets import processes
from sycl_widgets.backends.memory_file import memory_file
from sycl_widgets.compiler.intel.cpu_driver import CRASH_NOTICE
from sycl_widgets.errors import shorten
from sycl_widgets.programs.placement import Placement

Show = Callable[[str, str], None]  # takes "stdout" or "stderr", and the text

_LOOK_SECONDS = 0.05  # between looks at a program whose children may hold its output open


class Outcome(NamedTuple):
    returncode: int  # its status, or minus the signal's number
    stdout: str = ""
    stderr: str = ""
    is_cut: bool = False  # whether it was stopped for printing too much


def attached(executable: bytes, argv: Sequence[str], placement: Placement) -> Outcome:
    """Run it with this process's own input, output and terminal."""
    early: list[int] = []  # those that come while it starts
    with ExitStack() as undo:
        before = signal.signal(signal.SIGTERM, lambda number, _: early.append(number))
        undo.callback(signal.signal, signal.SIGTERM, before)
        child = _spawn(executable, argv, placement)
        # What to do about either is up to the program. The terminal interrupts it by itself.
        undo.callback(signal.signal, signal.SIGINT, signal.signal(signal.SIGINT, signal.SIG_IGN))
        signal.signal(signal.SIGTERM, lambda number, _: os.kill(child, number))
        for number in early:
            os.kill(child, number)
        return Outcome(_wait(child))


def captured(
    executable: bytes, argv: Sequence[str], placement: Placement, most_bytes: int, show: Show
) -> Outcome:
    """Run it in a session of its own, with no input.

    Its output goes to a terminal, so that the C library sends each line at once, and so that the
    program is hung up on if this process dies.
    """
    with ExitStack() as stack:
        with ExitStack() as theirs:
            (out, terminal), (err, pipe) = os.openpty(), os.pipe()
            for descriptor, owner in (out, stack), (err, stack), (terminal, theirs), (pipe, theirs):
                owner.callback(os.close, descriptor)
            tty.setraw(terminal)
            files = [
                (os.POSIX_SPAWN_OPEN, 0, os.devnull, os.O_RDONLY, 0),
                (os.POSIX_SPAWN_OPEN, 1, os.ttyname(terminal), os.O_RDWR, 0),
                (os.POSIX_SPAWN_DUP2, pipe, 2),
            ]
            child = _spawn(executable, argv, placement, setsid=True, file_actions=files)
        try:
            texts, is_cut = _collect(child, {out: "stdout", err: "stderr"}, most_bytes, show)
        except KeyboardInterrupt as interrupt:
            shorten(interrupt)
            raise
        finally:
            processes.kill_session(child)
            returncode = _wait(child)
    return Outcome(returncode, *texts, is_cut)


def _spawn(executable: bytes, argv: Sequence[str], placement: Placement, **how: Any) -> int:
    """From memory, as a temporary folder may be one that nothing can be run from."""
    with os.fdopen(memory_file("program"), "wb") as file, _on_cores(placement.cores):
        file.write(executable)
        file.flush()
        path, ignored_here = f"/proc/self/fd/{file.fileno()}", (signal.SIGPIPE, signal.SIGXFSZ)
        return os.posix_spawn(path, [*argv], placement.environment, setsigdef=ignored_here, **how)


@contextmanager
def _on_cores(cores: Sequence[int]) -> Iterator[None]:
    """A child starts with the cores of the thread that starts it."""
    before = os.sched_getaffinity(0)
    os.sched_setaffinity(0, cores or os.sched_getaffinity(os.getpid()))
    try:
        yield
    finally:
        os.sched_setaffinity(0, before)


def _wait(child: int) -> int:
    return os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])


def _has_ended(child: int) -> bool:
    return os.waitid(os.P_PID, child, os.WEXITED | os.WNOHANG | os.WNOWAIT) is not None


def _collect(
    child: int, streams: dict[int, str], most_bytes: int, show: Show
) -> tuple[tuple[str, str], bool]:
    """Until it has ended. Returns both texts, and whether there was more than they hold."""
    pieces: dict[str, list[str]] = {"stdout": [], "stderr": []}
    decoders = {name: codecs.getincrementaldecoder("utf-8")("replace") for name in pieces}
    room = most_bytes
    for descriptor, data in _output(child, list(streams)):
        name = streams[descriptor]
        if text := CRASH_NOTICE.sub("", decoders[name].decode(data[:room], final=not data)):
            pieces[name].append(text)
            show(name, text)
        if (room := room - len(data)) < 0:
            break
    return ("".join(pieces["stdout"]), "".join(pieces["stderr"])), room < 0


def _output(child: int, descriptors: list[int]) -> Iterator[tuple[int, bytes]]:
    """What comes from each, and nothing at its end."""
    with selectors.PollSelector() as waiting:
        for descriptor in descriptors:
            waiting.register(descriptor, selectors.EVENT_READ)
        while waiting.get_map():
            if has_ended := _has_ended(child):
                processes.kill_session(child)
            ready = waiting.select(_LOOK_SECONDS)
            if has_ended and not ready:
                return
            for descriptor in sorted((key.fd for key, _ in ready), key=descriptors.index):
                try:
                    data = os.read(descriptor, 1 << 16)
                except OSError:  # how a terminal says that it has been closed
                    data = b""
                if not data:
                    waiting.unregister(descriptor)
                yield descriptor, data
    os.waitid(os.P_PID, child, os.WEXITED | os.WNOWAIT)
