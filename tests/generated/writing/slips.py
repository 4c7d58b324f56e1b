"""Statements that may fault. The oracle finds out whether they do.

No compiler can drop such a fault: it cannot foresee it, and what is read or written is used.
"""

from tests.generated.writing import barriers
from tests.generated.writing.accesses import LANES, MARK, atomic, cast, new_vector
from tests.generated.writing.arrays import shared_output, some_array, some_pointer
from tests.generated.writing.draft import in_kernel
from tests.generated.writing.expressions import condition, gather, hidden, index

# Each is more than any array's length.
FAR = (4099, 5000, 2**16, 2**20 + 1, 2**30, 2**31 - 1, 2**32, 2**40, 2**46, 2**60)


def slip(kind):
    def decorate(maker):
        def make(scope):
            if text := maker(scope):
                scope.draft.slips.append(kind)
                return text if scope.in_helper else f"{text}\nout[gid] = acc;"

        return make

    return decorate


def _wild(scope, length, *, only_far):
    """An index that may be outside `length`. With `only_far`, it is never just outside."""
    far = f"{scope.pick('', '-')}{scope.pick(*FAR)}L"
    if only_far or scope.chance(0.25):
        text = f"({condition(scope)} ? {far} : (long){index(scope, length)})"
    else:
        counters = (f"{name} + {length - bound + 1}" for name, bound in scope.counters)
        last = f"gid + {length - scope.draft.launch.items + 1}"
        near = scope.pick(last, "gid - 1", f"{hidden(scope)} % {length + 2}", *counters)
        text = scope.pick(f"(int)({near})", f"(uint)({near})", f"(long)(int){hidden(scope)}")
    return f"({text} + (int)zero)"


def _edge(scope, valid, length):
    return f"({condition(scope)} ? {scope.pick(-1, length)} : (int)({valid})) + (int)zero"


def _use(scope, pointer):
    """Keeps a write to a variable alive."""
    return gather(f"AT({pointer.start}, {hidden(scope)} % {pointer.length})")


def _wild_element(scope, pointer):
    wild = _wild(scope, pointer.length, only_far=pointer.has_neighbours)
    return f"AT({pointer.text}, (long){wild} + {pointer.first})"


@slip("bounds")
def _read(scope):
    return gather(_wild_element(scope, some_pointer(scope)))


@slip("bounds")
def _write(scope):
    if pointer := some_pointer(scope, writable=True):
        return f"{_wild_element(scope, pointer)} = acc;\n{_use(scope, pointer)}"


@slip("bounds")
def _read_by_axes(scope):
    array = some_array(scope, "input")
    indices = [index(scope, extent) for extent in array.shape]
    axis = scope.random.randrange(len(indices))
    indices[axis] = _wild(scope, array.shape[axis], only_far=len(indices) > 1 and not array.is_view)
    return gather(array.element(*indices, brackets=scope.chance(0.5)))


@slip("bounds")
def _write_at_edge(scope):
    array = some_array(scope, "rows")
    (height, width), row, column = array.shape, "gid", index(scope, array.shape[1])
    if array.is_view and scope.chance(0.5):
        return f"{array.element(row, _edge(scope, column, width))} = acc;"
    return f"{array.element(_edge(scope, row, height), column)} = acc;"


@slip("bounds")
def _mark_or_count(scope):
    array = shared_output(scope, scope.pick("marks", "counts"))
    place = array.element(_wild(scope, array.size, only_far=False))
    return f"{place} = {MARK};" if array.name == "marks" else atomic(scope, place)


@slip("bounds")
def _vector(scope):
    pointer = some_pointer(scope)
    if pointer.length < 4:
        return None
    address = (
        f"{pointer.start}, {_wild(scope, pointer.length - 3, only_far=pointer.has_neighbours)}"
    )
    load, store = f"LOAD4(v, MOVED({address}));", f"STORE4(v, MOVED({address}));"
    # A compiler takes any index to be zero if there is room for just one.
    if (
        pointer.is_aligned
        and pointer.length > 4
        and not pointer.has_neighbours
        and scope.chance(0.5)
    ):
        at = f"{hidden(scope)} % {pointer.length // 4 + 1}"
        place = f"AT({cast(scope, pointer, 'uint4')}, {at})"
        load, store = f"v = {place};", f"{place} = v;"
    if pointer.is_writable and scope.chance(0.5):
        return f"{{ {new_vector(scope)} {store} }}\n{_use(scope, pointer)}"
    return f"{{ uint4 v; {load} {gather(LANES)} }}"


@slip("bounds")
def _copy_or_fill(scope):
    target, source = some_pointer(scope, writable=True), some_pointer(scope)
    if target is None:
        return None
    only_far = target.has_neighbours or source.has_neighbours
    size = f"4 * (size_t){_wild(scope, min(target.length, source.length), only_far=only_far)}"
    if target.roots & source.roots:
        return f"memset({target.start}, 1, {size});\n{_use(scope, target)}"
    return f"memcpy({target.start}, {source.start}, {size});\n{_use(scope, target)}"


@slip("bounds")
def _endless_search(scope):
    """Nothing but the fault ends it, whatever a read outside the array gives."""
    pointer = some_pointer(scope)
    read = f"AT({pointer.start}, k)"
    goes_on = scope.pick(f"{read} != 0x9e3779b9u + zero", f"({read} | 1) != zero")
    step = scope.pick("++k", "--k", "k += 3")
    return f"{{ {scope.pick('int', 'long')} k = 0; while ({goes_on}) {step}; {gather('k')} }}"


@slip("bounds")
def _overrunning_loop(scope):
    pointer = some_pointer(scope)
    near = [pointer.length + 1] * 3 * (not pointer.has_neighbours)
    place = f"AT({pointer.start}, k)"
    turn = f"{place} = acc + k;" if pointer.is_writable and scope.chance(0.5) else gather(place)
    head = f"for (long k = 0; k < {scope.pick(*FAR, *near)}L + zero; ++k)"
    return f"if ({condition(scope)}) {head} {turn}\n{_use(scope, pointer)}"


@slip("bounds")
def _read_beyond_tile(scope):
    tile = some_array(scope, "tile")
    row = scope.pick("lid + 1 + zero", "(int)(lid + zero) - 1", _edge(scope, "lid", tile.shape[0]))
    return barriers.exchange(scope, tile, gather(tile.element(row, 0)))


@slip("bounds")
def _overrun_between_barriers(scope):
    pointer = some_pointer(scope)
    return f"""for (long k = 0; k < {scope.pick(*FAR)}L + zero; ++k) {{
        {gather(f"AT({pointer.start}, k)")}
        {scope.draft.dialect.barrier}
    }}"""


@slip("other")
def _divide(scope):
    kind = scope.pick("uint", "int", "long", "ulong")
    divisor = f"DIVISOR(({kind})({hidden(scope)} % {scope.pick(3, 50)}))"
    return gather(f"(uint)(({kind}){hidden(scope)} {scope.pick(*'/%')} {divisor})")


@slip("other")
def _assert(scope):
    if scope.draft.dialect.is_sycl:
        return f"assert({condition(scope)});"


@slip("other")
def _collective_of_some(scope):
    return f"if ({condition(scope)}) {barriers.collective(scope)}"


MAKERS = {
    _read: 4,
    _write: 4,
    in_kernel(_read_by_axes): 2,
    in_kernel(_write_at_edge): 1.5,
    in_kernel(_mark_or_count): 1.5,
    _vector: 2,
    _copy_or_fill: 1,
    _endless_search: 1,
    _overrunning_loop: 1.5,
    barriers.in_step(_read_beyond_tile): 3,
    barriers.in_step(_overrun_between_barriers): 1,
    _divide: 1,
    _assert: 1,
    barriers.in_step(_collective_of_some): 1,
}
