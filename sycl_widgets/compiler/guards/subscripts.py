"""Picks the front end's own checks of subscripts that the guards cannot do without.

Its optimiser deletes an access that it knows to lie outside an array variable, as in the last turn
of `for (k = 0; k <= 4; ++k) a[k]`. So it is asked to leave a call wherever an index is outside.
"""

from __future__ import annotations

import re

from sycl_widgets.compiler.guards.draft import Draft
from sycl_widgets.compiler.guards.origins import Origins
from sycl_widgets.compiler.guards.regions import Regions
from sycl_widgets.compiler.guards.relations import BINARY, CONVERSIONS, RELATIONS, behind
from sycl_widgets.compiler.spirv.functions import Step
from sycl_widgets.compiler.spirv.sizes import CHAINS
from sycl_widgets.spirv.codes import Op

_ADDRESS_OF = re.compile(rb"(?:[^\w\s)\]&]|^|\breturn)\s*&\s*(?:\w+(?:\.|->))*$")


def needed_checks(draft: Draft, regions: Regions, origins: Origins) -> list[Step]:
    """Not those of an index that is still in use: its guard will tell more of a fault."""
    function = draft.function
    checks = [
        (step, block)
        for block in function.blocks.values()
        for step in block.steps
        if draft.request(step) == "out_of_bounds" and not _only_forms_an_address(draft, step)
    ]
    if not checks:
        return []
    steps = {step.result: step for step in (*draft.once.block.steps, *function.steps())}
    sources = function.sources()
    indices = (
        index
        for step in function.steps()
        if step.op in CHAINS and origins[step.result].memories[0] not in regions.arguments
        for index in step.args[1:]
    )
    in_use = behind(indices, steps, {*CONVERSIONS, *BINARY})

    def is_of_index_in_use(source: int) -> bool:
        end = function.blocks[source].end
        test = steps.get(end.args[0]) if end.op == Op.BRANCH_CONDITIONAL else None
        compared = test.args if test and test.op in RELATIONS else ()
        return not in_use.isdisjoint(behind(compared, steps, CONVERSIONS))

    return [
        check
        for check, block in checks
        if len(block.steps) > 2 or not all(map(is_of_index_in_use, sources[block.label]))
    ]


def _only_forms_an_address(draft: Draft, check: Step) -> bool:
    """As `a - 1` and `&a[k]` do. The call is the same, and only its place tells them apart."""
    if not check.line or not (column := check.line.column):
        return False
    text = draft.quoted(check.line)[1].encode()
    return text[column - 1 : column] in (b"+", b"-") or bool(_ADDRESS_OF.search(text[: column - 1]))
