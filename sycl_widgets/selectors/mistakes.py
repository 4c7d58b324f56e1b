"""The message for a selector that cannot be read: where, why, and what was probably meant."""

from __future__ import annotations

import re
from collections.abc import Iterator

from sycl_widgets.selectors.syntax import BACKENDS, standard_spelling
from sycl_widgets.selectors.tokens import STRAY, Mistake

_CONTEXT = 40  # characters shown on each side of the mistake
_NICKNAMES = {
    "all": "*",
    "any": "*",
    "amd": "hip",
    "host": "cpu",
    "l0": "level_zero",
    "nvidia": "cuda",
    "ocl": "opencl",
    "rocm": "hip",
    "xpu": "gpu",
    "ze": "level_zero",
}


def explain(text: str, mistake: Mistake, cure: str | None) -> str:
    start, end = mistake.token.start, mistake.token.end
    before = _visible(text[max(start - _CONTEXT, 0) : start])
    after = _visible(text[start : start + _CONTEXT])
    before = "..." * (start > _CONTEXT) + before
    after += "..." * (len(text) > start + _CONTEXT)
    lines = [
        f"cannot read this selector at character {start + 1}: {mistake.problem}.",
        f"  {before}{after}",
        f"  {' ' * len(before)}{'^' * min(max(end - start, 1), _CONTEXT)}",
    ]
    if cure is not None:
        lines.append(f"Did you mean '{cure}'?")
    return "\n".join(lines)


def _visible(text: str) -> str:
    return "".join(c if c.isprintable() else " " if c.isspace() else "?" for c in text)


def repairs(text: str, start: int, mistake: Mistake) -> Iterator[str]:
    """Guesses at what was meant, likeliest first. They need not be valid."""
    # Only errors need these, and listing devices should not wait for them.
    import difflib
    import unicodedata

    token = mistake.token
    before = _tight(text[start : token.start] + "_")[:-1]  # keeps a space next to the token
    after = _tight("_" + text[token.end :])[1:]
    whole = _tight(text[start:])
    if not whole:
        return
    if token.text in _NICKNAMES:
        yield before + _NICKNAMES[token.text] + after
    if numbered := re.fullmatch(r"([a-z_]+?)_?([0-9]+)", token.text):  # gpu1
        yield f"{before}{numbered[1]}:{numbered[2]}{after}"
    for word in difflib.get_close_matches(token.text, mistake.words):
        yield before + word + after
    if token.is_number and (fields := re.search(r"([\w-]+:[\w-]+:)[0-9]+,$", before)):
        rest = re.sub(r",(?=[0-9])", f",{fields[1]}", f",{token.text}{after}")
        yield before.removesuffix(",") + rest
    if not token.text:  # a path without its last child
        yield whole.removesuffix("/") + "/0"
    # A table's row or a repr, which begin with an id.
    if shown := re.match(r"(?:<device )?(\w+:[0-9]\S*?)[ :][cg]pu[ ,]", whole):
        yield shown[1]
    # The retired variable's numbers count within the back end, as the new one's do.
    if retired := re.fullmatch(r"(?:export )?sycl_device_filter=(\D*|\w+:\w+:[0-9]+)", whole):
        yield re.sub(r":\w+:(?=[0-9])", ":", retired[1])
    yield unicodedata.normalize("NFKC", whole)
    for separator in "_:,=":
        yield whole.replace(" ", separator)
    yield whole.replace(";", ",")
    yield re.sub(r"/(?=numa|next|l[1-4])", "/affinity=", whole)
    yield _as_oneapi(whole)


def _tight(text: str) -> str:
    """In lower case, with no spaces or quotes but one space where they part two words."""
    return re.sub(r" (?!\w)|(?<!\w) ", "", re.sub(f"[{STRAY}]+", " ", text)).lower()


def _as_oneapi(text: str) -> str:
    """Give each term a back end and a device, and put the discards last."""
    devices, slash, path = text.partition("/")
    terms = []
    for term in re.split(r";|,(?=!|[^,;]*:)", devices):
        sign, term = "!" * term.startswith("!"), term.removeprefix("!")
        if ":" not in term:
            term = f"{term}:*" if standard_spelling(term) in BACKENDS else f"*:{term}"
        terms.append(sign + term)
    return ";".join(sorted(terms, key=lambda term: term.startswith("!"))) + slash + path
