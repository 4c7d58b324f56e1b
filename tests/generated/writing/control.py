"""Branches, loops that end, jumps and calls."""

from tests.generated.writing.arrays import some_array, some_pointer
from tests.generated.writing.draft import Scope, in_kernel, nesting
from tests.generated.writing.expressions import condition, gather, hidden, index, uniform_count
from tests.generated.writing.pointers import kind_of


def _apart(scope, **known):
    return f"{{\n{scope.block(is_uniform=False, **known)}\n}}"


def _if(scope):
    otherwise = f" else {_apart(scope)}" if scope.chance(0.4) else ""
    return f"if ({condition(scope)}) {_apart(scope)}{otherwise}"


def _uniform_if(scope):
    return f"if ({uniform_count(scope)} > 1) {{\n{scope.block()}\n}}"


def _switch(scope):
    return f"""switch ({hidden(scope)} % 5) {{
        case 0: {_apart(scope)} {scope.pick("break;", "")}
        case 1: case 3: acc += 5; break;
        default: {_apart(scope)}
    }}"""


def _counted(scope):
    k, count = scope.draft.new_name("k"), f"(int)({uniform_count(scope)})"
    head = scope.pick(
        f"int {k} = 0; {k} < {count}; ++{k}",
        f"size_t {k} = 0; {k} != (size_t){count}; ++{k}",
        f"long {k} = 0; {k} <= {count} - 1; {k} += 2",
        f"int {k} = {count} - 1; {k} >= 0; --{k}",
    )
    return f"for ({head}) {{\n{scope.block(counter=(k, 5))}\n}}"


def _long(scope):
    """Long enough for a work-item to look whether it has been told to stop."""
    if scope.depth == 0:
        k, pointer = scope.draft.new_name("k"), some_pointer(scope)
        turn = gather(f"AT({pointer.start}, {k} % {pointer.length})")
        return f"for (uint {k} = 0; {k} < {scope.pick(1100, 5000)} + n; ++{k}) {turn}"


def _uneven(scope):
    k = scope.draft.new_name("k")
    body = _apart(scope, counter=(k, 4))
    leave = f"if ({condition(scope)}) {scope.pick('break', 'continue')};"
    return scope.pick(
        f"for (uint {k} = 0, end = {hidden(scope)} % 5; {k} < end; ++{k}) {body}",
        f"for (int {k} = 0; {k} < 4; ++{k}) {{\n{leave}\n{body}\n}}",
        f"{{ uint {k} = gid % 4;\ndo {body} while (++{k} < 4 && (acc & 6)); }}",
    )


def _search(scope):
    pointer = some_pointer(scope)
    goes_on = f"k < {pointer.length} && AT({pointer.start}, k) % 8 != acc % 8"
    return f"{{ int k = 0; while ({goes_on}) ++k; {gather('k')} }}"


def _goto(scope):
    k = scope.draft.new_name("k")
    if scope.chance(0.5):
        return f"if ({condition(scope)}) goto past_{k};\n{_apart(scope)}\npast_{k}:;"
    return f"""{{
        uint {k} = 0;
        if ({condition(scope)}) goto middle_{k};
        top_{k}: {_apart(scope, counter=(k, 3))}
        middle_{k}: acc = acc * 5 + 1;
        if (++{k} < {scope.pick("3", "gid % 4", "n % 4")}) goto top_{k};
    }}"""


def _return(scope):
    return f"if ({condition(scope)}) {scope.pick('return;', '{ out[gid] = acc; return; }')}"


def _define(scope, parameter, body):
    name = scope.draft.new_name(f"{scope.draft.name}_helper")
    scope.draft.helpers.append(
        f"{scope.pick('static inline', '__attribute__((noinline))')} "
        f"uint {name}(uint acc, uint gid, uint n, uint zero, {parameter}) "
        f"{{\n{body}\nreturn acc;\n}}"
    )
    return name


def _call(scope):
    pointer = some_pointer(scope)
    inside = Scope(scope.draft, depth=scope.depth, is_uniform=False, in_helper=True)
    body = inside.block(pointer=pointer._replace(text="p"))
    name = _define(scope, f"{kind_of(scope, pointer)}p", body)
    call = f"acc = {name}(acc, gid, n, zero, {pointer.text});"
    return "\n".join([call] * scope.pick(1, 1, 2) + ["out[gid] = acc;"] * (not scope.in_helper))


def _call_with_view(scope):
    array = some_array(scope, "input")
    if array.is_view:
        inside = Scope(scope.draft, in_helper=True)
        body = gather(array.element(*(index(inside, extent) for extent in array.shape)))
        kind = f"const sw::view<const uint, {len(array.shape)}> {scope.pick('', '&')}"
        return f"acc = {_define(scope, kind + array.name, body)}(acc, gid, n, zero, {array.name});"


MAKERS = {
    nesting(_if): 2,
    nesting(_uniform_if): 1,
    nesting(_switch): 0.7,
    nesting(_counted): 3,
    _long: 0.5,
    nesting(_uneven): 2,
    _search: 1,
    nesting(_goto): 1,
    in_kernel(_return): 1.2,
    nesting(_call): 2,
    in_kernel(_call_with_view): 1,
}
