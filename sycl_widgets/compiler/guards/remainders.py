"""Finds the kernels that index a private array by a remainder, which a CPU cannot run in vectors.

Where no lane is active, its driver skips a division that is the same for all lanes. It then loads
all the same, from whatever index is left in the register.
"""

from __future__ import annotations

from sycl_widgets.compiler.guards.draft import Draft
from sycl_widgets.compiler.guards.origins import Origins
from sycl_widgets.compiler.guards.relations import BINARY, CONVERSIONS, DIVISIONS, behind
from sycl_widgets.compiler.spirv.sizes import CHAINS
from sycl_widgets.spirv.codes import Op, Storage


def divides_for_private_index(draft: Draft, origins: Origins) -> bool:
    steps = {step.result: step for step in draft.function.steps()}
    indices = (
        index
        for step in steps.values()
        if step.op in CHAINS
        and any(memory.storage == Storage.PRIVATE for memory in origins[step.result].memories)
        for index in step.args[1:]
    )
    found = behind(indices, steps, {*BINARY, *CONVERSIONS, Op.PHI, Op.SELECT})
    return any(steps[value].op in DIVISIONS for value in found)
