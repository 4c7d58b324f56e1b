"""Launches one kernel, and holds what it did against what it should have done."""

import random

import numpy as np

import sycl_widgets as sw
from tests.generated.arena import Arena
from tests.support.tuning import Ways


def judge(kernel, compiled, device, verdict, expected):
    """Returns what is wrong, if anything is."""
    if verdict == "bounds" and "bounds" not in kernel.slips:
        return "the generator wrote an overrun that it did not mean"
    arena, raised = Arena(kernel, device), None
    try:
        _launcher(compiled, kernel.launch)(*arena.arguments(compiled.dtypes))
        sw.wait()
    except sw.KernelError as error:
        raised = error
    after = arena.contents()
    return (
        _harm(kernel, arena, after)
        or _wrong_error(kernel, verdict, raised)
        or (_wrong_result(kernel, arena, after, expected) if verdict == "valid" else None)
    )


def pin(compiled, seed=None):
    """After a launch, has the same launch take the build that a hot kernel gets, if one is made.

    With a seed, that runs in one of the ways that tuning tries.
    """
    ways, rng = Ways(compiled), random.Random(seed)
    if seed is None or not ways.pinned:
        return bool(ways.pinned)
    group = (2 ** rng.randrange(5, 10), 2 ** rng.randrange(4, 8), rng.choice([1, 4]))
    return ways.take(rng.choice([0, *ways.widths]), group if ways.regroups else None)


def _launcher(compiled, launch):
    if launch.form == "single":
        return compiled
    return compiled[sw.nd_range(launch.size, launch.group) if launch.group else launch.size]


def _harm(kernel, arena, after):
    is_changed = after != arena.before
    for argument in kernel.arguments:
        if argument.role == "output":
            is_changed[arena.places[argument.name]] = False
    if is_changed.any():
        return f"changed words {np.flatnonzero(is_changed)[:8]} outside its outputs: {arena.places}"


def _wrong_error(kernel, verdict, raised):
    if raised is None:
        return f"raised nothing for a fault ({verdict})" if verdict in ("bounds", "other") else None
    # Which of several faults comes first is not determined.
    is_overrun = isinstance(raised, sw.BoundsError)
    may_be_other = kernel.slips - {"bounds"} or kernel.launch.group
    is_possible = kernel.slips - {"other"} if is_overrun else may_be_other
    if verdict == "valid" or not is_possible or kernel.name not in str(raised):
        return f"raised {type(raised).__name__}: {raised}"


def _wrong_result(kernel, arena, after, expected):
    for argument, right in zip(kernel.arguments, expected, strict=True):
        if argument.role == "output":
            wrong = np.flatnonzero(after[arena.places[argument.name]] != right.ravel())
            if wrong.size:
                return f"{wrong.size} elements of '{argument.name}' differ from g++'s: {wrong[:8]}"
