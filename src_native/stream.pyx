"""Keeps account of the work on a device's queue: what has finished, and what it had to report."""

cimport cython
from cpython.ref cimport Py_INCREF
from libc.math cimport INFINITY
from libc.stdio cimport fflush
from libc.string cimport memset
from posix.unistd cimport _exit

from sycl_widgets._native.launcher cimport Fault, current_launcher, has_untold

import atexit
import collections
import os

from sycl_widgets import reports
from sycl_widgets._native.launcher import untold_faults
from sycl_widgets.errors import KernelError, SyclError


cdef extern from "<stdlib.h>" nogil:
    int on_exit(void (*)(int, void *) noexcept nogil, void *)


# Beyond this much queued work, more waits for it. That bounds the memory it takes, and keeps a
# driver from blocking where it cannot be interrupted.
cdef uint64_t MOST_QUEUED = 512
# Each takes a MiB. Beyond this many launchers with queued work, another waits for that work.
cdef Py_ssize_t MOST_REPORTS = 16
cdef double GRACE_SECONDS = 0.1
cdef dict by_device = {}
cdef Stream last_stream = None
cdef bint forked = False


@cython.final
cdef class Launches:
    """A run of launches of one kernel over one range."""


@cython.final
cdef class Report:
    """Where kernels write faults and text. One launcher has it at a time, until it is collected."""

    def __init__(self, Queue queue):
        self.memory = <uint32_t *>queue.allocate_mapped(reports.SIZE)
        if not self.memory:
            raise MemoryError("no host memory is left to launch kernels with")
        memset(self.memory, 0, reports.SIZE)
        self.signatures = []  # a kernel names its launch by a position in this
        self.held = []  # what must outlive the launches

    cdef Py_ssize_t number_for(self, signature, Entry entry, uint64_t launch) except -1:
        """What a launch of that code calls itself here. The code is kept until it has run."""
        if not self.signatures:
            self.first_launch, self.last_entry = launch, None
        if entry is not self.last_entry:
            self.signatures.append(signature)
            self.held.append(entry)
            self.last_entry = entry
        return len(self.signatures) - 1

    cdef int collect(self, Stream stream) except -1:
        """Print what finished launches left here, and hand their fault to their launcher."""
        if not self.memory[0] and not self.memory[1]:
            self.signatures.clear()
            self.held.clear()
            return 0
        # Copied and cleared in one go, before any other thread can launch or collect.
        cdef Fault fault = Fault()
        cdef bint is_faulty = self.memory[0]
        cdef Py_ssize_t used = min(reports.SIZE, reports.PRINTED_AT + self.memory[1])
        contents = (<char *>self.memory)[:used]
        memset(self.memory, 0, used)
        fault.stream, fault.first_launch = stream, self.first_launch
        fault.contents, fault.signatures = contents[:reports.PRINTED_AT], self.signatures
        held, self.signatures, self.held = self.held, [], []
        if is_faulty:
            self.launcher.keep(fault)
        held.clear()
        reports.show_printed(contents)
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
        self.reports = []
        self.recent = collections.deque(maxlen=8)

    @property
    def busy(self):
        """Whether there is work that nobody has waited for."""
        return self.completed < self.submitted

    @property
    def state(self):
        """What to tell the user of a device that is still at interrupted work."""
        names = {s.name: None for r in self.reports for s in (<Report>r).signatures}
        return reports.still_running(self.device.id, list(names))

    @property
    def owes_caller(self):
        """Whether this thread or task has launches here that it has not heard the end of."""
        cdef Launcher launcher = current_launcher()
        cdef Report report = self.report_of(launcher)
        return self in launcher.faults or (report is not None and bool(report.signatures))

    cdef Report report(self):
        """The caller's own. It stays so until Python code runs, and then if it has launched."""
        cdef Launcher launcher = current_launcher()
        cdef Report report = self.report_of(launcher)
        if report is None:
            report = self.free_report()
            report.launcher = launcher
        self.last_report = report
        return report

    cdef Report report_of(self, Launcher launcher):
        if self.last_report is not None and self.last_report.launcher is launcher:
            return self.last_report
        for report in self.reports:
            if (<Report>report).launcher is launcher:
                return report
        return None

    cdef Report free_report(self):
        while True:
            for report in self.reports:
                if not (<Report>report).signatures:
                    return report
            if len(self.reports) < MOST_REPORTS:
                self.reports.append(Report(self.queue))
            else:
                self.drain()
                self.collect()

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
        if self.submitted - self.completed >= MOST_QUEUED or (
            # Work that was only drained is still on its report.
            self.last_report is not None and <size_t>len(self.last_report.signatures) >= MOST_QUEUED
        ):
            self.finish_own()
            self.collect()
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
        """Wait, then print and raise what the kernels of this thread or task reported."""
        self.drain()
        cdef Launcher launcher = current_launcher()
        cdef Report report = self.report_of(launcher)
        if report is not None and report.last_launch <= self.completed:
            report.collect(self)
        if launcher.faults and (fault := launcher.faults.pop(self, None)) is not None:
            raise fault.tell()
        return 0

    cpdef int collect(self) except -1:
        """Print what anyone's finished kernels printed. Their faults are then untold ones."""
        for report in self.reports:
            if (<Report>report).signatures and (<Report>report).last_launch <= self.completed:
                (<Report>report).collect(self)
        return 0

    cdef int raise_fault_behind(self, Launcher writer, uint64_t write) except -1:
        """For one who reads what that launcher wrote. The fault is still owed to the launcher."""
        cdef Report report = self.report_of(writer)
        if report is not None and report.last_launch > self.completed:
            self.drain()
        if report is not None and report.last_launch <= self.completed:
            report.collect(self)
        cdef Fault fault = writer.faults.get(self)
        if fault is not None and not fault.told and fault.first_launch <= write:
            raise fault.tell()
        return 0

    def take_own_fault(self):
        """The collected fault that is owed to this thread or task, if any. It is so no longer."""
        return current_launcher().faults.pop(self, None)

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


def wait_quietly():
    """The usual wait: one device, and no fault. False in any other case, with no fault raised."""
    cdef Stream stream = last_stream
    if forked or len(by_device) != 1 or stream is None:
        return False
    stream.drain()
    stream.collect()
    return not has_untold() and not current_launcher().faults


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


cdef void leave_at_once(int status, void *has_failed) noexcept nogil:
    fflush(NULL)
    _exit(status or has_failed != NULL)


def _before_exit():
    """Finish queued work, and fail the process for any fault that nobody has heard of.

    A driver's own clean-up would wait for an endless kernel for ever.
    """
    cdef Stream stream
    cdef bint has_failed = False
    Py_INCREF(by_device)  # with it, the arrays that a running kernel writes to
    try:
        for stream in streams():
            try:
                if not stream.interrupted:
                    stream.drain()
                    stream.collect()
            except SyclError as error:
                has_failed = True
                reports.show(error)
        for fault in [] if forked else untold_faults():
            has_failed = True
            reports.show(fault.tell())
    finally:
        if has_failed or forked or any(stream.busy for stream in streams()):
            on_exit(leave_at_once, <void *><size_t>has_failed)


os.register_at_fork(after_in_child=_after_fork)
atexit.register(_before_exit)
