"""Finds the kernels that a C++ file declares: names only, as types come from the compiler."""

from __future__ import annotations

import re
from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import dataclass, field

from sycl_widgets.compiler.lexing import blank, code_only, split_at_commas

PROPERTY = "SYCL_EXT_ONEAPI_FUNCTION_PROPERTY"

_MARKER = re.compile(r"\b(?:SYCL_KERNEL|single_task_kernel|nd_range_kernel)\b")
_DIRECTIVE = re.compile(r"^[ \t]*#[ \t]*(\w*)((?:\\\n|[^\n])*)", re.MULTILINE)
_SCOPE = re.compile(r"\b(?:namespace|struct|class)\s+((?:\w+::)*\w+)[^()]{0,200}$")
_CALL = re.compile(
    r"(?:\bvoid\b|\w[\s*&]|>)\s*(?:SYCL_KERNEL\s+)?\b((?:\w+::)*\w+)\s*(<[^()]*>\s*)?\("
)
_LAUNCH_ATTRIBUTE = re.compile(rf"{PROPERTY}|_group_size|device_has")
_WRITTEN_ATTRIBUTE = re.compile(rf"{PROPERTY}|\b\w*(?:reqd_\w+_group_size|device_has)\s*\(")
_TYPE_WORDS = re.compile(
    r"char|short|int|long|float|double|bool|unsigned|const|size_t|__restrict_*"
)


@dataclass(frozen=True)
class Declaration:
    name: str  # with its namespaces
    path: str
    line: int
    first_line: int = 0  # these two take in its attributes and parameters
    last_line: int = 0
    text: str = ""
    parameter_names: tuple[str, ...] = ()
    attributes: tuple[str, ...] = ()  # those that a kernel's entry point must repeat
    dimensions: str = "0"  # the C++ expression in a free-function kernel's nd_range_kernel<>
    template: bool = False
    defined: bool = True
    template_parameters: tuple[str, ...] = ()

    def instantiated(self, text: str, instance: str) -> str:
        """`text`, with the arguments of an instance such as "k<4>" for the template's names."""
        arguments = split_at_commas(instance.partition("<")[2].removesuffix(">"))
        given = dict(zip(self.template_parameters, arguments, strict=False))
        return re.sub(
            r"(?<![\w:.])\w+",
            lambda word: _as_operand(given.get(word[0], "")) or word[0],
            text,
        )


@dataclass
class Scan:
    declarations: list[Declaration] = field(default_factory=list)
    certain: bool = True  # false if macros or #if decide which kernels there are
    scopes: list[tuple[tuple[int, int], str]] = field(default_factory=lambda: [((0, 0), "")])

    def scope_at(self, line: int, column: int) -> str:
        """The prefix, such as "physics::", of a name declared there."""
        return self.scopes[bisect_right(self.scopes, ((line, column), "")) - 1][1]


def attribute_macros(code: str) -> list[str]:
    """The macros that stand for an attribute which an entry point must repeat."""
    return [
        re.findall(r"\w+", rest)[0]
        for word, rest in _DIRECTIVE.findall(code)
        if word == "define" and _WRITTEN_ATTRIBUTE.search(rest) and not _MARKER.search(rest)
    ]


def marks_with_launch_attribute(code: str) -> bool:
    """Whether a macro with arguments both marks a kernel and says how to launch it."""
    return any(
        word == "define"
        and re.match(r"\s*\w+\(", rest)
        and _MARKER.search(rest)
        and re.search(r"\b(nd_range_kernel\b|\w+_group_size\s*[<(]\s*\w)", rest)
        for word, rest in _DIRECTIVE.findall(code)
    )


def scan(text: str, path: str, macros: Sequence[str] = ()) -> Scan:
    """`macros` are the `attribute_macros` of this file and of all that go with it."""
    found = Scan()
    code = _without_directives(code_only(text), found)
    scopes = [""]
    start = parentheses = 0
    line = 1
    for token in re.finditer(r"[(){};]", code):
        parentheses = max(0, parentheses + (token[0] == "(") - (token[0] == ")"))
        if parentheses or token[0] == ")":
            continue
        head, start = code[start : token.start()], token.end()
        if _MARKER.search(head):
            declaration = _parse(head, scopes[-1], path, line, macros, defined=token[0] == "{")
            if declaration is None:
                found.certain = False
            else:
                found.declarations.append(declaration)
        line += head.count("\n")
        if token[0] == "{":
            scope = _SCOPE.search(head)
            scopes.append(scopes[-1] + (f"{scope[1]}::" if scope else ""))
        elif token[0] == "}" and len(scopes) > 1:
            scopes.pop()
        if scopes[-1] != found.scopes[-1][1]:
            column = token.start() - code.rfind("\n", 0, token.start())
            found.scopes.append(((line, column), scopes[-1]))
    return found


def _without_directives(code: str, found: Scan) -> str:
    """Blank the directives, and expand the plain macros that stand for a kernel's marker."""
    aliases: dict[str, str] = {}
    conditions: list[int] = []
    for directive in _DIRECTIVE.finditer(code):
        word, rest = directive.groups()
        if word.startswith("if"):
            conditions.append(directive.end())
        elif word == "endif" and conditions:
            found.certain &= not _MARKER.search(code, conditions.pop(), directive.start())
        elif word == "define" and _MARKER.search(rest):
            found.certain = False
            if alias := re.match(r"\s*(\w+)\s(.*)", rest.replace("\\\n", " ")):
                aliases[alias[1]] = alias[2]
    code = _DIRECTIVE.sub(lambda directive: blank(directive[0]), code)
    return re.sub(r"\w+", lambda word: aliases.get(word[0], word[0]), code) if aliases else code


def _parse(
    head: str, scope: str, path: str, line: int, macros: Sequence[str], *, defined: bool
) -> Declaration | None:
    ranked = re.search(r"\bnd_range_kernel\s*<([^>]*)>", head)
    bare, attributes = head, []
    names = "|".join(["__attribute__", PROPERTY, *macros])
    while attribute := re.search(rf"\[\[|\b({names})\b(\s*\()?", bare):
        start, end = attribute.span()
        if attribute[0][-1] in "[(":
            end = _past_brackets(bare, end - 1 if attribute[2] else start)
        if attribute[1] in macros or _LAUNCH_ATTRIBUTE.search(bare, start, end):
            attributes.append(" ".join(bare[start:end].split()))
        bare = bare[:start] + blank(bare[start:end]) + bare[end:]
    call = _CALL.search(bare)
    if call is None:
        return None
    end = _past_brackets(bare, call.end() - 1)
    template = re.search(r"\btemplate\s*<(.*)>", bare[: call.start(1)], re.DOTALL)
    return Declaration(
        name=scope + call[1],
        path=path,
        line=line + bare.count("\n", 0, call.start(1)),
        first_line=line,
        last_line=line + head.count("\n"),
        text=" ".join(re.sub(r"\b(SYCL_KERNEL|SYCL_EXTERNAL|extern)\b", "", bare[:end]).split()),
        parameter_names=_parameter_names(bare[call.end() : end - 1]),
        attributes=tuple(attributes),
        dimensions=ranked[1] if ranked else "0",
        template=bool(template or call[2]),
        defined=defined and not call[2],  # a specialisation does not stand for its template
        template_parameters=_parameter_names(template[1]) if template else (),
    )


def _past_brackets(text: str, opening: int) -> int:
    depth = 0
    for position in range(opening, len(text)):
        depth += (text[position] in "([") - (text[position] in ")]")
        if depth == 0:
            return position + 1
    return len(text)


def _as_operand(argument: str) -> str:
    """A sum needs parentheses, and a type cannot have them."""
    return f"({argument})" if re.search(r"[-+*/%]|<<", argument) else argument


def _parameter_names(parameters: str) -> tuple[str, ...]:
    nested = 1
    while nested:
        parameters, nested = re.subn(
            r"<[^<>]*>|\([^()]*\)|\[[^\[\]]*\]|\{[^{}]*\}", " ", parameters
        )
    names = []
    for parameter in parameters.split(","):
        name = re.search(r"[\w*&][\s*&]+(\w+)\s*$", parameter.partition("=")[0])
        names.append(name[1] if name and not _TYPE_WORDS.fullmatch(name[1]) else "")
    return tuple(names)
