"""Parameters as the source declared them, from the set OpenCL.DebugInfo.100 (a compiler's -g)."""

from __future__ import annotations

from collections.abc import Iterator
from enum import IntEnum

from sycl_widgets.compiler.signature import Element
from sycl_widgets.compiler.spirv import layouts
from sycl_widgets.compiler.spirv.spellings import Declared
from sycl_widgets.spirv.binary import Binary
from sycl_widgets.spirv.codes import Op

_KINDS = {2: "b", 3: "f", 4: "i", 5: "i", 6: "u", 7: "u"}
_CONST = 0


class _Debug(IntEnum):
    NONE = 0
    BASIC = 2
    POINTER = 3
    QUALIFIER = 4
    ARRAY = 5
    VECTOR = 6
    TYPEDEF = 7
    ENUM = 9
    COMPOSITE = 10
    MEMBER = 11
    FUNCTION = 20
    LOCAL_VARIABLE = 26


class DebugInfo:
    def __init__(self, module: Binary) -> None:
        self._module = module
        sets = module.instruction_sets("OpenCL.DebugInfo.100")
        self._entries = {
            result: (kind, details)
            for _, result, chosen, kind, *details in (
                i.operands for i in module.declared(Op.EXT_INST)
            )
            if chosen in sets
        }

    def parameters(self, function: str) -> list[Declared] | None:
        """None where the module was built without this."""
        for result, (kind, details) in self._entries.items():
            if kind == _Debug.FUNCTION and self._text(details[0]) == function:
                names = {
                    variable[7]: self._text(variable[0])
                    for kind, variable in self._entries.values()
                    if kind == _Debug.LOCAL_VARIABLE and variable[5] == result and variable[7:]
                }
                types = self._entry(details[1])[1][2:]
                return [self._declared(names.get(n, ""), t) for n, t in enumerate(types, 1)]
        return None

    def _declared(self, name: str, declared: int) -> Declared:
        kind, details, _ = self._plain(declared)
        const = False
        if kind == _Debug.POINTER:
            declared = details[0]
            const = self._plain(declared)[2]
        try:
            return Declared(name, const, self._element(declared), is_known=True)
        except layouts.Unpassable as flaw:
            return Declared(name, const, flaw=str(flaw))

    def _entry(self, result: int) -> tuple[int, list[int]]:
        return self._entries.get(result, (_Debug.NONE, []))

    def _text(self, string: int) -> str:
        definition = self._module.definitions[string]
        return definition.text(1) if definition.op == Op.STRING else ""

    def _plain(self, declared: int) -> tuple[int, list[int], bool]:
        """The type under any typedefs and qualifiers, and whether one of those is const."""
        kind, details = self._entry(declared)
        if kind == _Debug.TYPEDEF:
            return self._plain(details[1])
        if kind == _Debug.QUALIFIER:
            under, its_details, const = self._plain(details[0])
            return under, its_details, const or details[1] == _CONST
        return kind, details, False

    def _element(self, declared: int) -> Element:
        """None for void, and for a struct that was never defined."""
        kind, details, _ = self._plain(declared)
        number = self._module.number
        if kind == _Debug.BASIC and details[2] in _KINDS:
            return layouts.number(_KINDS[details[2]], number(details[1]))
        if kind == _Debug.ENUM:
            return layouts.number("i", number(details[6]))
        if kind == _Debug.VECTOR:
            return layouts.vector(self._element(details[0]), details[1])
        if kind == _Debug.ARRAY:
            if number(details[1]) >= 2**63:  # a flexible last member, which takes no room
                return None
            element = self._element(details[0])
            # Lower bounds may follow the lengths, and in C they are zero.
            for length in reversed([number(details[1]), *filter(None, map(number, details[2:]))]):
                element = layouts.row(element, length)
            return element
        if kind == _Debug.COMPOSITE and (size := number(details[7]) // 8):
            members = list(self._members(details[9:]))
            strictest = max((layouts.alignment_of(member) for *_, member in members), default=1)
            is_packed = size % strictest or any(
                offset % layouts.alignment_of(member) for _, offset, member in members
            )
            return layouts.record(members, size, 1 if is_packed else strictest)
        if kind == _Debug.POINTER:
            raise layouts.Unpassable("holds a pointer")
        return None

    def _members(self, listed: list[int]) -> Iterator[tuple[str, int, Element]]:
        for kind, details in map(self._entry, listed):
            if kind != _Debug.MEMBER or (element := self._element(details[1])) is None:
                continue
            name, offset = self._text(details[0]), self._module.number(details[6]) // 8
            if name:
                yield name, offset, element
            else:  # an anonymous struct or union, whose members count as ours
                yield from ((inner, offset + at, each) for inner, at, each in element["members"])
