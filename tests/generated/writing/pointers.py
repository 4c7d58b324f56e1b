"""Statements that derive a pointer, in ways that make it hard to follow, and then use it."""

from tests.generated.writing.arrays import some_array, some_pointer
from tests.generated.writing.draft import Pointer, in_kernel, nesting
from tests.generated.writing.expressions import condition, element, gather, hidden, index


def kind_of(scope, pointer):
    return scope.draft.dialect.pointer(pointer.space, pointer.is_writable)


def _using(scope, pointer, lines):
    return f"{{\n{lines}\n{gather(element(scope, pointer))}\n{scope.block(pointer=pointer)}\n}}"


def _either(scope):
    """A pointer that stands for one of two, its type, and the two as that type."""
    writable = scope.chance(0.5) and not scope.in_helper
    one, other = (some_pointer(scope, writable=writable) for _ in range(2))
    joined = Pointer(
        scope.draft.new_name("p"),
        min(one.length, other.length),
        one.space if one.space == other.space and scope.chance(0.7) else "",
        one.roots | other.roots,
        one.is_writable and other.is_writable,
        one.has_neighbours or other.has_neighbours,
        one.is_aligned and other.is_aligned,
        one.first,
    )
    kind = kind_of(scope, joined)
    return (
        joined,
        kind,
        f"({kind}){one.text}",
        f"({kind})({other.text} + {other.first - one.first})",
    )


def _selected(scope):
    p, kind, one, other = _either(scope)
    return _using(scope, p, f"{kind}{p.text} = {condition(scope)} ? {one} : {other};")


def _branched(scope):
    p, kind, one, other = _either(scope)
    change = f"if ({condition(scope)}) {{\n{scope.block(is_uniform=False)}\n{p.text} = {other};\n}}"
    return _using(scope, p, f"{kind}{p.text} = {one};\n{change}")


def _swapped(scope):
    p, kind, one, other = _either(scope)
    turns = scope.pick("n", f"{hidden(scope)} % 4")
    body = scope.block(pointer=p, is_uniform=turns == "n")
    return f"""{{
        {kind}{p.text} = {one}; {kind}{p.text}b = {other};
        for (uint turns = {turns}; turns; --turns) {{
            {gather(element(scope, p))}
            {body}
            {kind}spare = {p.text}; {p.text} = {p.text}b; {p.text}b = spare;
        }}
    }}"""


def _from_array(scope):
    p, kind, one, other = _either(scope)
    lines = f"{kind}{p.text}s[3] = {{{one}, {other}, {one}}};\n"
    if scope.chance(0.5):
        lines += f"{p.text}s[{index(scope, 3)}] = {other};\n"
    return _using(scope, p, f"{lines}{kind}{p.text} = {p.text}s[{hidden(scope)} % 3];")


def _from_struct(scope):
    p, kind, one, other = _either(scope)
    span = f"{scope.draft.name}_{p.text}"
    scope.draft.helpers.append(f"typedef struct {{ uint size; {kind}data; }} {span};")
    lines = f"""{span} {p.text}s[2] = {{{{1, {one}}}, {{2, {other}}}}};
        {span} {p.text} = {p.text}s[{hidden(scope)} % 2];
        acc += {p.text}.size;"""
    return _using(scope, p._replace(text=f"{p.text}.data"), lines)


def _from_helper(scope):
    p, kind, one, other = _either(scope)
    name = f"{scope.draft.name}_{p.text}"
    scope.draft.helpers.append(
        f"{scope.pick('', '__attribute__((noinline))')} "
        f"{kind}{name}(int c, {kind}a, {kind}b) {{ return c ? a : b; }}"
    )
    return _using(scope, p, f"{kind}{p.text} = {name}({condition(scope)}, {one}, {other});")


def _from_integer(scope):
    p, kind, one, other = _either(scope)
    # Through arithmetic that hides its origin, an address is known only by where it points.
    start = f"(ulong)({one} + {p.first})"
    address = scope.pick(
        f"{start} + zero",
        f"{start} ^ zero",
        f"({start} + 4096 * n) - 4096 * (n + zero)",
        f"{condition(scope)} ? {start} : (ulong)({other} + {p.first})",
    )
    return _using(scope, p._replace(first=0), f"{kind}{p.text} = ({kind})({address});")


def _moved(scope):
    """Often to outside its array, from where the indices bring it back."""
    old = some_pointer(scope)
    shift = scope.pick(1, -1, old.length, -old.length, 300, -2000)
    p = old._replace(text=scope.draft.new_name("p"), first=old.first - shift)
    distance = scope.pick(shift, f"({shift} + (int)zero)")
    return _using(scope, p, f"{kind_of(scope, p)}{p.text} = {old.text} + {distance};")


def _from_view(scope):
    array, name = some_array(scope, "input"), scope.draft.new_name("p")
    if not array.is_view:
        return None
    if len(array.shape) == 1:
        p = array.pointer(name, array.size, first=-array.size)
        address = f"ADDRESS({array.name}, {array.name}.size())"
    else:
        p = array.pointer(name, array.shape[-1])
        address = "&" + array.element(*(index(scope, extent) for extent in array.shape[:-1]), 0)
    return _using(scope, p, f"const uint *{name} = {address};")


def _walked(scope):
    old, name = some_pointer(scope), scope.draft.new_name("p")
    p = old._replace(text=name, length=1, first=0, has_neighbours=True, is_aligned=False)
    start, end = old.start, f"{old.start} + {min(old.length, 9)}"
    head = scope.pick(
        f"{name} = {start}; {name} != {end}; ++{name}",
        f"{name} = {start}; {name} < {end}; {name} += 2",
        f"{name} = {end}; {name}-- != {start};",
    )
    return f"for ({kind_of(scope, p)}{head}) {_using(scope, p, '')}"


MAKERS = {
    nesting(_selected): 1.5,
    nesting(_branched): 1,
    nesting(_swapped): 1,
    nesting(_from_array): 1,
    nesting(_from_struct): 1,
    nesting(_from_helper): 1,
    nesting(_from_integer): 1,
    nesting(_moved): 2,
    nesting(in_kernel(_from_view)): 1,
    nesting(_walked): 1,
}
