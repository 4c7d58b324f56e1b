"""Statements in which the work-items of a group meet.

Only between the two barriers of an exchange does one of them touch what is another's.
"""

from tests.generated.writing.accesses import atomic
from tests.generated.writing.arrays import some_array
from tests.generated.writing.draft import in_kernel, nesting
from tests.generated.writing.expressions import condition, gather, hidden, index, value


def in_step(maker):
    """For the maker of a statement that all work-items must come to together."""

    def make(scope):
        draft = scope.draft
        if draft.launch.group and scope.is_uniform and not draft.has_stray_barriers:
            return maker(scope)

    return make


def exchange(scope, tile, middle):
    barrier = scope.draft.dialect.barrier
    own = tile.element("lid", index(scope, tile.shape[1]))
    return f"{own} += {value(scope)};\n{barrier}\n{middle}\n{barrier}"


def _any_element(scope, tile):
    size, width = tile.shape
    row = scope.pick(f"(lid + 1) % {size}", f"{size - 1} - lid", index(scope, size))
    return tile.element(row, index(scope, width))


def _read_others(scope):
    tile = some_array(scope, "tile")
    return exchange(scope, tile, gather(_any_element(scope, tile)))


def _count_together(scope):
    tile = some_array(scope, "tile")
    return exchange(scope, tile, atomic(scope, _any_element(scope, tile)))


def _at_different_barriers(scope):
    tile = some_array(scope, "tile")
    one, other = (exchange(scope, tile, gather(_any_element(scope, tile))) for _ in range(2))
    return f"if ({condition(scope)}) {{\n{one}\n}} else {{\n{other}\n}}"


def _tree(scope):
    tile, barrier = some_array(scope, "tile"), scope.draft.dialect.barrier
    return f"""{barrier}
        for (uint step = {tile.shape[0] // 2}; step; step /= 2) {{
            if (lid < step) {tile.element("lid", 0)} += {tile.element("lid + step", 0)};
            {barrier}
        }}"""


def _agreed_loop(scope):
    """Only as it runs can it be seen that all take the same number of turns."""
    tile, k = some_array(scope, "tile"), scope.draft.new_name("k")
    return f"""{{
        {exchange(scope, tile, f"uint {k}s = {tile.element(0, 0)} % 4;")}
        for (uint {k} = 0; {k} < {k}s; ++{k}) {{
            {scope.block(counter=(k, 3))}
            {scope.draft.dialect.barrier}
        }}
    }}"""


def collective(scope):
    return gather(scope.pick(*scope.draft.dialect.collectives).format(hidden(scope)))


def _kept_collective(scope):
    return f"{collective(scope)}\nout[gid] = acc;"


def _stray(scope):
    if scope.draft.has_stray_barriers:
        return scope.pick("", f"if ({condition(scope)}) ") + scope.draft.dialect.barrier


MAKERS = {
    in_step(_read_others): 8,
    in_step(_count_together): 2,
    in_step(_at_different_barriers): 1,
    in_step(_tree): 2,
    in_step(nesting(_agreed_loop)): 2,
    in_step(_kept_collective): 3,
    in_kernel(_stray): 10,
}
