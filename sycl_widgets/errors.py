"""Everything that this package raises on its own account."""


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
    from pathlib import Path

    lines = []
    for frame in traceback.extract_tb(error.__traceback__):
        is_theirs = {"sycl_widgets", "IPython"}.isdisjoint(Path(frame.filename).parts[-4:-1])
        if is_theirs and frame.line and "get_ipython()" not in frame.line:
            function = "" if frame.name == "<module>" else f", in {frame.name}"
            lines.append(f"line {frame.lineno}{function}: {frame.line}")
    return [*lines[-5:], f"{type(error).__name__}: {error}"]
