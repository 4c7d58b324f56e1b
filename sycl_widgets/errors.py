"""Everything that this package raises on its own account."""

import os


class SyclError(Exception):
    """Base of this package's errors. Each says what was asked, why it failed and what works."""

    def _render_traceback_(self) -> list[str]:
        return brief_traceback(self)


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


def brief_traceback(error: BaseException) -> list[str]:
    """What IPython shows of a mistake in the user's input: their own lines, and none of ours."""
    import traceback

    theirs = [
        f"line {frame.lineno}{'' if frame.name == '<module>' else f', in {frame.name}'}: {frame.line}"
        for frame in traceback.extract_tb(error.__traceback__)
        if frame.line
        and "get_ipython()" not in frame.line
        and {"sycl_widgets", "IPython"}.isdisjoint(frame.filename.split(os.sep)[-4:-1])
    ]
    return [*theirs[-5:], f"{type(error).__name__}: {error}"]
