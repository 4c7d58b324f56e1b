"""What passes between the host and one launcher's running kernels: faults, text, and a stop."""

cimport cython
from libc.signal cimport SIGINT
from libc.string cimport memset
from libcpp cimport bool
from libcpp.atomic cimport atomic

from sycl_widgets._native.launcher cimport Fault

from _signal import default_int_handler, getsignal  # signal's own takes a microsecond

from sycl_widgets import reports
from sycl_widgets.reports import layout


cdef extern from "sentry.hpp" namespace "sentry" nogil:
    cppclass Post:
        atomic[bool] busy
        atomic[bool] fired

    Post *add_post(uint32_t *flag, const void *hardware) except +
    void expose_post "sentry::expose"(Post *) except +
    bint stand_down(Post *)


cdef int FAULTS = layout.FAULTS_AT // 4, PRINTING = layout.PRINTING_AT // 4
cdef int ALARM = layout.ALARM_AT // 4, STOP = layout.STOP_AT // 4


@cython.final
cdef class Report:
    """One launcher has it at a time, until it is collected."""

    def __init__(self, Queue queue):
        self.queue = queue
        self.memory = <uint32_t *>queue.allocate_mapped(layout.SIZE)
        self.stop_flag = queue.allocate(sizeof(uint64_t)) if self.memory else 0
        if not self.stop_flag:
            raise MemoryError("no memory is left to launch kernels with")
        memset(self.memory, 0, layout.SIZE)
        self.clear_flag()
        self.post = add_post(
            <uint32_t *>self.stop_flag if queue.is_cpu else self.memory + STOP, queue.hardware
        )
        self.legends = []  # a kernel names its launch by a position in this
        self.held = []  # what must outlive the launches

    cdef Py_ssize_t number_for(self, legend, Entry entry, uint64_t launch) except -1:
        """What a launch of that code calls itself here. The code is kept until it has run."""
        if not self.legends:
            self.first_launch, self.last_entry = launch, None
            (<Post *>self.post).busy.store(True)
        if entry is not self.last_entry:
            self.legends.append(legend)
            self.held.append(entry)
            self.last_entry = entry
        return len(self.legends) - 1

    cdef bint has_fault(self) noexcept:
        """Also while its kernels run."""
        return self.memory[FAULTS] or self.memory[ALARM]

    cdef int expose(self) except -1:
        """Another library may wait for its launches, where no interrupt reaches Python."""
        if self.legends and not self.is_exposed:
            self.is_exposed = True
            if getsignal(SIGINT) is default_int_handler:  # any other may want them to go on
                expose_post(<Post *>self.post)
        return 0

    cdef bint was_stopped_by_sentry(self) noexcept:
        return (<Post *>self.post).fired.load()

    cdef int stop(self, Stop why) except -1:
        """End its guarded kernels, running or queued. The flag stays set until it is collected."""
        if self.stopped == RUNNING:
            self.stopped = why
            self.memory[STOP] = True
            self.queue.raise_flag(self.stop_flag, <size_t>(self.memory + STOP))
        return 0

    cdef int clear_flag(self) except -1:
        self.memory[STOP] = False
        return self.queue.upload(self.stop_flag, <size_t>(self.memory + STOP), sizeof(uint32_t))

    cdef int collect(self, stream) except -1:
        """Print what finished launches left here, and hand their fault to their launcher."""
        cdef bint is_news = stand_down(<Post *>self.post) and self.stopped == RUNNING
        self.is_exposed = False
        if is_news:
            self.stopped = FOR_ITS_INTERRUPT if self.launcher.is_main else FOR_AN_INTERRUPT
            is_news = self.launcher.is_main
        if not (self.has_fault() or self.memory[PRINTING] or self.stopped):
            self.legends.clear()
            self.held.clear()
            return 0
        if self.stopped:
            self.clear_flag()
        # Copied and cleared in one go, before any other thread can launch or collect.
        cdef Fault fault = Fault()
        cdef bint is_faulty = self.has_fault() or self.stopped == FOR_AN_INTERRUPT
        cdef Py_ssize_t used = min(layout.SIZE, layout.PRINTED_AT + self.memory[PRINTING])
        contents = (<char *>self.memory)[:used]
        memset(self.memory, 0, used)
        fault.stream, fault.first_launch = stream, self.first_launch
        fault.contents, fault.legends = contents[:layout.PRINTED_AT], self.legends
        fault.was_stopped, self.stopped = self.stopped == FOR_ITS_FAULT, RUNNING
        held, self.legends, self.held = self.held, [], []
        if is_faulty:
            self.launcher.keep(fault)
        held.clear()
        reports.show_printed(contents)
        if is_news:
            reports.show_stopped(stream.device.id, fault.legends)
        return 0
