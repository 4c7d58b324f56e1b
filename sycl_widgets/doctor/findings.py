"""What the checks report, and how that reads."""

from __future__ import annotations

import textwrap
from typing import NamedTuple

from sycl_widgets.wording import counted


class Finding(NamedTuple):
    """Something that keeps a device away or stops its kernels, and the step that mends it."""

    cause: str
    cure: str
    is_problem: bool = True
    """False for what is merely worth knowing, such as a restriction that may well be intended."""

    def __str__(self) -> str:
        label = "Problem: " if self.is_problem else "Note:    "
        cause = textwrap.indent(self.cause, " " * len(label)).lstrip()
        return f"{label}{cause}\n  Cure:  {self.cure}"


class Diagnosis(NamedTuple):
    """The state of the installation in a few lines, and all findings."""

    summary: list[str]
    findings: list[Finding]

    @property
    def problems(self) -> list[Finding]:
        return [finding for finding in self.findings if finding.is_problem]

    def __str__(self) -> str:
        verdict = f"{counted(len(self.problems), 'problem', zero='No')} found."
        findings = sorted(self.findings, key=lambda finding: not finding.is_problem)
        return "\n\n".join(["\n".join(self.summary), *map(str, findings), verdict])
