"""Unsigned values, conditions and valid indices. None has a side effect.

Each kernel has `acc`, which gathers its result, and the arguments `zero` and `n`, which is below 6.
"""

from tests.generated.writing.arrays import some_pointer


def value(scope, depth=1):
    if depth and scope.chance(0.25):
        return element(scope, some_pointer(scope), depth - 1)
    if depth and scope.chance(0.5):
        return f"({value(scope, depth - 1)} {scope.pick(*'+-*^+')} {value(scope, 0)})"
    counters = (f"(uint){name}" for name, _ in scope.counters)
    number = f"{scope.random.getrandbits(scope.pick(3, 32))}u"
    return scope.pick("acc", "(acc >> 7)", "gid", "gid", "n", number, *counters)


def hidden(scope):
    """A value of which no compiler knows a bit."""
    return f"({value(scope)} + zero)"


def condition(scope):
    items = scope.draft.launch.items
    return scope.pick(
        lambda: f"{hidden(scope)} % {scope.pick(2, 3, 5)} == 0",
        lambda: f"({hidden(scope)} & {scope.pick(1, 4, 24)}) != 0",
        lambda: f"gid {scope.pick('<', '>=', '==', '!=')} {scope.random.randrange(items)}",
        lambda: f"n > {scope.random.randrange(5)}",
    )()


def uniform_count(scope):
    """Below 6, and the same throughout a work-group."""
    groups = ["(group + n) % 4"] * bool(scope.draft.launch.group and not scope.in_helper)
    return scope.pick("n", "n", str(scope.random.randint(1, 5)), *groups)


def index(scope, length, first=0, depth=0):
    plain = [name for name, bound in scope.counters if bound <= length]
    if (spare := length - scope.draft.launch.items) >= 0:
        plain += ["gid", f"gid + {spare}", f"{length - 1} - gid"]
    if plain and scope.chance(0.6):
        text = scope.pick(*plain)
    elif scope.chance(0.2):
        text = str(scope.pick(0, length - 1, scope.random.randrange(length)))
    else:
        text = f"{value(scope, depth)} % {length}"
    if first:
        return f"({scope.pick('int', 'long')})({text}) + {first}"
    return f"({scope.pick('int', 'uint', 'long', 'size_t')})({text})"


def element(scope, pointer, depth=1):
    return f"AT({pointer.text}, {index(scope, pointer.length, pointer.first, depth)})"


def gather(text):
    """The factor is odd, so nothing that went into `acc` is ever lost."""
    return f"acc = acc * 33 + {text};"
