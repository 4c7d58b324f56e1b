"""Puts findings into words."""

from __future__ import annotations

from collections.abc import Sequence

from sycl_widgets.compiler.signature import Signature
from sycl_widgets.kernels.checking.cures import barrier_in, cure_for
from sycl_widgets.kernels.checking.findings import Finding, Grid, Kind, Party, Touchers
from sycl_widgets.wording import quoted_line


def race(findings: Sequence[Finding], touchers: Touchers, grid: Grid, signature: Signature) -> str:
    """Of the first, with the lines of any others."""
    finding = findings[0]
    first, second = finding.first, finding.second
    names = " and ".join(grid.item_name(party.who) for party in (first, second))
    lines = [f"{signature.name}: work-items {names} race for {first.element}."]
    for party in (first, second):
        group = "" if signature.padded else f" of work-group {grid.group_name(party.who)}"
        it = "it" if party.element == first.element else f"it as {party.element}"
        who = f"Work-item {grid.item_name(party.who)}{group}"
        lines.append(f"{who} {_verb(party)} {it}{_with_line(party)}")
    lines.append(cure_for(finding, touchers, signature).replace(". ", ".\n"))
    others = {each.lines for each in findings if each.kind <= Kind.UNFENCED} - {finding.lines}
    if others := {pair for pair in others if all(line for _, line in pair)}:
        listed = "; ".join(map(_line_numbers, sorted(others, key=sorted)[:5]))
        lines.append(f"There are more races: {listed}{'; and others' * (len(others) > 5)}.")
    return "\n".join(lines)


def unwritten(finding: Finding, grid: Grid, signature: Signature) -> str:
    party = finding.first
    if party.element.is_local:
        cure = (
            "Local memory holds leftovers when a work-group starts.\nWrite each element that will "
            f"be read, such as with a 0, and then wait at {barrier_in(signature, is_local=True)}."
        )
    else:
        cure = "sw.empty leaves leftovers in an array. Use sw.zeros, or fill it first."
    said = f"work-item {grid.item_name(party.who)} read {party.element}, which nothing has written"
    return f"{signature.name}: {said}.{_quote(party)}\n{cure}"


def same_value(finding: Finding, grid: Grid) -> str:
    names = " and ".join(grid.item_name(party.who) for party in (finding.first, finding.second))
    return (
        f"Note: work-items {names} both write {finding.first.element}. They store the same value, "
        f"as in setting a flag, so their order does not matter.{_quote(finding.first)}"
    )


def _quote(party: Party) -> str:
    return quoted_line(party.site.file, party.site.line, party.site.text)


def _verb(party: Party) -> str:
    return f"{'atomically ' * bool(party.site.detail)}{party.site.kind}s"


def _with_line(party: Party) -> str:
    quoted = _quote(party)
    return f":{quoted}" if quoted.startswith("\n") else f".{quoted}"


def _line_numbers(lines: frozenset[tuple[str, int]]) -> str:
    named = [f"{line}{f' of {file}' if file else ''}" for file, line in sorted(lines)]
    return f"on line {named[0]}" if len(named) == 1 else f"between lines {' and '.join(named)}"
