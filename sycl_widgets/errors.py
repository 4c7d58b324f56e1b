"""Everything that this package raises on its own account."""


class SyclError(Exception):
    """Base of this package's errors. Each says what was asked, why it failed and what works."""

    def _render_traceback_(self) -> list[str]:
        # The cause is in the user's selector or kernel, so IPython need not show our frames.
        return [f"{type(self).__name__}: {self}"]


class SelectorError(SyclError, ValueError):
    """A string that does not name devices in any grammar."""


class DeviceNotFoundError(SyclError, LookupError):
    """A well-formed selector that matches nothing on this machine."""


class PartitionError(SyclError, ValueError):
    """A split that the device cannot grant."""


class CompileError(SyclError):
    """Source that does not compile, or a compiler that crashed or ran past its limits."""


class KernelError(SyclError):
    """A kernel that cannot run as asked, or that failed while it ran."""


class BoundsError(KernelError):
    """A kernel that reached outside one of its arrays."""


class SyclWarning(UserWarning):
    """Something that worked, though perhaps not as the user meant."""
