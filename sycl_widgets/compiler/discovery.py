"""Asks the compiler which kernels a source has. Runs in the worker.

Entry points name their kernels, so those must be known before the compile, and a second run over
SYCL's headers would take half as long again. So the compiler first skims the source without them.
The compile itself then confirms what the skim found, and is repeated if that was wrong.
"""

from __future__ import annotations

from dataclasses import replace

from sycl_widgets.compiler import wrapper
from sycl_widgets.compiler.declarations import Declaration, confirmed, marked_in
from sycl_widgets.compiler.intel.sycl_front_end import Run
from sycl_widgets.compiler.intel.syntax_tree import LOOKUP, parse
from sycl_widgets.compiler.unit import Unit


class Discovery:
    def __init__(self, unit: Unit) -> None:
        self._unit = unit
        self.kernels: list[Declaration] = []
        self.lost_marks = 0  # those that stand on nothing that can be a kernel
        self._outlined_with: object = None  # the setup of the last outline that had SYCL's headers
        self._outline_text = wrapper.outline(unit.source.options)
        if not self._read_outline(unit.skim(self._outline_text)):
            self._outline_with_headers()
        elif self.kernels and any(
            "group_size" in w or w.endswith("_kernel") or w == "device_has" for w in unit.words
        ):
            # An outline lacks a template's instances, and the attributes that follow a mark.
            lookups = "\n".join(wrapper.lookup(kernel, unit.variant) for kernel in self.kernels)
            self._read_lookups(unit.skim(wrapper.user_code(unit.source.options), lookups), False)

    def entries(self) -> str:
        """The text of ENTRY_PATH."""
        variant = self._unit.variant
        return "".join(
            f"{wrapper.lookup(kernel, variant)} {wrapper.entry_point(kernel, n, variant)}\n"
            for n, kernel in enumerate(self.kernels)
        )

    def confirm(self, compiled: Run) -> None:
        """Learn from a compile of `entries()`. If they change by that, it has to be repeated."""
        is_sure = self._outlined_with == self._unit.setup
        same_marks = wrapper.MARK.findall(compiled.dump) == self._marks
        has_failed = compiled.images is None
        if (
            not ((same_marks or is_sure) and self._read_lookups(compiled, has_failed))
            and not is_sure
        ):
            entries = self.entries()
            self._outline_with_headers()
            if self.entries() == entries:
                self._read_lookups(compiled, has_failed)

    def _outline_with_headers(self) -> None:
        self._outlined_with = self._unit.setup
        self._read_outline(self._unit.run(self._outline_text + "#error\n"))

    def _read_outline(self, run: Run) -> bool:
        """False if the parser, for want of a header, has lost a mark."""
        self._marks = wrapper.MARK.findall(run.dump)
        sources = [
            node for root in parse(run.dump) if root.kind == LOOKUP for node in root.children
        ]
        self.kernels, marks = marked_in(sources[-1]) if sources else ([], 0)
        self._rivals = list(self.kernels)
        if variant := self._unit.variant:
            name = variant.name.partition("<")[0].strip()
            self.kernels = [kernel for kernel in self.kernels if kernel.name == name]
        self.lost_marks = len(self._marks) - marks
        return not self.lost_marks

    def _read_lookups(self, run: Run, has_failed: bool) -> bool:
        """False if a kernel is not where the outline had it."""
        roots = parse(run.dump)
        lookups = [root for root in roots if root.kind == LOOKUP]
        instance = next((root for root in roots if root.kind.endswith("Expr")), None)
        if len(lookups) != len(self.kernels):
            return False
        are_there = True
        for number, (kernel, lookup) in enumerate(zip(self.kernels, lookups, strict=True)):
            found = confirmed(kernel, lookup, instance, self._rivals)
            are_there &= found is not None
            if found is not None:
                # A name that other scopes have too may be no trouble.
                overloaded = kernel.overloaded or (found.overloaded and has_failed)
                self.kernels[number] = replace(found, overloaded=overloaded)
        return are_there
