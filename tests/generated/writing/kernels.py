"""From a seed to a kernel and its arguments."""

import random
from typing import NamedTuple

import numpy as np

from tests.generated.writing import accesses, barriers, control, pointers, slips, undefined
from tests.generated.writing.arrays import argument
from tests.generated.writing.dialects import Dialect
from tests.generated.writing.draft import Argument, Draft, Scope
from tests.generated.writing.launches import Launch, some_launch

_VALID = accesses.MAKERS | pointers.MAKERS | control.MAKERS | barriers.MAKERS
_WILD = [{}] * 4 + [slips.MAKERS] * 5 + [undefined.MAKERS] * 2


class Kernel(NamedTuple):
    seed: int
    name: str
    dialect: Dialect
    text: str
    launch: Launch
    arguments: list
    slips: frozenset  # of "bounds", "other" and "undefined"


def generate(seed, dialect):
    chance = random.Random(seed)
    launch, wild = some_launch(chance, dialect), chance.choice(_WILD)
    makers = _VALID | {maker: weight / 2 for maker, weight in wild.items()}
    has_stray_barriers = bool(launch.group) and chance.random() < 0.15
    draft = Draft(f"k{seed}", chance, dialect, launch, makers, has_stray_barriers)
    argument(draft, "out", (launch.items,), "output")
    for name, number in (("n", chance.randrange(6)), ("zero", 0)):
        draft.arguments.append(Argument(name, f"uint {name}", np.array(number, "u4"), "value"))
    scope = Scope(draft)
    body = [scope.statement() for _ in range(chance.randint(2, 4))]
    if wild and not draft.slips:
        body.insert(chance.randint(0, len(body)), scope.statement(wild))
    chance.shuffle(draft.arguments)
    parameters = [*launch.parameters(dialect), *(each.declaration for each in draft.arguments)]
    lines = [
        *draft.helpers,
        f"{dialect.kernel} {draft.name}({', '.join(parameters)}) {{",
        launch.places(dialect),
        "uint acc = gid * 2654435761u + n;",
        *draft.opening,
        *body,
        *draft.closing,
        "out[gid] = acc;\n}",
    ]
    text = _indented("\n".join(lines))
    return Kernel(seed, draft.name, dialect, text, launch, draft.arguments, frozenset(draft.slips))


def _indented(text):
    lines, depth = [], 0
    for line in filter(None, map(str.strip, text.splitlines())):
        lines.append("  " * (depth - line.startswith("}")) + line + "\n")
        depth += line.count("{") - line.count("}")
    return "".join(lines)
