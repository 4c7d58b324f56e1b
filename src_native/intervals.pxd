# Arithmetic on the intervals that integers lie in. All are signed, and a truth is 0 or 1.

cimport cython

cdef extern from *:
    ctypedef long long Wide "__int128"  # holds any result before it wraps around


cdef struct Interval:
    Wide low  # both ends count
    Wide high


cdef enum Form:
    # What a node of a sketch does. `FORMS` in bounds.pyx has their names in this order.
    GIVEN, INPUT, BELOW, PHI, SELECT, NOT, BOTH, EITHER, SIGN_EXTEND, ZERO_EXTEND
    EQUAL, UNEQUAL, LESS, AT_MOST, UNSIGNED_LESS, UNSIGNED_AT_MOST
    ADD, SUBTRACT, MULTIPLY, DIVIDE, UNSIGNED_DIVIDE, REMAINDER, UNSIGNED_REMAINDER
    AND, OR, XOR, SHIFT_LEFT, SHIFT_RIGHT, UNSIGNED_SHIFT_RIGHT
    ABS, MIN, MAX, CLAMP, UNSIGNED_MIN, UNSIGNED_MAX, UNSIGNED_CLAMP


cdef inline Interval whole(int bits) noexcept:
    cdef Wide half = <Wide>1 << bits - 1
    return Interval(0, 1) if bits == 1 else Interval(-half, half - 1)


cdef inline Interval unknown() noexcept:
    """Too wide for any integer, so that it counts as wrapping around."""
    return whole(66)


cdef inline bint is_point(Interval a) noexcept:
    return a.low == a.high


cdef inline bint is_within(Interval a, Interval b) noexcept:
    return b.low <= a.low and a.high <= b.high


cdef inline Interval wrapped(Interval exact, int bits) noexcept:
    """As an integer of that size holds it."""
    cdef Interval room = whole(bits)
    cdef Wide turns = (exact.low - room.low) & -(<Wide>1 << bits)
    if exact.high - room.high > turns:
        return room
    return Interval(exact.low - turns, exact.high - turns)


cdef inline Interval as_unsigned(Interval a, int bits) noexcept:
    cdef Wide turn = <Wide>1 << bits
    if a.low >= 0:
        return a
    return Interval(a.low + turn, a.high + turn) if a.high < 0 else Interval(0, turn - 1)


cdef inline Interval hull(Interval a, Interval b) noexcept:
    return Interval(min(a.low, b.low), max(a.high, b.high))


cdef inline Interval overlap(Interval a, Interval b) noexcept:
    """Where there is none, the code is never reached, and any answer will do."""
    cdef Interval both = Interval(max(a.low, b.low), min(a.high, b.high))
    return both if both.low <= both.high else a


cdef inline Interval smaller(Interval a, Interval b) noexcept:
    return Interval(min(a.low, b.low), min(a.high, b.high))


cdef inline Interval larger(Interval a, Interval b) noexcept:
    return Interval(max(a.low, b.low), max(a.high, b.high))


cdef inline Interval spanning(Wide one, Wide two, Wide three, Wide four) noexcept:
    return Interval(min(one, two, three, four), max(one, two, three, four))


cdef inline Interval product(Interval a, Interval b) noexcept:
    return spanning(a.low * b.low, a.low * b.high, a.high * b.low, a.high * b.high)


cdef inline Interval compared(Form form, Interval a, Interval b, int bits) noexcept:
    cdef bint are_same = is_point(a) and is_point(b) and a.low == b.low
    cdef bint are_apart = a.high < b.low or b.high < a.low
    cdef int gap = form == LESS or form == UNSIGNED_LESS
    if form == EQUAL:
        return Interval(are_same, not are_apart)
    if form == UNEQUAL:
        return Interval(are_apart, not are_same)
    if form >= UNSIGNED_LESS:
        a, b = as_unsigned(a, bits), as_unsigned(b, bits)
    return Interval(a.high + gap <= b.low, a.low + gap <= b.high)


cdef inline Interval bitwise(Form form, Interval a, Interval b) noexcept:
    cdef Wide ones = 0
    if is_point(a) and is_point(b):
        ones = a.low & b.low if form == AND else a.low | b.low if form == OR else a.low ^ b.low
        return Interval(ones, ones)
    if form == XOR and b.low == b.high == -1:
        return Interval(~a.high, ~a.low)
    if form == AND and (a.low < 0) != (b.low < 0):
        return Interval(0, b.high if a.low < 0 else a.high)
    if a.low < 0 or b.low < 0:
        return unknown()
    while ones < max(a.high, b.high):
        ones = 2 * ones + 1
    if form == AND:
        # A mask that has room for all that it is applied to changes nothing.
        return a if b.low == ones else Interval(0, min(a.high, b.high))
    return Interval(max(a.low, b.low) if form == OR else 0, min(a.high + b.high, ones))


@cython.cdivision(True)
cdef inline Interval divided(Form form, Interval a, Interval b) noexcept:
    if b.low <= 0:
        return unknown()
    if form == DIVIDE or form == UNSIGNED_DIVIDE:
        return spanning(a.low / b.low, a.low / b.high, a.high / b.low, a.high / b.high)
    if is_point(a) and is_point(b):
        return Interval(a.low % b.low, a.low % b.low)
    return Interval(max(min(a.low, 0), 1 - b.high), min(max(a.high, 0), b.high - 1))


cdef inline Interval shifted(Form form, Interval a, Interval b, int bits) noexcept:
    if not is_within(b, Interval(0, bits - 1)):
        return unknown()
    if form == SHIFT_LEFT:
        return product(a, Interval(<Wide>1 << b.low, <Wide>1 << b.high))
    return spanning(a.low >> b.low, a.low >> b.high, a.high >> b.low, a.high >> b.high)


cdef inline Interval exact_result(
    Form form, Interval a, Interval b, Interval c, int bits
) noexcept:
    """Of a form from ADD on, before it wraps around."""
    if form in (UNSIGNED_DIVIDE, UNSIGNED_REMAINDER, UNSIGNED_SHIFT_RIGHT) or form >= UNSIGNED_MIN:
        a, b, c = as_unsigned(a, bits), as_unsigned(b, bits), as_unsigned(c, bits)
    if form == ADD:
        return Interval(a.low + b.low, a.high + b.high)
    if form == SUBTRACT:
        return Interval(a.low - b.high, a.high - b.low)
    if form == MULTIPLY:
        return product(a, b)
    if form <= UNSIGNED_REMAINDER:
        return divided(form, a, b)
    if form <= XOR:
        return bitwise(form, a, b)
    if form <= UNSIGNED_SHIFT_RIGHT:
        return shifted(form, a, b, bits)
    if form == ABS:
        return Interval(max(a.low, -a.high, 0), max(-a.low, a.high))
    if form in (CLAMP, UNSIGNED_CLAMP):  # which is undefined if its ends cross
        return smaller(larger(a, b), c) if b.high <= c.low else unknown()
    return smaller(a, b) if form in (MIN, UNSIGNED_MIN) else larger(a, b)
