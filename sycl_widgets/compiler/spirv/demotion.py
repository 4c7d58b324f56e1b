"""Moves the values that pass between blocks into variables, so that branches can go anywhere."""

from __future__ import annotations

from collections.abc import Collection

from sycl_widgets.compiler.spirv.cursor import Cursor
from sycl_widgets.compiler.spirv.functions import Function, Step
from sycl_widgets.compiler.spirv.writer import Writer
from sycl_widgets.spirv.codes import Op


def demote(writer: Writer, function: Function, spared: Collection[int]) -> None:
    """The values of the `spared` blocks stay as they are."""
    blocks = function.blocks
    cursor = Cursor(writer, function, function.first)
    for block in blocks.values():
        for phi in block.phis:
            variable = cursor.variable(phi.type)
            for value, label in phi.incoming():
                blocks[label].steps.insert(-1, Step(Op.STORE, 0, 0, [variable, value]))
            phi.op, phi.args = Op.LOAD, [variable]
    homes = {
        step.result: label
        for label, block in blocks.items()
        if label not in spared
        for step in block.steps
        if step.result
    }
    variables = {
        value: 0
        for label, block in blocks.items()
        for step in block.steps
        for value in step.ids()
        if homes.get(value, label) != label
    }
    for value in variables:
        variables[value] = cursor.variable(writer.types[value])
    for label, block in blocks.items():
        steps, block.steps = block.steps, []
        cursor.block = block
        loaded: dict[int, int] = {}
        for step in steps:
            for value in step.ids():
                if value in variables and homes[value] != label and value not in loaded:
                    loaded[value] = cursor.load(variables[value])
            step.rename(loaded)
            cursor.put(step)
            if step.result in variables:
                cursor.store(variables[step.result], step.result)
