"""From the range that a user asks for to the work-groups that a device runs."""

cimport cython
from cpython.number cimport PyIndex_Check, PyNumber_Index
from libc.limits cimport INT_MAX
from libc.string cimport memset

from sycl_widgets.errors import KernelError

cdef size_t GROUPS_PER_UNIT = 4
cdef size_t LARGEST_EXACT_GROUP = 256
cdef size_t TILE_WIDTH = 64
cdef size_t MOST_TURNS = 8
cdef size_t GROUPS_FOR_EVEN_LOAD = 128  # for each compute unit
cdef size_t GROUPS_WITH_REDUCERS = 24


cdef class Range:
    """A range of work-items in work-groups of a given size; each is a number or up to three."""

    def __init__(self, global_size, local_size):
        cdef int local_rank
        self.asked.dimensions = parse_sizes(global_size, self.asked.global_size)
        local_rank = parse_sizes(local_size, self.asked.local_size)
        if local_rank != self.asked.dimensions:
            raise ValueError(
                f"the global size {global_size} and the local size {local_size} must have the "
                "same number of dimensions"
            )
        if 0 in self.local_size:
            raise ValueError(f"a work-group cannot be empty, as the local size {local_size} is")

    @property
    def global_size(self):
        return as_tuple(self.asked.global_size, self.asked.dimensions)

    @property
    def local_size(self):
        return as_tuple(self.asked.local_size, self.asked.dimensions)

    def __repr__(self):
        return f"sw.nd_range({self.global_size}, {self.local_size})"

    def __reduce__(self):
        return type(self), (self.global_size, self.local_size)


cdef tuple as_tuple(size_t *sizes, int count):
    return tuple([sizes[axis] for axis in range(count)])


cdef size_t parse_size(size) except? 0:
    if type(size) is not int:
        if not PyIndex_Check(size) or isinstance(size, bool) or getattr(size, "ndim", 0):
            hint = "x.size or x.shape" if hasattr(size, "shape") and size.shape else "n or n // 2"
            raise TypeError(
                f"a range is one to three integers, such as {hint}, or a sw.nd_range; "
                f"not {type(size).__name__}"
            )
        size = PyNumber_Index(size)
    if size < 0:
        raise ValueError(f"a range cannot be negative, as {size} is")
    if size > 0x3FFFFFFFFFFFFFFF:
        raise OverflowError(f"a range holds fewer than 2**62 work-items, not {size}")
    return size


cdef int parse_sizes(sizes, size_t *parsed) except -1:
    cdef double total = 1
    if not isinstance(sizes, (tuple, list)):
        parsed[0] = parse_size(sizes)
        return 1
    if not 1 <= len(sizes) <= 3:
        raise ValueError(f"a range has one to three dimensions, not {len(sizes)}")
    for axis, size in enumerate(sizes):
        parsed[axis] = parse_size(size)
        total *= parsed[axis]
    if total >= 2.0**62:
        raise OverflowError(f"a range holds fewer than 2**62 work-items, not {sizes}")
    return len(sizes)


cdef int parse_range(sizes, Geometry *asked) except -1:
    """What stands in the brackets of `kernel[...]`; None for a single task."""
    memset(asked, 0, sizeof(Geometry))
    if isinstance(sizes, Range):
        asked[0] = (<Range>sizes).asked
    elif sizes is not None:
        asked.dimensions = parse_sizes(sizes, asked.global_size)
    return 0


cdef bint is_wide(Geometry *asked) noexcept:
    cdef size_t total = 1
    cdef int axis
    for axis in range(asked.dimensions):
        total *= asked.global_size[axis]
    return total > INT_MAX


def require_range(sizes):
    """Raise if it is not what can stand in the brackets of `kernel[...]`."""
    cdef Geometry asked
    parse_range(sizes, &asked)


def exceeds_int(sizes):
    """Whether a range has more work-items than an int can count."""
    cdef Geometry asked
    parse_range(sizes, &asked)
    return is_wide(&asked)


@cython.cdivision(True)
cdef int fit(Geometry *asked, signature, Entry entry, Queue queue, Geometry *fitted) except -1:
    """Pick or check the work-group size, and on a GPU round a padded kernel's range up to it."""
    cdef int axis, rank = asked.dimensions
    cdef bint padded = signature.padded
    cdef size_t *size = fitted.global_size
    cdef size_t *group = fitted.local_size
    check_rank(rank, signature)
    fitted[0] = asked[0]
    if rank == 0:
        rank = fitted.dimensions = size[0] = group[0] = 1
    elif signature.group_size:
        use_required_group(fitted, signature)
    if signature.first_axis_fastest:
        size[0], size[rank - 1] = size[rank - 1], size[0]
        group[0], group[rank - 1] = group[rank - 1], group[0]
    if group[0] == 0:
        choose_group(fitted, padded, entry, queue)
    else:
        check_group(fitted, signature, entry, queue)
    if queue.is_cpu:
        return 0
    round_up(fitted)
    for axis in range(padded, rank):
        if size[axis] // group[axis] > queue.max_groups[rank - 1 - axis]:
            raise KernelError(
                f"{signature.name}: this device runs at most {queue.max_groups[rank - 1 - axis]} "
                f"work-groups along the axis of {size[axis]} work-items. Make the groups larger "
                "on that axis, or make it the last one."
            )
    if padded:
        take_turns(fitted, usual_turns(fitted, queue), queue)
    return 0


@cython.cdivision(True)
cdef bint regroup(
    Geometry *geometry, size_t items, size_t row, size_t turns, Entry entry, Queue queue
) noexcept:
    """Fit the range of a padded kernel to groups of up to so many items, so many of them in a row.

    False if the device cannot run that.
    """
    cdef int axis, rank = geometry.dimensions
    fill_group(geometry, min(items, entry.max_group_size), row, True, queue)
    if queue.is_cpu:
        return True
    round_up(geometry)
    take_turns(geometry, turns, queue)
    for axis in range(rank):
        groups = geometry.global_size[axis] // geometry.local_size[axis]
        if groups > queue.max_groups[rank - 1 - axis]:
            return False
    return True


@cython.cdivision(True)
cdef void round_up(Geometry *geometry) noexcept:
    cdef int axis
    for axis in range(geometry.dimensions):
        geometry.global_size[axis] += geometry.local_size[axis] - 1
        geometry.global_size[axis] -= geometry.global_size[axis] % geometry.local_size[axis]


@cython.cdivision(True)
cdef void take_turns(Geometry *geometry, size_t turns, Queue queue) noexcept:
    """On a GPU a padded kernel strides along the first axis, so fewer groups than fit will do."""
    cdef size_t group = geometry.local_size[0], groups = geometry.global_size[0] // group
    groups = min((groups + turns - 1) // turns, queue.max_groups[geometry.dimensions - 1])
    geometry.global_size[0] = group * groups


@cython.cdivision(True)
cdef size_t usual_turns(Geometry *geometry, Queue queue) noexcept:
    """Starting a group takes as long as a light kernel's work, but too few make the load uneven."""
    cdef int axis
    cdef size_t total = 1
    for axis in range(geometry.dimensions):
        total *= geometry.global_size[axis] // geometry.local_size[axis]
    return max(<size_t>1, min(MOST_TURNS, total // (GROUPS_FOR_EVEN_LOAD * queue.compute_units)))


cdef int check_rank(int rank, signature) except -1:
    name, wanted = signature.name, signature.dimensions
    if rank == wanted or (wanted is None and rank):
        return 0
    if wanted == 0:
        raise TypeError(
            f"{name} is a single task, so call it with no range: {name}(...). To run it over a "
            "range, give it a sycl::id, sycl::item or sycl::nd_item as a parameter."
        )
    example = {2: "h, w", 3: "d, h, w"}.get(wanted, "n")
    if rank == 0:
        raise TypeError(f"{name} needs a range to run over: {name}[{example}](...)")
    hint = " A work-group size goes in sw.nd_range(global, local)." if rank > wanted else ""
    raise TypeError(
        f"{name} is {wanted}-dimensional, so launch it as {name}[{example}](...), not over a "
        f"{rank}-dimensional range.{hint}"
    )


cdef int use_required_group(Geometry *geometry, signature) except -1:
    cdef int rank = geometry.dimensions
    required = signature.group_size
    given = as_tuple(geometry.local_size, rank)
    # OpenCL C always names three sizes, the unused ones being 1.
    usable = len(required) >= rank and set(required[rank:]) <= {1}
    if not usable or (given[0] and given != required[:rank]):
        raise KernelError(
            f"{signature.name} requires work-groups of {required}, which the range "
            f"{as_tuple(geometry.global_size, rank)} in groups of {given} does not give it."
        )
    for axis in range(rank):
        geometry.local_size[axis] = required[axis]
    return 0


@cython.cdivision(True)
cdef void choose_group(Geometry *geometry, bint padded, Entry entry, Queue queue) noexcept:
    """Large enough to be vectorised, small enough to occupy every compute unit."""
    cdef int axis, rank = geometry.dimensions
    cdef size_t total = 1, room = queue.smallest_good_group
    cdef size_t largest = queue.largest_good_group if padded else LARGEST_EXACT_GROUP
    for axis in range(rank):
        total *= geometry.global_size[axis]
    while room * 2 <= largest and room * 2 * GROUPS_PER_UNIT * queue.compute_units <= total:
        room *= 2
    room = min(room, entry.max_group_size)
    # On a GPU, a tile of several rows shares more of what it reads than one long row does.
    fill_group(geometry, room, TILE_WIDTH if padded and not queue.is_cpu else room, padded, queue)


@cython.cdivision(True)
cdef void fill_group(
    Geometry *geometry, size_t room, size_t row, bint padded, Queue queue
) noexcept:
    """From the fastest axis on. That takes over `row` only where the others leave room unused."""
    cdef int axis, rank = geometry.dimensions
    cdef size_t size, group, rows = 1
    for axis in range(rank - 1):
        rows *= max(<size_t>1, geometry.global_size[axis])
    for axis in reversed(range(rank)):
        size = max(<size_t>1, geometry.global_size[axis])
        group = min(room, size, queue.max_local_size[rank - 1 - axis])
        if axis == rank - 1:
            group = min(group, max(row, room // rows))
        while not padded and size % group:
            group -= 1
        geometry.local_size[axis] = group
        room //= group


cdef int check_group(Geometry *geometry, signature, Entry entry, Queue queue) except -1:
    cdef int axis, rank = geometry.dimensions
    cdef double items = 1
    cdef size_t size, group
    for axis in range(rank):
        size, group = geometry.global_size[axis], geometry.local_size[axis]
        items *= group
        if size % group and not signature.padded:
            raise KernelError(
                f"{signature.name}: the local size {group} does not divide the global size {size}. "
                f"Round that up to {size + group - size % group}, and put the kernel's reads and "
                "writes under if (i < n), so that all still reach its barriers and reductions."
            )
        if group > queue.max_local_size[rank - 1 - axis]:
            raise KernelError(
                f"{signature.name}: a local size of {group} is over this device's limit of "
                f"{queue.max_local_size[rank - 1 - axis]} on that axis."
            )
    if items > entry.max_group_size:
        raise KernelError(
            f"{signature.name}: a work-group of {items:.0f} work-items is over the limit of "
            f"{entry.max_group_size} for this kernel on this device."
        )
    return 0
