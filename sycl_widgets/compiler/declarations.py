"""What the compiler's syntax tree says of each kernel. Types come from describe.hpp instead."""

from __future__ import annotations

import itertools
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from sycl_widgets.compiler.intel.syntax_tree import Node, Place

PROPERTY = "SYCL_EXT_ONEAPI_FUNCTION_PROPERTY"

# Marks and properties reach the tree in this attribute, which changes no code.
CARRIER = "assert_capability"
_CARRIER_NODE = "AssertCapabilityAttr"

_FUNCTIONS = ("FunctionDecl", "CXXMethodDecl")
_TEMPLATE = "FunctionTemplateDecl"
_ATTRIBUTES = {
    "SYCLReqdWorkGroupSizeAttr": "sycl::reqd_work_group_size",
    "SYCLWorkGroupSizeHintAttr": "sycl::work_group_size_hint",
    "SYCLIntelMaxWorkGroupSizeAttr": "intel::max_work_group_size",
    "IntelReqdSubGroupSizeAttr": "sycl::reqd_sub_group_size",
    "IntelNamedSubGroupSizeAttr": "intel::named_sub_group_size",
    "SYCLDeviceHasAttr": "sycl::device_has",
}
_KIND = re.compile(r"\b(?:single_task_kernel|nd_range_kernel)(?:_key\b\D*(\d)?)?")


class Scope(NamedTuple):
    keyword: str  # "namespace", "inline namespace" or "class"
    name: str


@dataclass(frozen=True)
class Declaration:
    name: str  # as Python knows it: with its scopes, and a number if it is a later overload
    scopes: tuple[Scope, ...]
    identifier: str
    place: Place
    type: str
    parameters: tuple[tuple[str, str], ...]  # type and name
    template: str = ""  # its head, if it is one
    attributes: tuple[str, ...] = ()  # those that a kernel's entry point must repeat
    dimensions: int = 0  # those of a free-function kernel
    overloaded: bool = False

    @property
    def qualified(self) -> str:
        return "::".join([*(scope.name for scope in self.scopes if scope.name), self.identifier])

    @property
    def text(self) -> str:
        parameters = ", ".join(
            f"{type}{name}" if type[-1:] in "*&" else f"{type} {name}".strip()
            for type, name in self.parameters
        )
        return f"{self.template} void {self.identifier}({parameters})".strip()


def marked_in(source: Node) -> tuple[list[Declaration], int]:
    """The kernels in the tree of a whole source, and the number of marks and properties in it."""
    kernels: dict[str, Declaration] = {}
    first: dict[str, str] = {}
    marks = 0
    for scopes, node in _functions(source, (), {source.address: ()}):
        function = _pattern(node)
        carriers = function.of_kind(_CARRIER_NODE)
        marks += sum("Inherited" not in carrier.rest for carrier in carriers)
        key = first[node.address] = first.get(node.previous, node.address)
        is_marked = any(
            carrier.of_kind("StringLiteral") or any(_KIND.search(n.rest) for n in carrier.below())
            for carrier in carriers
        )
        if is_marked and not function.of_kind("TemplateArgument"):
            kernels[key] = _declaration(scopes, node, function, kernels.get(key))
    return _numbered(list(kernels.values())), marks


def confirmed(
    kernel: Declaration, lookup: Node, instance: Node | None, rivals: Sequence[Declaration]
) -> Declaration | None:
    """`kernel` as the lookup of its name shows it. None if it is not there.

    `instance` is the address of a template's instance, and `rivals` are all that were looked up.
    """
    namespaces = tuple(scope for scope in kernel.scopes if scope.keyword != "class")
    found = [
        node
        for scopes, node in _functions(lookup, namespaces, {})
        if scopes == kernel.scopes and _pattern(node).words[-1] == kernel.identifier
    ]
    if len(found) > 1:
        # One macro may make several overloads, which then share a place.
        alike = [k for k in rivals if k.qualified == kernel.qualified and _same(k.place, kernel)]
        here = [node for node in found if _same(node.place, kernel)]
        if len(here) != len(alike):
            return None
        node = here[[k.name for k in alike].index(kernel.name)]
    elif found and not kernel.overloaded:
        node = found[0]
    else:
        return None
    result = _declaration(kernel.scopes, node, _pattern(node), kernel)
    for function in node.of_kind(*_FUNCTIONS, "Function"):
        if instance and any(f" {function.address} " in use.rest for use in instance.below()):
            # An explicit specialisation is only named here, and has its template's attributes.
            seen = (
                _declaration(kernel.scopes, node, function, None) if function.children else result
            )
            result = replace(result, attributes=seen.attributes, dimensions=seen.dimensions)
            if len(seen.parameters) != len(result.parameters):  # a pack has been expanded
                names = [name for _, name in seen.parameters]
                unique = [(t, n if names.count(n) == 1 else "") for t, n in seen.parameters]
                result = replace(result, parameters=tuple(unique))
    has_namesakes = max(len(found), len(lookup.children)) > 1
    return replace(result, name=kernel.name, overloaded=has_namesakes and not result.template)


def _same(place: Place, kernel: Declaration) -> bool:
    """Where a name is pasted together is no place that lasts from one compile to the next."""
    return place == kernel.place or place.path == kernel.place.path == "<scratch space>"


def _functions(
    parent: Node, scopes: tuple[Scope, ...], known: dict[str, tuple[Scope, ...]]
) -> Iterator[tuple[tuple[Scope, ...], Node]]:
    for node in parent.children:
        around = known.get(node.parent, scopes)
        if node.kind in (*_FUNCTIONS, _TEMPLATE):
            if _pattern(node).words:
                yield around, node
        elif node.kind == "LinkageSpecDecl":
            yield from _functions(node, scopes, known)
        elif scope := _scope(node):
            known[node.address] = (*around, scope)
            yield from _functions(node, known[node.address], known)


def _scope(node: Node) -> Scope | None:
    if node.kind == "NamespaceDecl":
        name = re.match(r"(?: used| referenced)?(?: invalid)?( (?!inline\b)\w+(?= |$))?", node.rest)
        assert name
        keyword = "inline namespace" if "inline" in node.words else "namespace"
        return Scope(keyword, (name[1] or "").strip())
    name = re.search(r"\b(?:struct|class|union) (\w+) definition", node.rest)
    return Scope("class", name[1]) if name and node.kind == "CXXRecordDecl" else None


def _pattern(node: Node) -> Node:
    return next(iter(node.of_kind(*_FUNCTIONS)), node) if node.kind == _TEMPLATE else node


def _declaration(
    scopes: tuple[Scope, ...], node: Node, function: Node, earlier: Declaration | None
) -> Declaration:
    parameters = tuple((p.type, _parameter_name(p)) for p in function.of_kind("ParmVarDecl"))
    if earlier and len(earlier.parameters) == len(parameters):
        # The definition names them, and another declaration need not.
        defines = function.of_kind("CompoundStmt")
        parameters = tuple(
            (type, name if defines else before or name)
            for (type, name), (_, before) in zip(parameters, earlier.parameters, strict=True)
        )
    properties = [
        call.type for carrier in function.of_kind(_CARRIER_NODE) for call in carrier.children
    ]
    properties = [type for type in properties if "property_value<" in type]
    kinds = [kind for type in properties if (kind := _KIND.search(type))]
    attributes = [
        *(f"[[{_ATTRIBUTES[a.kind]}({_arguments(a)})]]" for a in function.of_kind(*_ATTRIBUTES)),
        *(f"{PROPERTY}((::{type}{{}}))" for type in properties if not _KIND.search(type)),
    ]
    head = ", ".join(_template_parameter(n) for n in node.children if n.kind.endswith("ParmDecl"))
    return Declaration(
        name="",
        scopes=scopes,
        identifier=function.words[-1],
        place=function.place,
        type=function.type,
        parameters=parameters,
        template=f"template <{head}>" if node.kind == _TEMPLATE else "",
        attributes=tuple(sorted(set(attributes))),
        dimensions=int(kinds[0][1] or 0) if kinds else 0,
    )


def _parameter_name(node: Node) -> str:
    """The last word, as one without a name can be neither used nor referenced."""
    return "".join(node.words[-1:])


def _template_parameter(node: Node) -> str:
    name = re.search(r"depth \d+ index \d+(.*)", node.rest)
    return (node.type or "class") + (name[1] if name else "")


def _arguments(attribute: Node) -> str:
    """Its values, as the compiler worked them out in the kernel's own scope."""
    if attribute.kind == "IntelNamedSubGroupSizeAttr":
        return "primary" if "Primary" in attribute.rest else "automatic"
    values = []
    for argument in attribute.children:
        for node in (argument, *argument.below()):
            if number := re.match(r" Int (-?\d+)", node.rest):
                is_aspect = attribute.kind == "SYCLDeviceHasAttr"
                values.append(f"::sycl::aspect({number[1]})" if is_aspect else number[1])
                break
            if aspect := re.search(r"EnumConstant \w+ '(\w+)'", node.rest):
                values.append(f"::sycl::aspect::{aspect[1]}")
                break
    return ", ".join(values)


def _numbered(kernels: Sequence[Declaration]) -> list[Declaration]:
    """Overloads are `name`, `name_2` and so on. Templates of one name count as one."""
    plain = [kernel.qualified for kernel in kernels]
    named: dict[str, Declaration] = {}
    for kernel in kernels:
        name = kernel.qualified
        if kernel.template and any(k.template and k.qualified == name for k in named.values()):
            continue
        if name in named:
            numbered = (f"{name}_{number}" for number in itertools.count(2))
            name = next(n for n in numbered if n not in named and n not in plain)
        overloaded = plain.count(kernel.qualified) > 1 and not kernel.template
        named[name] = replace(kernel, name=name, overloaded=overloaded)
    return list(named.values())
