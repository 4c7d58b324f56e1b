"""Says in a sentence why a program failed."""

from __future__ import annotations

import re
import signal

from sycl_widgets.programs.process import Outcome

_UNCAUGHT = re.compile(
    r"terminate called after throwing an instance of '(.*)'\n(?:  what\(\):  (.*))?(?s:(.*))"
)
_UNHANDLED = re.compile(r"Default async_handler caught exceptions:(.*)terminate called", re.DOTALL)
_ASSERTION = re.compile(r"([^\s:]+:\d+): .*Assertion `(.*)[`'] failed")
_MEMORY = (
    "it touched memory that is not its own. Look for an index out of range, a null pointer, "
    "device memory used on the host, or a local array too large for the stack"
)
_NO_SUCH_DEVICE = (
    "\nThe machine has no such device, or another is selected, which hides the rest. A plain "
    "`sycl::queue q;` takes the active device."
)
_CAUSES = {
    signal.SIGSEGV: _MEMORY,
    signal.SIGBUS: _MEMORY,
    signal.SIGFPE: "it divided an integer by zero",
    signal.SIGILL: "it ran past the end of a function that lacks its return, or met a trap",
    signal.SIGTRAP: "it ran past the end of a function that lacks its return, or met a trap",
    signal.SIGABRT: "it aborted",
    signal.SIGKILL: "it was killed, most likely for taking too much memory",
}


def unless_asked_for(outcome: Outcome) -> str | None:
    """As in a shell, Ctrl-C and a reader that has seen enough go without a word."""
    return None if -outcome.returncode in (signal.SIGINT, signal.SIGPIPE) else failure(outcome)


def failure(outcome: Outcome, most_mebibytes: float = 0) -> str | None:
    if outcome.is_cut:
        return (
            f"the program was stopped at its limit of {most_mebibytes:g} MiB of output. Look for "
            "an endless loop, write to a file, or raise SYCL_WIDGETS_OUTPUT_MIB."
        )
    if outcome.returncode >= 0:
        return (
            f"the program ended with status {outcome.returncode}." if outcome.returncode else None
        )
    last_words = outcome.stderr[-4000:]
    if outcome.returncode == -signal.SIGABRT:
        if uncaught := _UNCAUGHT.search(last_words):
            kind = re.sub(r"\b(_V1|__cxx11)::", "", uncaught[1])
            what = " ".join(f"{uncaught[2] or ''}{uncaught[3]}".split())
            cure = _NO_SUCH_DEVICE if what.startswith("No device of requested type") else ""
            return f"the program did not catch {kind}" + (f": {what}{cure}" if what else ".")
        if unhandled := _UNHANDLED.search(last_words):
            return (
                "the program's queue has no async_handler for this error: "
                f"{' '.join(unhandled[1].split())}"
            )
        if assertion := _ASSERTION.search(last_words + outcome.stdout[-4000:]):
            return f"the assertion `{assertion[2]}` failed at {assertion[1]}."
    number = -outcome.returncode
    name = next((each.name for each in signal.Signals if each == number), f"signal {number}")
    cause = next((text for each, text in _CAUSES.items() if each == number), None)
    return f"the program was ended by {name}" + (f": {cause}." if cause else ".")
