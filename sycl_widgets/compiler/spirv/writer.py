"""Adds types, constants and functions to a module."""

from __future__ import annotations

from collections.abc import Sequence

from sycl_widgets.spirv.binary import Binary, Instruction
from sycl_widgets.spirv.codes import Capability, Op


class Writer:
    """Gives `module`'s head, then what is put in `code`, then the functions written here."""

    def __init__(self, module: Binary, capabilities: Sequence[Capability]) -> None:
        self.module = module
        self.code: list[Instruction] = []
        self.block = 0  # the label of the one being written
        needed = (Instruction(Op.CAPABILITY, (capability,)) for capability in capabilities)
        self._head = [*(i for i in needed if i not in module.head), *module.head]
        self._written: list[Instruction] = []
        self._next_id = module.bound
        # A module may hold each plain type only once.
        self._known: dict[tuple[int, ...], int] = {
            (op, *operands[1:]): operands[0]
            for op, operands in module.head
            if Op.TYPE_VOID <= op <= Op.TYPE_FUNCTION
        }

    def finish(self) -> Binary:
        return self.module.rewritten([*self._head, *self.code, *self._written], self._next_id)

    def new_id(self) -> int:
        self._next_id += 1
        return self._next_id - 1

    def type(self, op: Op, *details: int) -> int:
        return self._declare(op, (), details)

    def integer(self, width: int) -> int:
        return self.type(Op.TYPE_INT, width, 0)

    def pointer(self, storage: int, pointee: int) -> int:
        return self.type(Op.TYPE_POINTER, storage, pointee)

    def constant(self, integer_type: int, value: int) -> int:
        words = (value % 2**32, (value >> 32) % 2**32)
        is_wide = integer_type == self.integer(64)
        return self._declare(Op.CONSTANT, (integer_type,), words if is_wide else words[:1])

    def _declare(self, op: Op, before: tuple[int, ...], after: tuple[int, ...]) -> int:
        key = (op, *before, *after)
        if key not in self._known:
            self._known[key] = self.new_id()
            self._head.append(Instruction(op, (*before, self._known[key], *after)))
        return self._known[key]

    def begin_function(self, result_type: int, types: Sequence[int]) -> tuple[int, list[int]]:
        """Returns the function and its parameters."""
        signature = self.type(Op.TYPE_FUNCTION, result_type, *types)
        function = self.value(Op.FUNCTION, result_type, 0, signature)
        parameters = [self.value(Op.FUNCTION_PARAMETER, kind) for kind in types]
        self.begin_block(self.new_id())
        return function, parameters

    def begin_block(self, label: int) -> None:
        self.block = label
        self.emit(Op.LABEL, label)

    def emit(self, op: Op, *operands: int) -> None:
        self._written.append(Instruction(op, operands))

    def value(self, op: Op, kind: int, *operands: int) -> int:
        result = self.new_id()
        self.emit(op, kind, result, *operands)
        return result
