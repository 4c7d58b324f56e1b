"""Explain why this process sees fewer devices than the drivers offer."""

from __future__ import annotations

import os
from collections.abc import Iterator, Sequence

from sycl_widgets.backends import inheritance
from sycl_widgets.backends.inheritance import CUDA_VARIABLE, RECORD_VARIABLE, SELECTOR_VARIABLE
from sycl_widgets.doctor.findings import Finding
from sycl_widgets.errors import SelectorError
from sycl_widgets.selection.unrestricted import Sighting, Survey
from sycl_widgets.selectors import parse

_OTHER_FILTERS = {
    "SYCL_DEVICE_ALLOWLIST": "the SYCL runtime lists only the devices that it describes",
    "ZE_AFFINITY_MASK": "Level Zero lists only the GPUs and tiles that it numbers",
}
_RESTART = "then restart Jupyter, or the program"


def check_selector(
    listed: Sequence[Sighting], runtime_error: str | None, fresh: Survey
) -> Iterator[Finding]:
    """`runtime_error` is what the runtime said if it refused to list anything."""
    restriction = inheritance.start().restrictions[SELECTOR_VARIABLE]
    if restriction is None:
        return
    setting = f"{SELECTOR_VARIABLE}={restriction[:200]!r}"
    meant = ";".join(seen.id for seen in fresh.allowed)
    cure = f"Set it to {meant!r} or unset it" if meant else "Correct or unset it"
    if fault := _syntax_error(restriction) or runtime_error:
        yield Finding(f"{setting} is malformed: {fault}", f"{cure}, {_RESTART}.", not listed)
    elif fresh.allowed and not listed and not inheritance.start().enumerated_elsewhere:
        yield Finding(
            f"{setting} is malformed: the SYCL runtime does not know that spelling, and lists "
            "nothing.",
            f"{cure}, {_RESTART}.",
        )
    elif hidden := [root for root in fresh.roots if not _any_part_of(root, fresh.allowed)]:
        yield Finding(
            f"{setting} hides {'these devices' if listed else 'every device'}:\n{_table(hidden)}",
            f"Unless a scheduler set it, unset it or name more devices in it, {_RESTART}.",
            is_problem=not listed,
        )


def check_start(listed: Sequence[Sighting], fresh: Survey) -> Iterator[Finding]:
    """Devices that this process lacks only because of when its list was made."""
    start = inheritance.start()
    missing = [seen for seen in fresh.allowed if not any(map(seen.looks_like, listed))]
    early = "Another library, such as dpctl or dpnp, listed devices before sycl_widgets was loaded"
    if start.enumerated_elsewhere and missing:
        yield Finding(
            f"{early}, and the list is made only once. It lacks:\n{_table(missing)}",
            "Restart the kernel, and run `%load_ext sycl_widgets` or `import sycl_widgets` first.",
        )
    elif start.enumerated_elsewhere and _narrowed_by_parent():
        yield Finding(
            f"{early}, so this process sees only its parent's selection, under a new id.",
            "Call `sw.devices()` before using that library.",
            is_problem=False,
        )
    elif missing and start.restrictions[SELECTOR_VARIABLE] is None:
        yield Finding(
            f"Drivers have changed since this process listed them. It lacks:\n{_table(missing)}",
            "Restart the kernel.",
        )


def check_other_variables(is_selected: bool) -> Iterator[Finding]:
    restrictions = inheritance.start().restrictions
    for name, effect in _OTHER_FILTERS.items():
        if name in os.environ:
            yield _restriction(name, os.environ[name], effect)
    if (visible := restrictions[CUDA_VARIABLE]) is not None:
        yield _restriction(CUDA_VARIABLE, visible, "CUDA lists only the GPUs that it names")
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


def _narrowed_by_parent() -> bool:
    start = inheritance.start()
    return RECORD_VARIABLE in os.environ and start.restrictions[SELECTOR_VARIABLE] is not None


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
