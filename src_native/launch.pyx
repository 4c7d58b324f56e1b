"""`kernel[range](arguments)`, with no Python code on the way for the usual arguments."""

cimport cython
from cpython.contextvars cimport get_value
from libc.stdint cimport SIZE_MAX

from sycl_widgets._native.geometry cimport parse_range
from sycl_widgets._native.plan cimport ON_HOST, UNFIT, Packing, Plan
from sycl_widgets._native.queue cimport Geometry

from functools import partial

from sycl_widgets.errors import brief_traceback
from sycl_widgets.selection import active, current

cdef object override_variable = current.override
cdef list process_wide = current.process_wide
cdef tuple MISTAKES = (TypeError, ValueError, OverflowError)


cdef inline active_device():
    """As `sw.active_device`. Calling that would be a third of what we add to a GPU's launch."""
    override = get_value(override_variable)
    device = process_wide[0] if override is None else (<tuple>override)[0]
    return active.active_device() if device is None else device


cdef shorten(error):
    error._render_traceback_ = partial(brief_traceback, error)


@cython.auto_pickle(False)
cdef class Launchable:
    """Base of `Kernel`, whose `_launch` handles what the quick path leaves."""

    cdef dict _plans  # for each device, the plan that last ran there
    cdef Plan last_plan

    def __cinit__(self):
        self._plans = {}

    def _prefer(self, Plan plan):
        self.last_plan = self._plans[plan.stream.device] = plan

    def __getitem__(self, sizes):
        cdef Launch launch = Launch.__new__(Launch)
        try:
            parse_range(sizes, &launch.asked)
        except MISTAKES as error:
            shorten(error)
            raise
        launch.kernel, launch.sizes = self, sizes
        return launch

    def __call__(self, *arguments, **named):
        return self[None](*arguments, **named)

    def __iter__(self):
        # Python would otherwise iterate by asking for kernel[0], kernel[1] and so on for ever.
        raise TypeError("a kernel is not iterable")


@cython.final
@cython.no_gc
@cython.freelist(8)
@cython.auto_pickle(False)
cdef class Launch:
    """A kernel with its range. Call it with the kernel's arguments."""

    cdef Launchable kernel
    cdef object sizes
    cdef Geometry asked

    def __call__(self, *arguments, **named):
        try:
            self.run(arguments, named)
        except MISTAKES as error:
            shorten(error)
            raise

    cdef run(self, tuple arguments, dict named):
        cdef Plan plan = self.kernel.last_plan
        cdef Packing packing = UNFIT
        device = active_device()
        if plan is None or plan.stream.device is not device:
            plan = self.kernel.last_plan = self.kernel._plans.get(device)
        if plan is not None and not named:
            packing = plan.run(&self.asked, arguments, 0, SIZE_MAX)
        if packing == ON_HOST:
            plan.stream.finish_own()
        elif packing == UNFIT:
            self.kernel._launch(device, self.sizes, arguments, named)

    def __repr__(self):
        return f"<{self.kernel.name}[{self.sizes}]: call it with its arguments to run it>"
