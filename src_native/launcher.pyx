"""Who launches: a thread, or an asyncio task. Each is owed the faults of its own kernels."""

cimport cython
from cpython.time cimport monotonic

import sys
import threading
import weakref

from sycl_widgets import cells, reports


cdef extern from "Python.h":
    ctypedef struct PyThreadState:
        uint64_t id
        uint64_t context_ver  # goes up whenever the thread turns to another task

    PyThreadState *PyThreadState_Get()


cdef Py_ssize_t MOST_ABANDONED = 64

cdef object by_owner = weakref.WeakKeyDictionary()
cdef dict untold = {}  # its keys are the faults that nobody has heard of, oldest first
cdef Launcher last_launcher = None
cdef uint64_t last_thread = 0, last_context = 0


@cython.final
cdef class Launcher:
    """`origin` is when the cell that it stems from began, or else when it first launched."""

    def __init__(self, owner):
        is_thread = isinstance(owner, threading.Thread)
        self.name = f"thread {owner.name!r}" if is_thread else f"task {owner.get_name()!r}"
        self.origin = cells.start.get() or monotonic()
        self.is_main = threading.current_thread() is threading.main_thread()
        self.owner, self.faults = weakref.ref(owner), {}

    @property
    def finished(self):
        """Whether it can no longer wait for its kernels."""
        owner = self.owner()
        if isinstance(owner, threading.Thread):
            return not owner.is_alive()
        return owner is None or owner.done()

    cdef int keep(self, Fault fault) except -1:
        """No Python code runs before it is kept, so that this launcher's wait cannot miss it."""
        cdef Fault earlier = self.faults.get(fault.stream)
        if earlier is None or earlier.told:
            fault.launcher, self.faults[fault.stream], untold[fault] = self, fault, None
            if not len(untold) % MOST_ABANDONED:
                # These can still be raised by a read of an array that they wrote to.
                for old in [f for f in list(untold) if f.launcher.finished][MOST_ABANDONED:]:
                    untold.pop(old, None)
        return 0


@cython.final
cdef class Fault:
    """The head of a report in which a kernel left a fault."""

    cpdef tell(self):
        """The error, for the caller to raise or show."""
        self.told = True
        untold.pop(self, None)
        return reports.error_in(self.contents, self.legends, self.was_stopped)


cdef Launcher current_launcher():
    """Asking asyncio takes as long as all else that we add to a launch, so it is asked rarely."""
    global last_launcher, last_thread, last_context
    cdef PyThreadState *state = PyThreadState_Get()
    if state.id != last_thread or state.context_ver != last_context:
        owner = current_task() or threading.current_thread()
        last_launcher = by_owner.get(owner) or by_owner.setdefault(owner, Launcher(owner))
        last_thread, last_context = state.id, state.context_ver
    return last_launcher


cdef current_task():
    asyncio = sys.modules.get("asyncio")
    try:
        return asyncio and asyncio.current_task()
    except (RuntimeError, AttributeError):  # no loop runs, or another thread is importing it
        return None


cdef bint has_untold() noexcept:
    return len(untold)


def untold_faults():
    return list(untold)
