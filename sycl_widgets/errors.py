"""Everything that this package raises on its own account."""

from functools import partial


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


class RaceError(KernelError):
    """Work-items that touch one element in no fixed order, as `kernel.check` finds them."""

    def __init__(self, message: str, picture: str = "", html: str = "") -> None:
        """The picture of those work-items is SVG, and `html` shows it."""
        super().__init__(message)
        self.picture, self._undrawn = picture, html

    def _render_traceback_(self) -> list[str]:
        """A traceback holds only text, so a notebook gets the picture just before it, once."""
        from IPython.core.getipython import get_ipython
        from IPython.display import display

        if self._undrawn and hasattr(get_ipython(), "kernel"):
            display({"text/html": self._undrawn, "text/plain": ""}, raw=True)
            self._undrawn = ""
        return super()._render_traceback_()


class ProgramError(SyclError):
    """A program that ended with a failing status or by a signal, or that had to be stopped."""

    stdout = stderr = ""
    returncode = 0  # its status, or minus the signal's number


class SyclWarning(UserWarning):
    """Something that worked, though perhaps not as the user meant."""


def brief_traceback(error: BaseException) -> list[str]:
    """What IPython shows of a mistake in the user's input: their own lines, and no library's."""
    import traceback

    lines = []
    for frame in traceback.extract_tb(error.__traceback__):
        if frame.line and not _is_library(frame.filename) and "get_ipython()" not in frame.line:
            function = "" if frame.name == "<module>" else f", in {frame.name}"
            lines.append(f"line {frame.lineno}{function}: {frame.line}")
    return [*lines[-5:], ": ".join(filter(None, [type(error).__name__, str(error)]))]


def shorten(error: BaseException) -> None:
    """Have IPython show an error of a class that is not ours as it shows ours."""
    vars(error)["_render_traceback_"] = partial(brief_traceback, error)


def _is_library(filename: str) -> bool:
    import sysconfig
    from pathlib import Path

    path = Path(filename)
    return (
        path.suffix == ".pyx"
        or not {"site-packages", "dist-packages"}.isdisjoint(path.parts)
        or path.is_relative_to(Path(__file__).parent)
        or path.is_relative_to(sysconfig.get_path("stdlib"))
    )
