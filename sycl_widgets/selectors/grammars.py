"""The grammars: ONEAPI_DEVICE_SELECTOR, filter strings, sycl-ls labels and partition paths."""

from __future__ import annotations

from sycl_widgets.selectors.syntax import (
    AFFINITY_DOMAINS,
    BACKENDS,
    DEVICE_TYPES,
    MAX_DOTS,
    SPLIT_KINDS,
    Split,
    Step,
    Term,
)
from sycl_widgets.selectors.tokens import Mistake, Tokens

_END_OF_DEVICES = ("", "/")


def read_oneapi(tokens: Tokens) -> tuple[Term, ...]:
    """`[!]backend:device[,device...]`, joined by semicolons."""
    terms: list[Term] = []
    tokens.skip_all(";")
    while True:
        first = tokens.next
        discard = tokens.skip("!")
        backend = None if tokens.skip("*") else tokens.word(BACKENDS, "'*' or a back end")
        tokens.require(":", "and a device after the back end")
        if terms and terms[-1].discard and not discard:
            raise Mistake(first, "discards ('!') must come after everything that is accepted")
        terms.append(_read_oneapi_device(tokens, backend, discard))
        while tokens.skip(",") and tokens.next.text not in (";", *_END_OF_DEVICES):
            terms.append(_read_oneapi_device(tokens, backend, discard))
        if not _continues(tokens, ";", "',', ';' or the end"):
            return (Term(), *terms) if terms[0].discard else tuple(terms)


def _read_oneapi_device(tokens: Tokens, backend: str | None, discard: bool) -> Term:
    device_type = number = None
    if tokens.next.is_number:
        number = tokens.number("a device number")
    elif not tokens.skip("*"):
        device_type = tokens.word(DEVICE_TYPES, "a number, '*' or a device type")
    children: list[int | None] = []
    while tokens.next.text == ".":
        if len(children) == MAX_DOTS:
            raise Mistake(tokens.next, "dots go two levels deep; go on with '/affinity=next/N'")
        tokens.take()
        children.append(tokens.number_or_all("a sub-device number"))
    return Term(backend, device_type, number, children=tuple(children), discard=discard)


def read_filter(tokens: Tokens) -> tuple[Term, ...]:
    """`backend:type:number`, each field optional and in any order, joined by commas."""
    tokens.skip_all(",")
    terms = [_read_filter_fields(tokens)]
    while _continues(tokens, ",", "':', ',' or the end"):
        first, previous = tokens.next, terms[-1]
        term = _read_filter_fields(tokens)
        is_triple = previous.backend and previous.device_type and previous.position is not None
        if is_triple and is_bare_number(term):
            raise Mistake(
                first,
                "this number is ambiguous: after a comma it counts among all devices, "
                f"not among those of {previous.backend}:{previous.device_type}",
            )
        terms.append(term)
    return tuple(terms)


def is_bare_number(term: Term) -> bool:
    return term.position is not None and term.backend is None and term.device_type is None


def _read_filter_fields(tokens: Tokens) -> Term:
    fields: dict[str, str] = {}
    tokens.skip_all(":")  # the runtime allows empty fields
    while True:
        token = tokens.next
        if token.is_number:
            field, value = "number", str(tokens.number("a device number"))
        elif token.text in (*BACKENDS, *DEVICE_TYPES):
            field, value = "back end" if token.text in BACKENDS else "type", tokens.take().text
        elif tokens.skip("*"):
            field, value = f"wildcard {len(fields)}", "*"
        else:
            raise tokens.expected(
                f"a back end ({', '.join(BACKENDS)}), "
                f"a device type ({', '.join(DEVICE_TYPES)}) or a number",
                (*BACKENDS, *DEVICE_TYPES),
            )
        if field in fields:
            raise Mistake(token, f"the {field} is already '{fields[field]}'; list others after ','")
        fields[field] = value
        if not tokens.skip_all(":") or tokens.next.text in (",", *_END_OF_DEVICES):
            position = int(fields["number"]) if "number" in fields else None
            return Term(fields.get("back end"), fields.get("type"), position=position)


def _continues(tokens: Tokens, separator: str, alternatives: str) -> bool:
    """Whether another item of a list follows. Spare separators do no harm."""
    separated = tokens.skip_all(separator)
    if tokens.next.text in _END_OF_DEVICES:
        return False
    if not separated:
        raise tokens.expected(alternatives)
    return True


def read_label(tokens: Tokens) -> Term:
    """`[opencl:gpu][opencl:2]`, its older form `[opencl:gpu:2]`, or either half."""
    backend = device_type = number = None
    while tokens.skip("["):
        token = tokens.next
        if backend not in (None, tokens.word(BACKENDS, "a back end")):
            raise Mistake(token, f"the label began with another back end, '{backend}'")
        backend = token.text
        tokens.require(":", "after the back end")
        if not tokens.next.is_number and device_type is None:
            device_type = tokens.word(DEVICE_TYPES, "a number or a device type")
            if tokens.skip("]"):
                continue
            tokens.require(":", "and a number, or ']'")
        number = tokens.number("a device number")
        tokens.require("]", "to close the label")
        break
    return Term(backend, device_type, number)


def read_path(tokens: Tokens) -> tuple[Step, ...]:
    """`/kind=value/child`, any number of times, up to the end."""
    steps = []
    while tokens.skip("/") and tokens.next.text:
        split = _read_split(tokens)
        tokens.require("/", "and a child's number, or '/*' for all of them")
        steps.append(Step(split, tokens.number_or_all("a child's number")))
    if tokens.next.text:
        raise tokens.expected("'/' and another split, or the end")
    return tuple(steps)


def _read_split(tokens: Tokens) -> Split:
    kind = tokens.word(SPLIT_KINDS, "a way to split")
    tokens.require("=", f"after '{kind}'")
    if kind == "affinity":
        return Split(kind, domain=tokens.word(AFFINITY_DOMAINS, "an affinity domain"))
    sizes = [tokens.number("a number")]
    while kind == "counts" and (tokens.skip("+") or tokens.skip(",")):
        sizes.append(tokens.number("a number"))
    return Split(kind, tuple(sizes))
