"""Valid statements that hold no others."""

from tests.generated.writing.arrays import shared_output, some_array, some_pointer
from tests.generated.writing.draft import in_kernel
from tests.generated.writing.expressions import element, gather, hidden, index, value

LANES = "(v[0] + v[1] * 3 + v[2] * 5 + v[3] * 7)"
MARK = "7"  # all work-items write the same to `marks`, so their order does not matter


def atomic(scope, place):
    """A kernel keeps to one operation, as different ones do not commute."""
    operations = ("add", "max", "min", "xor", "or")
    operation = operations[scope.draft.launch.items % len(operations)]
    return f"ATOMIC({operation}, {place}, {value(scope, 0)});"


def new_vector(scope):
    return "uint4 v; " + " ".join(f"v[{lane}] = {value(scope, 0)};" for lane in range(4))


def cast(scope, pointer, element):
    kind = scope.draft.dialect.pointer(pointer.space, pointer.is_writable, element)
    return f"({kind}){pointer.start}"


def _read(scope):
    return gather(element(scope, some_pointer(scope)))


def _write(scope):
    if pointer := some_pointer(scope, writable=True):
        return f"{element(scope, pointer)} {scope.pick('=', '+=', '^=')} {value(scope)};"


def _read_by_axes(scope):
    array = some_array(scope, "input")
    indices = (index(scope, extent) for extent in array.shape)
    return gather(array.element(*indices, brackets=scope.chance(0.5)))


def _write_by_axes(scope):
    array = some_array(scope, "rows")
    place = array.element("gid", index(scope, array.shape[1]), brackets=scope.chance(0.5))
    return f"{place} += {value(scope)};"


def _mark(scope):
    marks = shared_output(scope, "marks")
    return f"{marks.element(index(scope, marks.size, depth=1))} = {MARK};"


def _count(scope):
    counts = shared_output(scope, "counts")
    return atomic(scope, counts.element(index(scope, counts.size, depth=1)))


def _copy_record(scope):
    place = some_array(scope, "records").element("gid")
    change = f"r.m[{index(scope, 5)}] += acc; r.tail[1] = r.head;"
    return f"{{ Record r = {place}; {change} {gather(f'r.m[{index(scope, 5)}]')} {place} = r; }}"


def _bytes(scope):
    pointer = some_pointer(scope)
    place = f"AT({cast(scope, pointer, 'uchar')}, {index(scope, 4 * pointer.length)})"
    return f"{place} = (uchar)acc;" if pointer.is_writable and scope.chance(0.5) else gather(place)


def _vector(scope):
    pointer = some_pointer(scope)
    if pointer.length < 4:
        return None
    if pointer.is_aligned and scope.chance(0.6):
        place = f"AT({cast(scope, pointer, 'uint4')}, {index(scope, pointer.length // 4)})"
        load, store = f"v = {place};", f"{place} = v;"
    else:
        address = f"{pointer.start} + {index(scope, pointer.length - 3)}"
        load, store = f"LOAD4(v, {address});", f"STORE4(v, {address});"
    if pointer.is_writable and scope.chance(0.5):
        return f"{{ {new_vector(scope)} {store} }}"
    return f"{{ uint4 v; {load} {gather(scope.pick(LANES, f'v[{index(scope, 4)}]'))} }}"


def _copy_or_fill(scope):
    target, source = some_pointer(scope, writable=True), some_pointer(scope)
    if target is None:
        return None
    if target.roots & source.roots:
        return (
            f"memset({target.start}, {scope.pick(0, 165)}, {index(scope, 4 * target.length + 1)});"
        )
    size = index(scope, min(target.length, source.length) + 1)
    return f"memcpy({target.start}, {source.start}, 4 * {size});"


def _divide(scope):
    kind = scope.pick("uint", "int", "long", "ulong")
    divisor = scope.pick(f"{hidden(scope)} % 9 + 1", "n + 1", "7")
    return gather(f"(uint)(({kind}){value(scope)} {scope.pick(*'/%')} ({kind})({divisor}))")


def _divide_if_safe(scope):
    return f"{{ uint d = {hidden(scope)} % 3; if (d) {gather('acc / d')} }}"


def _assert(scope):
    if scope.draft.dialect.is_sycl:
        return f"assert({value(scope)} % 8 < 8 + zero);"


MAKERS = {
    _read: 6,
    _write: 6,
    in_kernel(_read_by_axes): 3,
    in_kernel(_write_by_axes): 2,
    in_kernel(_mark): 1,
    in_kernel(_count): 2,
    in_kernel(_copy_record): 1,
    _bytes: 1,
    _vector: 3,
    _copy_or_fill: 2,
    _divide: 1,
    _divide_if_safe: 0.5,
    _assert: 1,
}
