"""Gives a kernel its arguments and variables, as its statements come to need them."""

from math import prod
from typing import NamedTuple

from tests.generated.writing.draft import Pointer


class Array(NamedTuple):
    name: str
    shape: tuple
    space: str
    is_view: bool = False

    @property
    def size(self):
        return prod(self.shape)

    @property
    def base(self):
        return f"{self.name}.data()" if self.is_view else self.name

    def element(self, *indices, brackets=False):
        """A view checks each axis; anything else is flat."""
        if not self.is_view:
            terms = (f"({i}) * {prod(self.shape[n + 1 :])}" for n, i in enumerate(indices[:-1]))
            return f"AT({self.name}, {' + '.join([*terms, f'({indices[-1]})'])})"
        if brackets:
            return self.name + "".join(f"[{index}]" for index in indices)
        return f"{self.name}({', '.join(map(str, indices))})"

    def pointer(self, text, length, **facts):
        return Pointer(text, length, self.space, frozenset([self.name]), **facts)


def argument(draft, name, shape, role, element="uint", view_chance=0.5):
    is_view = draft.dialect.is_sycl and draft.random.random() < view_chance
    space, is_writable = "local" if role == "local" else "global", role != "input"
    kind = draft.dialect.pointer(space, is_writable, element)
    if is_view:
        kind = f"sw::view<{'' if is_writable else 'const '}{element}, {len(shape)}> "
    draft.take(name, kind + name, role, shape if element == "uint" else (*shape, 8))
    return Array(name, shape, space, is_view)


def _input(draft):
    items, choice = draft.launch.items, draft.random.choice
    shape = choice([(items,), (items + 2,), (choice([1, 5, 16, 37]),), (items, 3), (3, 4, 5)])
    array = argument(draft, draft.new_name("in"), shape, "input")
    return array, array.pointer(array.base, array.size, is_aligned=True)


def _rows(draft):
    width = draft.random.choice([1, 3, 4, 8])
    array = argument(draft, draft.new_name("rows"), (draft.launch.items, width), "output")
    return array, _own_row(array, f"({array.base} + gid * {width})", is_aligned=width % 4 == 0)


def _own_row(array, text, is_aligned=False):
    facts = {"is_writable": True, "has_neighbours": True, "is_aligned": is_aligned}
    return array.pointer(text, array.shape[-1], **facts)


def _private(draft):
    array = Array(draft.new_name("own"), (draft.random.choice([2, 4, 7, 12, 40]),), "private")
    draft.opening.append(f"PRIVATE(uint, {array.name}, [{array.size}]);")
    return array, _filled(
        draft, array.pointer(array.name, array.size, is_writable=True, is_aligned=True)
    )


def _private_record(draft):
    array = Array(draft.new_name("record"), (5,), "private")
    draft.opening.append(f"PRIVATE(Record, {array.name}, );")
    draft.opening += (f"{array.name}.{member} = gid;" for member in ("head", "tail[0]", "tail[1]"))
    draft.closing.append(f"acc += {array.name}.head;")
    return array, _filled(draft, _own_row(array, f"{array.name}.m"))


def _record_by_value(draft):
    array = Array(draft.new_name("given"), (5,), "private")
    draft.take(array.name, f"BY_VALUE(Record) {array.name}", "value", (8,))
    return array, array.pointer(f"{array.name}.m", 5, has_neighbours=True)


def _records(draft):
    array = argument(draft, draft.new_name("records"), (draft.launch.items,), "output", "Record")
    return array, _own_row(array._replace(shape=(5,)), f"{array.name}[gid].m")


def _table(draft):
    array = Array(draft.new_name("table"), (draft.random.choice([3, 8]),), "private")
    values = ", ".join(f"{draft.random.getrandbits(32)}u" for _ in range(array.size))
    draft.opening.append(f"TABLE({array.name}, {values});")
    return array, array.pointer(array.name, array.size)


def _tile(draft):
    name, width = draft.new_name("tile"), draft.random.choice([1, 1, 2, 4])
    array = Array(name, (draft.launch.group_items, width), "local")
    form = draft.random.random()
    # In SYCL, sw.local for a view or a pointer costs another compile.
    if form < (0.06 if draft.dialect.is_sycl else 0.5):
        array = argument(draft, name, array.shape, "local")
    elif form < 0.5:
        draft.take(name, f"sycl::local_accessor<uint, 1> {name}_of", "local", (array.size,))
        draft.opening.append(f"uint *{name} = &{name}_of[0];")
    else:
        draft.opening.append(f"LOCAL({name}, {array.size});")
    return array, _filled(draft, _own_row(array, f"({array.base} + lid * {width})"))


def _filled(draft, pointer):
    """It has values from the start, and they count towards the result."""
    each = f"for (int k = 0; k < {pointer.length}; ++k)"
    draft.opening.append(f"{each} AT({pointer.text}, k) = (gid + 3) * (k + n + 77) ^ k;")
    draft.closing.append(f"{each} acc = acc * 31 + AT({pointer.text}, k);")
    return pointer


_KINDS = {
    "input": _input,
    "table": _table,
    "record by value": _record_by_value,
    "rows": _rows,
    "records": _records,
    "private": _private,
    "private record": _private_record,
    "tile": _tile,
}
_READ_ONLY = ["input"] * 5 + ["table", "record by value"]
_WRITABLE = ["rows", "rows", "records", "private", "private", "private record"]


def _declare(draft, kind):
    array, pointer = _KINDS[kind](draft)
    draft.arrays.setdefault(kind, []).append(array)
    draft.pointers.append(pointer)
    return pointer


def some_array(scope, kind):
    if kind not in scope.draft.arrays or scope.chance(0.15):
        _declare(scope.draft, kind)
    return scope.pick(*scope.draft.arrays[kind])


def shared_output(scope, name):
    """The one array of that name, to which any work-item may write."""
    draft = scope.draft
    if name not in draft.arrays:
        size = scope.pick(1, 6, 32, draft.launch.items)
        draft.arrays[name] = [argument(draft, name, (size,), "output")]
    return draft.arrays[name][0]


def some_pointer(scope, *, writable=False):
    """Most often the latest that was derived. None only in a helper that has no such pointer."""
    near, far = (
        [pointer for pointer in pointers if pointer.is_writable or not writable]
        for pointers in (scope.pointers, scope.draft.pointers)
    )
    if scope.in_helper or (near and scope.chance(0.75)):
        return scope.pick(*near, near[-1]) if near else None
    if far and scope.chance(1 - 0.5 ** len(far)):
        return scope.pick(*far)
    tiles = ["tile"] * 2 * bool(scope.draft.launch.group)
    return _declare(scope.draft, scope.pick(*_WRITABLE, *tiles, *_READ_ONLY * (not writable)))
