"""Statements that a compiler may turn into anything. Such a kernel need only do no harm."""

from tests.generated.writing.accesses import LANES, cast, new_vector
from tests.generated.writing.arrays import some_pointer
from tests.generated.writing.expressions import condition, gather, hidden
from tests.generated.writing.pointers import kind_of
from tests.generated.writing.slips import FAR, slip


def _touch(scope, pointer, place):
    return f"{place} = acc;" if pointer.is_writable and scope.chance(0.6) else gather(place)


@slip("undefined")
def _index(scope):
    pointer, some = some_pointer(scope), hidden(scope)
    at = scope.pick(
        f"(int){some} * (int){some}",
        f"(int)(gid + 2) * {2**30}",
        f"{2**31 - 1} + (int)(gid + n)",
        f"1 << ({some} % 200)",
        f"(long)gid << (n + {scope.pick(30, 60, 64)})",
        f"(int)((float){some} * 1e6f)",
        f"(long)(1.0f / (float)({some} % 2))",
        f"{scope.pick(pointer.length, -1, *FAR)}L",
        f"(long){some} << 32 | {some}",
    )
    return _touch(scope, pointer, f"AT({pointer.text}, {at})")


@slip("undefined")
def _unset_index(scope):
    pointer = some_pointer(scope)
    setting = scope.pick("", f"if ({condition(scope)}) at[0] = at[1] = 0;")
    place = f"AT({pointer.text}, at[{scope.pick(0, f'{hidden(scope)} % 2')}])"
    return f"{{ {scope.pick('int', 'long')} at[2]; {setting} {_touch(scope, pointer, place)} }}"


@slip("undefined")
def _pointer(scope):
    pointer = some_pointer(scope)
    kind, start, some = kind_of(scope, pointer), pointer.start, hidden(scope)
    lines = scope.pick(
        f"{kind}q; if ({condition(scope)}) q = {start};",
        f"{kind}q = {condition(scope)} ? ({kind})0 : {start};",
        f"{kind}q = ({kind})((ulong){some} << {scope.pick(0, 4, 15)});",
        f"{kind}q = ({kind})((ulong){start} ^ (ulong)({some} % 64) << {scope.pick(2, 8, 46)});",
        f"{kind}qs[3]; qs[{hidden(scope)} % 3] = {start}; {kind}q = qs[{some} % 3];",
        f"{kind}qs[2] = {{{start}, {start} + {scope.pick(*FAR)}L}}; {kind}q = qs[{some} % 3];",
    )
    return f"{{ {lines} {_touch(scope, pointer, 'AT(q, gid % 2)')} }}"


@slip("undefined")
def _misaligned(scope):
    pointer = some_pointer(scope)
    kind = scope.draft.dialect.pointer(
        pointer.space, pointer.is_writable, scope.pick("ulong", "uint")
    )
    address = f"({kind})({cast(scope, pointer, 'uchar')} + {scope.pick('gid', 'n', 1)})"
    if scope.chance(0.5):
        return _touch(scope, pointer, f"AT({address}, 0)")
    moved = pointer._replace(first=pointer.first + 1)
    return f"{{ uint4 v = AT({cast(scope, moved, 'uint4')}, gid % 2); {gather(LANES)} }}"


@slip("undefined")
def _write_to_const(scope):
    pointer = some_pointer(scope)._replace(is_writable=True)
    return f"AT({cast(scope, pointer, 'uint')}, gid % {pointer.length}) = acc;"


@slip("undefined")
def _lane(scope):
    lane = f"v[{hidden(scope)} % {scope.pick(5, 4000, 2**31)}]"
    use = scope.pick(gather(lane), f"{lane} = acc; {gather(LANES)}")
    return f"{{ {new_vector(scope)} {use} }}"


@slip("undefined")
def _divide(scope):
    kind, bits = scope.pick(("int", 31), ("long", 63))
    least = f"({kind})((ulong)(1 + zero) << {bits})"
    divisor = scope.pick(f"-({kind})({hidden(scope)} % 2 + 1)", f"({kind})zero - 1", "0")
    return gather(f"(uint)({least} {scope.pick(*'/%')} ({divisor}))")


MAKERS = {
    _index: 5,
    _unset_index: 2,
    _pointer: 4,
    _misaligned: 1.5,
    _write_to_const: 1,
    _lane: 1,
    _divide: 1,
}
