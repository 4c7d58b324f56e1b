"""The types, constants and variables of a SPIR-V module, each translated when it is first used."""

from __future__ import annotations

import functools
from collections.abc import Callable

from sycl_widgets.backends.cuda.nvvm import types
from sycl_widgets.backends.cuda.nvvm.code import ConstantCode, Value
from sycl_widgets.backends.cuda.nvvm.names import INSTRUCTIONS, unsupported, unsupported_instruction
from sycl_widgets.backends.cuda.nvvm.types import GENERIC, GLOBAL, SHARED, Type
from sycl_widgets.errors import CompileError
from sycl_widgets.spirv.binary import Binary, Instruction
from sycl_widgets.spirv.codes import Decoration, Op, Storage

_INPUT, _DEVICE_ONLY, _HOST_ONLY = 1, 5936, 5937
SPACES = {
    **dict.fromkeys((Storage.GLOBAL, Storage.CONSTANT, _DEVICE_ONLY, _HOST_ONLY), GLOBAL),
    **dict.fromkeys((Storage.PRIVATE, Storage.GENERIC, _INPUT), GENERIC),
    Storage.LOCAL: SHARED,
}
_IMPORTED = 1
_PLAIN_CONSTANTS = {
    "ConstantTrue": "true",
    "ConstantFalse": "false",
    "ConstantNull": "zeroinitializer",
    "Undef": "undef",
}


class Declarations:
    """`evaluate` translates the instruction inside a constant expression."""

    def __init__(
        self, binary: Binary, evaluate: Callable[[Declarations, Instruction], Value]
    ) -> None:
        self.binary = binary
        self.symbols: dict[str, str] = {}
        self.code = ConstantCode(self.symbols)
        self._evaluate = evaluate
        self.type = functools.cache(self._type)
        self.constant = functools.cache(self._constant)

    def decorations(self, target: int, kind: int) -> list[tuple[int, ...]]:
        return self.binary.settings(target, Op.DECORATE, kind)

    def setting(self, target: int, kind: int) -> int | None:
        return next((values[0] for values in self.decorations(target, kind)), None)

    def alignment(self, target: int) -> int:
        return self.setting(target, Decoration.ALIGNMENT) or 1

    def require_defined(self, target: int) -> None:
        for linkage in self.decorations(target, Decoration.LINKAGE):
            if linkage[-1] == _IMPORTED:
                name = Instruction(Op.DECORATE, linkage).text(0)
                raise CompileError(f"nothing defines '{name}'")

    def _type(self, target: int) -> Type:
        op, (_, *details) = self.binary.definitions[target]
        match INSTRUCTIONS.get(op), details:
            case "TypeVoid", _:
                return types.VOID
            case "TypeBool", _:
                return types.BOOL
            case "TypeInt", [bits, _]:
                return types.integer(bits)
            case "TypeFloat", [16 | 32 | 64 as bits]:
                return types.real(bits)
            case "TypeVector", [item, length]:
                return types.vector(self.type(item), length)
            case "TypeArray", [item, length]:
                return types.array(self.type(item), self.binary.number(length))
            case "TypeStruct", members:
                packed = bool(self.decorations(target, Decoration.PACKED))
                return types.record(list(map(self.type, members)), packed=packed)
            case "TypePointer", [storage, pointee]:
                if storage not in SPACES:
                    raise unsupported(f"SPIR-V's storage class {storage}")
                return types.pointer(SPACES[storage], pointee)
            case "TypeEvent", _:
                return types.pointer(GENERIC)
            case "TypeOpaque", _:
                return types.I8
        raise unsupported_instruction(op)

    def _constant(self, target: int) -> Value:
        op, (kind, _, *details) = self.binary.definitions[target]
        name, type = INSTRUCTIONS.get(op, ""), self.type(kind)
        if name == "SpecConstantOp":
            return self._evaluate(self, Instruction(details[0], (kind, target, *details[1:])))
        if name == "Variable":
            return self._variable(target, type, *details)
        if name == "Constant":
            text = type.from_bits(self.binary.number(target))
        elif name == "ConstantComposite":
            brackets = {"vector": "<%s>", "array": "[%s]"}.get(type.kind)
            brackets = brackets or ("<{%s}>" if type.text[0] == "<" else "{%s}")
            text = brackets % ", ".join(str(self.constant(part)) for part in details)
        elif name in _PLAIN_CONSTANTS:
            text = _PLAIN_CONSTANTS[name]
        else:
            raise unsupported_instruction(op)
        return Value(self.code, type, text)

    def _variable(self, target: int, type: Type, storage: int, first: int = 0) -> Value:
        name, item = f"sw$variable{target}", self.type(type.pointee)
        space = SHARED if type.space == SHARED else GLOBAL
        if name not in self.symbols:
            self.require_defined(target)
            self.symbols[name] = ""  # its first value may hold its address
            text = self.constant(first).text if first else "zeroinitializer"
            fixed = storage == Storage.CONSTANT or self.decorations(target, Decoration.CONSTANT)
            contents = f"{'constant' if fixed else 'global'} {item} {text}"
            self.symbols[name] = (
                f"@{name} = internal addrspace({space}) "
                f"{f'global {item} undef' if space == SHARED else contents}, "
                f"align {max(self.alignment(target), item.alignment)}"
            )
        address = Value(self.code, type._replace(text=item.address(space)), f"@{name}")
        return address.cast("bitcast", types.pointer(space)).cast("addrspacecast", type)
