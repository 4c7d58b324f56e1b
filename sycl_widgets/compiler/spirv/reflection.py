"""Reads the signature of an entry point that has no wrapper of ours."""

from __future__ import annotations

import re
from dataclasses import replace

from sycl_widgets.compiler.signature import Element, Parameter, Signature, size_of
from sycl_widgets.compiler.spirv import layouts, spellings
from sycl_widgets.compiler.spirv.debug_info import DebugInfo
from sycl_widgets.compiler.spirv.spellings import Declared
from sycl_widgets.spirv.binary import Binary, Instruction
from sycl_widgets.spirv.codes import Attribute, Decoration, Mode, Op, Storage

_SPACES: dict[int, str] = {Storage.CONSTANT: "constant", Storage.LOCAL: "local"}


class Reflection:
    def __init__(self, module: Binary) -> None:
        self._module = module
        self._debug_info = DebugInfo(module)
        self._strings = [instruction.text(1) for instruction in module.declared(Op.STRING)]

    def signature(self, function: int, symbol: str) -> Signature:
        """Raises `Unpassable`, with a whole clause, if Python cannot launch this kernel."""
        module = self._module
        own = [i for i in module.functions[function] if i.op == Op.FUNCTION_PARAMETER]
        name, mangled_types = spellings.name_and_types(symbol)
        is_sycl = spellings.SYCL_PREFIX in symbol or symbol.startswith("_ZTS")
        # A compiler may split or drop parameters, and then the source's list no longer applies.
        lists = (spellings.listed_types(self._strings, symbol), mangled_types, [""] * len(own))
        types = next(each for each in lists if len(each) == len(own))
        declared = None if is_sycl else self._debug_info.parameters(symbol)
        if declared is None or len(declared) != len(own):
            declared = [spellings.from_spelling(spelling) for spelling in types]
        parameters: list[Parameter] = []
        shown = []
        for instruction, known, spelling in zip(own, declared, types, strict=True):
            label = known.name or re.sub("^_+arg_", "", module.name_of(instruction.operands[1]))
            try:
                parameter = replace(self._parameter(instruction, known), name=label)
            except layouts.Unpassable as flaw:
                which = repr(label) if label else len(parameters) + 1
                raise layouts.Unpassable(f"{name}: parameter {which} {flaw}") from None
            parameters.append(parameter)
            shown.append(self._shown(instruction, parameter, spelling))
        (group_size, *_) = module.settings(function, Op.EXECUTION_MODE, Mode.GROUP_SIZE) or [()]
        sub_group_sizes = module.settings(function, Op.EXECUTION_MODE, Mode.SUB_GROUP_SIZE)
        return Signature(
            name=name,
            entry=symbol,
            declaration=f"kernel void {name}({', '.join(shown)})",
            parameters=tuple(parameters),
            dimensions=None,
            first_axis_fastest=not is_sycl,
            group_size=_in_sycl_order(group_size) if is_sycl else group_size,
            sub_group_size=sub_group_sizes[0][0] if sub_group_sizes else 0,
        )

    def _parameter(self, instruction: Instruction, known: Declared) -> Parameter:
        module = self._module
        kind, result = instruction.operands
        op, (_, *details) = module.definitions[kind]
        settings = module.settings(result, Op.DECORATE, Decoration.PARAMETER_ATTRIBUTE)
        attributes = {setting[0] for setting in settings}
        if known.flaw:
            raise layouts.Unpassable(known.flaw)
        if op not in layouts.POINTERS or Attribute.BY_VALUE in attributes:
            if op == Op.TYPE_UNTYPED_POINTER and not known.element:
                raise layouts.Unpassable("is a struct whose layout the module does not give")
            plain = known.element
            if op != Op.TYPE_UNTYPED_POINTER:
                plain = layouts.element_of(module, details[1] if op == Op.TYPE_POINTER else kind)
            if known.element and size_of(known.element) == size_of(plain):
                return Parameter("", "value", known.element)
            return Parameter("", "value", plain, signless=True)
        only_read = not attributes.isdisjoint({Attribute.NO_WRITE, Attribute.NO_READ_WRITE})
        element = known.element if known.is_known else self._pointee(details[1:])
        if isinstance(element, dict):
            for (alignment,) in module.settings(result, Op.DECORATE, Decoration.ALIGNMENT):
                element = {**element, "align": min(max(alignment, 1), 128)}
        return Parameter(
            "",
            "pointer",
            element,
            const=known.const or only_read or details[0] == Storage.CONSTANT,
            local=details[0] == Storage.LOCAL,
            signless=not known.is_known,
        )

    def _pointee(self, kinds: list[int]) -> Element:
        """A pointer to bytes says nothing: compilers write one where they know no better."""
        if not kinds or self._module.definitions[kinds[0]].op in (Op.TYPE_VOID, Op.TYPE_OPAQUE):
            return None
        element = layouts.element_of(self._module, kinds[0])
        return None if element == "i1" else element

    def _shown(self, instruction: Instruction, parameter: Parameter, spelling: str) -> str:
        spelling = spelling or _in_c(parameter.element) + "*" * (parameter.kind == "pointer")
        if parameter.kind == "pointer":
            storage = self._module.definitions[instruction.operands[0]].operands[1]
            spelling = f"{_SPACES.get(storage, 'global')} {spelling}"
        return f"{spelling} {parameter.name}".strip()


def _in_c(element: Element) -> str:
    if not isinstance(element, dict):
        return {"i": "int", "u": "uint", "f": "float", "b": "bool", "v": "void"}[
            (element or "v")[0]
        ] + (str(8 * size_of(element)) if element else "")
    if "row" in element:
        return f"{_in_c(element['row'])}[{element['size'] // size_of(element['row'])}]"
    return f"struct {{{'; '.join(_in_c(member) for *_, member in element['members'])}}}"


def _in_sycl_order(sizes: tuple[int, ...]) -> tuple[int, ...]:
    """SPIR-V always names three sizes, the fastest first."""
    while len(sizes) > 1 and sizes[-1] == 1:
        sizes = sizes[:-1]
    return sizes[::-1]
