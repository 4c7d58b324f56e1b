"""Keeps account of the work on a device's queue: what has finished, and what it had to report."""

cimport cython
from cpython.pythread cimport PyThread_get_thread_ident
from cpython.ref cimport Py_INCREF
from libc.math cimport INFINITY
from libc.stdio cimport fflush
from libc.string cimport memset
from posix.unistd cimport _exit

import atexit
import collections
import os

from sycl_widgets import reports
from sycl_widgets.errors import KernelError, SyclError


cdef extern from "<stdlib.h>" nogil:
    int on_exit(void (*)(int, void *) noexcept nogil, void *)


# Beyond this much queued work, more waits for it. That bounds the memory it takes, and keeps a
# driver from blocking where it cannot be interrupted.
cdef uint64_t MOST_QUEUED = 512
cdef double GRACE_SECONDS = 0.1
cdef dict by_device = {}
cdef Stream last_stream = None
cdef bint forked = False


@cython.final
cdef class Launches:
    """A run of launches of one kernel over one range."""


@cython.final
cdef class Report:
    """Where one thread's kernels write faults and text, so that each gets its own errors."""

    def __init__(self, Queue queue):
        self.memory = <uint32_t *>queue.allocate_mapped(reports.SIZE)
        if not self.memory:
            raise MemoryError("no host memory is left to launch kernels with")
        memset(self.memory, 0, reports.SIZE)
        self.signatures = []  # a kernel names its launch by a position in this
        self.held = []  # what must outlive the launches

    cdef Py_ssize_t number_for(self, signature, Entry entry) except -1:
        """What a launch of that code calls itself here. The code is kept until it has run."""
        if not self.signatures or entry is not self.last_entry:
            self.signatures.append(signature)
            self.held.append(entry)
            self.last_entry = entry
        return len(self.signatures) - 1

    cdef int deliver(self) except -1:
        """Print and raise what finished launches left here."""
        if not self.memory[0] and not self.memory[1]:
            self.signatures.clear()
            self.held.clear()
            return 0
        # Copied and cleared in one go, before any other thread can launch or deliver.
        cdef Py_ssize_t used = min(reports.SIZE, reports.PRINTED_AT + self.memory[1])
        contents = (<char *>self.memory)[:used]
        memset(self.memory, 0, used)
        signatures, self.signatures = self.signatures, []
        self.held.clear()
        error = reports.deliver(contents, signatures)
        if error is not None:
            raise error
        return 0


@cython.final
cdef class Stream:
    """Each piece of work gets the next number, and is over once `completed` has reached it."""

    def __init__(self, device):
        if device.unusable_reason:
            raise KernelError(
                f"{device.id} cannot run kernels: {device.unusable_reason}. "
                "Select another device, or run %sycl_doctor."
            )
        self.device = device
        self.queue = device.queue
        self.reports = {}
        self.recent = collections.deque(maxlen=8)

    @property
    def busy(self):
        """Whether there is work that nobody has waited for."""
        return self.completed < self.submitted

    @property
    def state(self):
        """What to tell the user of a device that is still at interrupted work."""
        names = {s.name: None for r in self.reports.values() for s in (<Report>r).signatures}
        return reports.still_running(self.device.id, list(names))

    cdef Report report(self):
        cdef unsigned long thread = PyThread_get_thread_ident()
        if thread != self.last_thread:
            if thread not in self.reports:
                self.reports[thread] = Report(self.queue)
            self.last_report = self.reports[thread]
            self.last_thread = thread
        return self.last_report

    cpdef int require_ready(self) except -1:
        """Refuse to queue or await work that may never run."""
        if forked:
            refuse_forked()
        if self.interrupted and not self.drain(GRACE_SECONDS):
            raise KernelError(self.state)
        return 0

    cdef int make_room(self) except -1:
        """Call this before queueing anything."""
        self.require_ready()
        if self.submitted - self.completed >= MOST_QUEUED:
            self.finish_own()
        return 0

    cpdef int drain(self, double seconds=INFINITY) except -1:
        """Wait for the queued work, but leave its reports. False if the time ran out."""
        cdef uint64_t ticket = self.submitted
        if self.completed >= ticket:
            return True
        if forked:
            refuse_forked()
        try:
            if not self.queue.wait(seconds):
                return False
        except SyclError:
            self.completed = max(self.completed, ticket)
            raise
        except BaseException:
            self.interrupted = True
            raise
        self.completed = max(self.completed, ticket)
        self.interrupted = False
        if self.when_idle is not None and self.completed == self.submitted:
            action, self.when_idle = self.when_idle, None
            action()
        return True

    cpdef int finish_own(self) except -1:
        """Wait, then print and raise what this thread's kernels reported."""
        cdef Report report = self.report()
        report.attended = True
        try:
            self.drain()
            report.deliver()
        finally:
            report.attended = False
        return 0

    cdef int deliver(self, Report report) except -1:
        """Deliver any thread's report, unless it is unfinished or that thread is about to."""
        # An interrupt may have kept this very thread from the wait that it promised.
        is_free = not report.attended or report is self.reports.get(PyThread_get_thread_ident())
        if report.last_launch <= self.completed and is_free:
            report.deliver()
        return 0

    def finish(self):
        """Wait, print what all threads' kernels printed, and return their errors."""
        errors = []
        self.drain()
        for report in list(self.reports.values()):
            try:
                self.deliver(report)
            except KernelError as error:
                errors.append(error)
        return errors

    def give_up_waiting(self):
        """After an interrupt: true if the device is still busy, and now counts as interrupted."""
        self.interrupted = not self.drain(0 if self.interrupted else GRACE_SECONDS)
        return self.interrupted


cpdef Stream stream_of(device):
    global last_stream
    if last_stream is None or last_stream.device is not device:
        if device not in by_device:
            if forked:
                refuse_forked()
            by_device.setdefault(device, Stream(device))
        last_stream = by_device[device]
    return last_stream


def streams():
    """Those of the devices that this process has used."""
    return [] if forked else list(by_device.values())


def wait_if_alone():
    """The usual wait: one device, one thread. False, having done nothing, in any other case."""
    if forked or len(by_device) != 1 or last_stream is None or len(last_stream.reports) != 1:
        return False
    if last_stream.last_thread != PyThread_get_thread_ident():
        return False
    last_stream.finish_own()
    return True


cdef bint is_forked() noexcept:
    return forked


cdef refuse_forked():
    raise KernelError(
        "this process was forked from one that had used a device, and drivers do not survive a "
        "fork. Start processes with multiprocessing.get_context('spawn'), or use threads."
    )


def _after_fork():
    global forked
    forked = forked or bool(by_device)


cdef void leave_at_once(int status, void *_) noexcept nogil:
    fflush(NULL)
    _exit(status)


def _before_exit():
    """Finish queued work. A driver's own clean-up would wait for an endless kernel for ever."""
    cdef Stream stream
    Py_INCREF(by_device)  # with it, the arrays that a running kernel writes to
    try:
        for stream in streams():
            if not stream.interrupted:
                for error in stream.finish():
                    reports.show(error)
    finally:
        if forked or any(stream.busy for stream in streams()):
            on_exit(leave_at_once, NULL)


os.register_at_fork(after_in_child=_after_fork)
atexit.register(_before_exit)
