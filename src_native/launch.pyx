"""`kernel[range](arguments)`, with no Python code on the way for the usual arguments."""

cimport cython
from cpython.contextvars cimport get_value

from sycl_widgets._native.geometry cimport parse_range
from sycl_widgets._native.plan cimport Plan
from sycl_widgets._native.queue cimport Geometry
from sycl_widgets._native.shortcut cimport Shortcut

from sycl_widgets.errors import shorten
from sycl_widgets.selection import active, current

cdef object override_variable = current.override
cdef list process_wide = current.process_wide
cdef tuple MISTAKES = (TypeError, ValueError, OverflowError)


cdef inline active_device():
    """As `sw.active_device`. Calling that would be a third of what we add to a GPU's launch."""
    override = get_value(override_variable)
    device = process_wide[0] if override is None else (<tuple>override)[0]
    return active.active_device() if device is None else device


@cython.auto_pickle(False)
cdef class Launchable:
    """Base of `Kernel`."""

    cdef dict shortcuts  # for each device, to the plan that last ran there
    cdef Shortcut last_shortcut
    cdef public bint _is_guarded

    def __cinit__(self):
        self.shortcuts = {}

    def _in_order(self, arguments, named):
        """One argument for each parameter, from those given by position and by name."""
        raise NotImplementedError

    def _launch(self, device, sizes, arguments):
        """Describe and run a launch that has no shortcut."""
        raise NotImplementedError

    def _remember(self, Plan plan, dict dtypes):
        """Let launches on arrays of those dtypes, by position, go straight to that plan."""
        cdef Shortcut shortcut = self.shortcuts.get(plan.stream.device)
        if shortcut is None or shortcut.plan is not plan:
            shortcut = self.shortcuts[plan.stream.device] = Shortcut(plan, self._is_guarded)
        for position, dtype in dtypes.items():
            shortcut.dtypes[position] = dtype
        self.last_shortcut = shortcut

    def _forget(self):
        """Have the next launch described anew."""
        self.shortcuts, self.last_shortcut = {}, None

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
            self.run(active_device(), arguments, named)
        except MISTAKES as error:
            shorten(error)
            raise

    cdef run(self, device, tuple arguments, dict named):
        cdef Shortcut shortcut = self.kernel.last_shortcut
        if shortcut is None or shortcut.plan.stream.device is not device:
            shortcut = self.kernel.last_shortcut = self.kernel.shortcuts.get(device)
        if named:
            arguments = self.kernel._in_order(arguments, named)
        if shortcut is None or not shortcut.launch(&self.asked, arguments):
            self.kernel._launch(device, self.sizes, arguments)

    def __repr__(self):
        return f"<{self.kernel.name}[{self.sizes}]: call it with its arguments to run it>"


def run_on(device, Launchable kernel, sizes, *arguments):
    """`kernel[sizes](*arguments)` on that device, whichever is active."""
    (<Launch?>kernel[sizes]).run(device, arguments, None)
