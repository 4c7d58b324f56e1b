"""Builds that tell what they do, for `kernel.check` and `kernel.explain`."""

from __future__ import annotations

from sycl_widgets.compiler.guards.draft import Draft
from sycl_widgets.compiler.guards.faults import Faults
from sycl_widgets.compiler.guards.origins import Origins
from sycl_widgets.compiler.guards.regions import Regions
from sycl_widgets.compiler.guards.watching.events import Events
from sycl_widgets.compiler.guards.watching.tallies import Tallies
from sycl_widgets.compiler.guards.watching.watch import Watch

_KINDS: dict[str, type[Watch]] = {"events": Events, "tallies": Tallies}


def watch_for(draft: Draft, regions: Regions, origins: Origins, faults: Faults) -> Watch | None:
    """Call it before the guards add accesses of their own."""
    kind = _KINDS.get(draft.signature.watch)
    return kind(draft, regions, origins, faults) if kind else None
