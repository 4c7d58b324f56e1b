"""Tab completion in our magics, read from each magic's own arguments, and in their C++."""

from __future__ import annotations

import re
from argparse import Action

from IPython.core.completer import CompletionContext, SimpleCompletion, SimpleMatcherResult
from IPython.core.interactiveshell import InteractiveShell

from sycl_widgets.magics.arguments import SELECTOR, arguments_of, option_names
from sycl_widgets.magics.first_line import CPP_HEAD
from sycl_widgets.magics.selector_completion import complete_selector

_MAGIC_LINE = re.compile(r"\s*(?:[\w\s,.]+=\s*)?(%{0,2})(sycl\w*)\s(.*)")


class MagicCompleter:
    """One of IPython's `custom_matchers`."""

    matcher_api_version = 2
    matcher_priority = 100

    def __init__(self, shell: InteractiveShell) -> None:
        self._shell = shell
        self.__qualname__ = __name__  # IPython tells matchers apart by this.

    def __call__(self, context: CompletionContext) -> SimpleMatcherResult:
        found = _complete_cell(context) or self._complete_line(context.text_until_cursor)
        if found is None:
            return {"completions": []}
        fragment, kind, candidates = found
        matches = [word for word in candidates if word.lower().startswith(fragment.lower())]
        # Given no match at all, IPython would go on to offer every Python name.
        words = dict.fromkeys(matches or [fragment])
        return {
            "completions": [SimpleCompletion(word, type=kind) for word in words],
            "matched_fragment": fragment,
            "suppress": True,
            "ordered": True,
        }

    def _complete_line(self, typed: str) -> tuple[str, str, list[str]] | None:
        line = _MAGIC_LINE.fullmatch(typed)
        magic = line and self._shell.find_magic(line[2], "cell" if line[1] == "%%" else "line")
        arguments = magic and arguments_of(magic)
        found = _complete(arguments, line[3]) if line and arguments else None
        if found is None and line and line[2] == "sycl_timeit":
            return self._complete_name(line[3])
        return found

    def _complete_name(self, statement: str) -> tuple[str, str, list[str]] | None:
        """IPython completes Python only after its own magics."""
        name = re.split(r"[^\w.]", statement)[-1]
        completer = self._shell.Completer
        names = completer.attr_matches(name) if "." in name else completer.global_matches(name)
        return (name, "name", names) if name and names else None


def _complete_cell(context: CompletionContext) -> tuple[str, str, list[str]] | None:
    """For a cursor in the body of a C++ cell."""
    text = context.full_text
    above = text.split("\n")[: context.cursor_line]
    cursor = sum(len(line) + 1 for line in above) + context.cursor_position
    head = CPP_HEAD.match(text, 0, cursor)
    if head is None:
        return None
    from sycl_widgets.magics.cpp_completion import complete_cpp

    return complete_cpp(head[1], text[head.end() : cursor], text[cursor:])


def _complete(arguments: list[Action], line: str) -> tuple[str, str, list[str]] | None:
    """The text to replace, and the kind and list of candidates. None leaves it to IPython."""
    *before, word = re.split(r"\s+", line)
    if "{" in word or "$" in word:
        return None
    options = {name: action for action in arguments for name in action.option_strings}
    option, equals, value = word.partition("=")
    if equals and option in options:
        return _complete_value(options[option], value)
    if before and before[-1] in options and options[before[-1]].nargs != 0:
        return _complete_value(options[before[-1]], word)

    takes_value = {name for name, action in options.items() if action.nargs != 0}
    has_positional = any(
        typed and not typed.startswith("-") and previous not in takes_value
        for previous, typed in zip(["", *before], before, strict=False)
    )
    selector = next((a for a in arguments if not a.option_strings and a.metavar == SELECTOR), None)
    if has_positional and selector is None and not word.startswith("--"):
        return None  # In the middle of a statement or a file name.
    if word.startswith("-") or (has_positional and not word):
        return word, "param", option_names(arguments)
    return None if selector is None else _complete_value(selector, word)


def _complete_value(action: Action, word: str) -> tuple[str, str, list[str]] | None:
    word = word.lstrip("'\"")
    if action.metavar == SELECTOR:
        # Only the term under the cursor: what stands before a separator is finished.
        term = re.split(r"[;!]", word)[-1]
        return term, "device", complete_selector(term)
    if action.choices:
        return word, "value", list(map(str, action.choices))
    return None
