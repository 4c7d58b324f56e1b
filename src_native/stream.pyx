"""Keeps account of the work on a device's queue: what has finished, and what it had to report."""

cimport cython
from cpython.ref cimport Py_INCREF
from cpython.time cimport monotonic
from libc.math cimport INFINITY
from libc.stdio cimport fflush
from posix.unistd cimport _exit

from sycl_widgets._native.launcher cimport Fault, current_launcher, has_untold
from sycl_widgets._native.report cimport FOR_AN_INTERRUPT, FOR_ITS_FAULT, FOR_ITS_INTERRUPT

import atexit
import collections
import os

from sycl_widgets import reports
from sycl_widgets._native.launcher import untold_faults
from sycl_widgets.errors import KernelError, SyclError, shorten


cdef extern from "<stdlib.h>" nogil:
    int on_exit(void (*)(int, void *) noexcept nogil, void *)


# Beyond this much queued work, more waits for it. That bounds the memory it takes, and keeps a
# driver from blocking where it cannot be interrupted.
cdef uint64_t MOST_QUEUED = 512
# Each takes a MiB. Beyond this many launchers with queued work, another waits for that work.
cdef Py_ssize_t MOST_REPORTS = 16
# How long work may take to finish by itself after an interrupt, and then to heed its stop flag.
cdef double GRACE_SECONDS = 0.1
cdef double STOP_SECONDS = 0.7
# A launch that runs on for this long after a fault may be waiting for the work-item that ended.
cdef double SECONDS_AFTER_FAULT = 0.5
cdef double SECONDS_BETWEEN_ATTEMPTS = 0.05
cdef dict by_device = {}
cdef Stream last_stream = None
cdef bint forked = False


@cython.final
cdef class Launches:
    """A run of launches of one kernel over one range."""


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
        self.reports, self.attempts, self.followed = [], [], {}
        self.recent = collections.deque(maxlen=64)

    @property
    def busy(self):
        """Whether there is work that nobody has waited for."""
        return self.completed < self.submitted

    @property
    def state(self):
        """What to tell the user of a device that is still at interrupted work."""
        legends = [legend for report in self.unfinished() for legend in (<Report>report).legends]
        return reports.still_running(self.device.id, legends)

    @property
    def owes_caller(self):
        """Whether this thread or task has launches here that it has not heard the end of."""
        cdef Launcher launcher = current_launcher()
        cdef Report report = self.report_of(launcher)
        return self in launcher.faults or (report is not None and bool(report.legends))

    cdef Report report(self):
        """The caller's own. It stays so until Python code runs, and then if it has launched."""
        cdef Launcher launcher = current_launcher()
        cdef Report report = self.report_of(launcher)
        if report is None:
            report = self.free_report()
            report.launcher = launcher
        elif report.was_stopped_by_sentry():  # its flag would end the next launch too
            self.drain()
            self.collect()
            return self.report()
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
                if not (<Report>report).legends:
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
            self.last_report is not None and <size_t>len(self.last_report.legends) >= MOST_QUEUED
        ):
            self.finish_own()
            self.collect()
        return 0

    cpdef int drain(self, double seconds=INFINITY) except -1:
        """Wait for the queued work, but leave its reports. False if the time ran out."""
        if self.completed >= self.submitted:
            return True
        if forked:
            refuse_forked()
        cdef list faulty = None
        try:
            while not self.wait(min(seconds, SECONDS_AFTER_FAULT)):
                seconds -= SECONDS_AFTER_FAULT
                if seconds <= 0:
                    return False
                if self.watched is not None:
                    self.watched.hurry()
                earlier, faulty = faulty or (), self.faulty_reports()
                for stream, report in faulty:
                    if (stream, report) in earlier:
                        (<Stream>stream).stop(report, FOR_ITS_FAULT)
        except SyclError:
            raise
        except BaseException as error:
            shorten(error)
            self.interrupt()
            raise
        return True

    cdef bint wait(self, double seconds) except -1:
        cdef uint64_t ticket = self.submitted
        cdef double start = monotonic()
        try:
            if self.completed < ticket and not self.queue.wait(seconds):
                return False
        except SyclError:
            self.completed = max(self.completed, ticket)
            raise
        except KeyboardInterrupt as error:
            shorten(error)
            raise
        finally:
            self.waited += monotonic() - start
        self.completed = max(self.completed, ticket)
        self.interrupted, self.watched = False, None
        if self.has_stopped:  # or the next launch would find its flag still set
            self.collect()
            self.has_stopped = any([(<Report>report).stopped for report in self.reports])
        if self.when_idle is not None and self.completed == self.submitted:
            action, self.when_idle = self.when_idle, None
            action()
        if self.attempts and start - self.last_attempt > SECONDS_BETWEEN_ATTEMPTS:
            self.last_attempt = start
            self.attempt_again()
        return True

    def keep_attempting(self, attempt):
        """Call it now, and then after waits, until it returns true."""
        if not attempt():
            self.attempts.append(attempt)

    def attempt_again(self):
        attempts, self.attempts = self.attempts, []
        for attempt in attempts:
            self.keep_attempting(attempt)

    cdef bint is_after(self, Stream other, uint64_t work) except -1:
        """Whether whatever is queued here from now on comes after that work of the other's."""
        return other is self or work <= other.completed or work <= self.followed.get(other, 0)

    cdef int mark_for(self, Stream follower, uint64_t work) except -1:
        """See to it that `follower` can follow that work."""
        if work > self.marked and not follower.is_after(self, work):
            self.queue.mark()
            self.marked = self.submitted
        return 0

    cdef int follow(self, Stream other, uint64_t work) except -1:
        """Have later work here wait for that work of the other's, which it has marked."""
        if not self.is_after(other, work):
            self.queue.follow(other.queue)
            self.followed[other] = other.marked
            self.submitted += 1
        return 0

    cdef list holders(self):
        """This stream, and those whose work may be holding it up."""
        cdef Stream stream, other
        cdef list found = [self]
        for stream in found:
            for other, work in list(stream.followed.items()):
                if other not in found and work > other.completed and not other.wait(0):
                    found.append(other)
        return found

    cdef list faulty_reports(self):
        return [
            (stream, report)
            for stream in self.holders()
            for report in (<Stream>stream).unfinished()
            if (<Report>report).has_fault()
        ]

    cdef list unfinished(self):
        return [report for report in self.reports if (<Report>report).last_launch > self.completed]

    cdef int stop(self, Report report, Stop why) except -1:
        self.has_stopped = True
        return report.stop(why)

    cdef int interrupt(self) except -1:
        """Stop the caller's kernels on every device, and here anyone's that hold them up."""
        cdef Launcher launcher = current_launcher()
        cdef Stream stream
        cdef Report report
        self.interrupted = True
        self.wait(GRACE_SECONDS)
        stopped = {}
        for stream in by_device.values():
            report = stream.report_of(launcher)
            if report in stream.unfinished() and not report.stopped and not stream.wait(0):
                stream.interrupted, stopped[stream] = True, list(report.legends)
                stream.stop(report, FOR_ITS_INTERRUPT)
        if not self.wait(GRACE_SECONDS if stopped else 0):
            for stream in self.holders():
                stream.interrupted = True
                for report in stream.unfinished():
                    stream.stop(report, FOR_AN_INTERRUPT)
            self.wait(STOP_SECONDS)
        for stream, legends in stopped.items():
            if stream.wait(0 if stream is self else STOP_SECONDS):
                if (fault := launcher.faults.pop(stream, None)) is not None:
                    reports.show(fault.tell())
                reports.show_stopped(stream.device.id, legends)
        return 0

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
            if (<Report>report).legends and (<Report>report).last_launch <= self.completed:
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

    def stop_own(self):
        """End the guarded kernels of this thread or task. That is no fault of theirs."""
        cdef Report report = self.report_of(current_launcher())
        if report in self.unfinished():
            self.stop(report, FOR_ITS_INTERRUPT)

    def take_own_fault(self):
        """The collected fault that is owed to this thread or task, if any. It is so no longer."""
        return current_launcher().faults.pop(self, None)

    def give_up_waiting(self):
        """After an interrupt: true if the device is still busy, and now counts as interrupted."""
        if not self.interrupted and self.busy:
            self.interrupt()
        self.interrupted = not self.wait(0)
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
