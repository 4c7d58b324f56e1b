"""Explain why this process sees fewer devices than the drivers offer."""

from __future__ import annotations

import os
from collections.abc import Iterator, Sequence

from sycl_widgets.backends import all_backends, inheritance
from sycl_widgets.backends.inheritance import SELECTOR_VARIABLE
from sycl_widgets.doctor.findings import Finding
from sycl_widgets.errors import SelectorError
from sycl_widgets.selection.unrestricted import FreshListing, Sighting
from sycl_widgets.selectors import parse

_RESTART = "then restart Jupyter, or the program"


def check_selector(
    expected: Sequence[Sighting], runtime_error: str | None, fresh: FreshListing
) -> Iterator[Finding]:
    """`expected` is what a fresh process lists under the selector, and `fresh` without it."""
    restriction = inheritance.start().restrictions[SELECTOR_VARIABLE]
    if restriction is None:
        return
    setting = f"{SELECTOR_VARIABLE}={restriction[:200]!r}"
    fault = _syntax_error(restriction) or runtime_error
    if not fault and not all(any(map(seen.looks_like, expected)) for seen in fresh.allowed):
        fault = "spelled this way, the SYCL runtime leaves out devices that it names."
    if fault:
        meant = ";".join(seen.id for seen in fresh.allowed)
        cure = f"Set it to {meant!r} or unset it" if meant else "Correct or unset it"
        yield Finding(f"{setting} is malformed: {fault}", f"{cure}, {_RESTART}.")
    elif hidden := [root for root in fresh.roots if not _any_part_of(root, fresh.allowed)]:
        yield Finding(
            f"{setting} hides {'these devices' if expected else 'every device'}:\n{_table(hidden)}",
            f"Unless a scheduler set it, unset it or name more devices in it, {_RESTART}.",
            is_problem=not expected,
        )


def check_start(listed: Sequence[Sighting], expected: Sequence[Sighting]) -> Iterator[Finding]:
    """Devices that this process lacks only because of when its list was made."""
    if missing := [seen for seen in expected if not any(map(seen.looks_like, listed))]:
        yield Finding(
            "The runtime lists its devices only once, and it did so too early: another library, "
            "such as dpctl or dpnp, asked before sycl_widgets was loaded, or a driver has been "
            f"installed since. A fresh process also has:\n{_table(missing)}",
            "Restart the kernel, and run `%load_ext sycl_widgets` or `import sycl_widgets` first.",
        )


def check_other_variables(is_selected: bool) -> Iterator[Finding]:
    restrictions = inheritance.start().restrictions
    settings = {**os.environ, **restrictions}
    for backend in all_backends():
        for name, effect in backend.HIDING_VARIABLES.items():
            if (value := settings.get(name)) is not None:
                yield _restriction(name, value, effect)
    if "SYCL_DEVICE_FILTER" in os.environ:
        yield Finding(
            "SYCL_DEVICE_FILTER is set, but this runtime no longer reads it.",
            f"Use {SELECTOR_VARIABLE} or %sycl_select.",
            is_problem=False,
        )
    for name, value in restrictions.items():
        if not is_selected and os.environ.get(name) != value:
            yield Finding(
                f"{name} changed after the devices were listed, so only child processes heed it.",
                "Use %sycl_select, or set it before sycl_widgets is loaded.",
                is_problem=False,
            )


def _restriction(name: str, value: str, effect: str) -> Finding:
    return Finding(
        f"{name}={value[:200]!r} is set, so {effect}.",
        f"If a device is missing and no scheduler set this, unset it, {_RESTART}.",
        is_problem=False,
    )


def _syntax_error(restriction: str) -> str | None:
    try:
        parse(restriction)
    except SelectorError as error:
        return str(error)
    return None


def _any_part_of(root: Sighting, allowed: Sequence[Sighting]) -> bool:
    return any(seen.id.partition(".")[0] == root.id for seen in allowed)


def _table(sightings: Sequence[Sighting]) -> str:
    # Without ids: those belong to the other process, and would select something else here.
    return "\n".join(f"  {seen.backend} {seen.device_type}: {seen.name}" for seen in sightings)
