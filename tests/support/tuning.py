"""Puts a kernel's pinned build, in any of the ways that tuning may pick, in charge at once."""

from unittest import mock

from sycl_widgets.kernels import hot


def pinning_of(compiled):
    plans = compiled._definition.program._plans
    (pinning,) = (plan.pinning for key, plan in plans.items() if compiled.name in key)
    return pinning


class Ways:
    """After a launch, for launches like it. `pinned` is None if no such build can be made."""

    def __init__(self, compiled):
        self.pinning, self.widths, self.regroups = pinning_of(compiled), (), False
        with mock.patch.object(hot, "tune", self._instead_of_tuning):
            self.pinning.ask_for_build()
            hot.finish_builds()
        self.pinned = next(iter(self.pinning.builds), None)

    def _instead_of_tuning(self, pinned, general, leeway, widen):
        self.widths, self.regroups = leeway.widths, leeway.regroups and pinned.may_regroup
        self._widen = widen
        while True:
            yield None

    def take(self, width=0, group=None):
        """Returns whether that width could be built."""
        ways, building = [self.pinned], self._widen([width]) if width else None
        try:
            while building and not next(building):
                hot.finish_builds()
        except StopIteration as end:
            ways = end.value
        self.pinning.builds[:1] = [way.regrouped(*group) if group else way for way in ways]
        return bool(ways)
