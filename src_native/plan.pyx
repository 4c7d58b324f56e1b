"""Packs a kernel's arguments as compiler/packing.py lays them out, and queues it.

The arguments have been checked by then: by kernels/description.py, or by shortcut.pyx, its cache.
"""

cimport cython
from libc.stdint cimport SIZE_MAX
from libc.string cimport memcmp, memcpy

from sycl_widgets._native.geometry cimport as_tuple, fit, parse_range
from sycl_widgets._native.memory cimport Block, Span
from sycl_widgets._native.pinning cimport Occasion, Pinned
from sycl_widgets._native.queue cimport Lap

from sycl_widgets.compiler import packing
from sycl_widgets.errors import KernelError

cdef int REPORT_AT = packing.REPORT_AT, LAUNCH_AT = packing.LAUNCH_AT, RANGE_AT = packing.RANGE_AT
cdef int FIRST_ROW_AT = packing.FIRST_ROW_AT, ROWS_AT = packing.ROWS_AT
cdef int GROUP_ROWS_AT = packing.GROUP_ROWS_AT

cdef enum:
    MOST_ARGUMENT_WORDS = 448
    LOCAL_ALIGNMENT = 128
    MOST_REBUILDS = 3  # the last makes no claims


@cython.final
cdef class Plan:
    """One kernel, loaded on one device. `binders` are those of kernels/binding.py.

    `general(doubts)` gives a build for any launch, as its entry, legend and prover.
    With `on_hot` it gets pinned builds: see pinning.pyx.
    """

    def __init__(self, Stream stream, signature, tuple binders, general, on_hot):
        cdef Slot slot
        self.stream, self.signature, self.binders = stream, signature, binders
        self.general, self.sharded = general, signature.sharded
        starts, self.stop_at, sizes_at, self.word_count = packing.packing_of(signature)
        for parameter, binder, at, size_at in zip(signature.parameters, binders, starts, sizes_at):
            slot.at, slot.size_at = at, size_at
            slot.rank, slot.writes = parameter.rank, not parameter.const
            slot.is_scalar = bool(parameter.read_as)
            slot.reducer_size = binder.dtype.itemsize if parameter.reducer else 0
            self.has_single_numbers |= slot.is_scalar or slot.reducer_size
            if slot.is_scalar:
                slot.form, slot.size = GLOBAL_MEMORY, 1
            elif parameter.kind == "value":
                slot.form, slot.size = BY_VALUE, binder.dtype.itemsize
            else:
                slot.form = LOCAL_MEMORY if parameter.local else GLOBAL_MEMORY
                slot.size = binder.alignment
                self.uses_local |= parameter.local
            self.slots.push_back(slot)
        # A kernel of format 1 sends the accesses that miss a local view to the very start.
        self.local_start = LOCAL_ALIGNMENT if self.uses_local and signature.format_1 else 0
        if self.stop_at > MOST_ARGUMENT_WORDS or self.word_count > MOST_WORDS:
            raise KernelError(
                f"the parameters of {signature.name} take {8 * self.word_count} bytes, over the "
                f"limit of {8 * MOST_ARGUMENT_WORDS}. Pass the large ones as arrays."
            )
        if signature.reduces:
            places = [at for p, at in zip(signature.parameters, starts) if p.reducer]
            self.partials = Partials(stream, places, bool(signature.group_size))
        if on_hot is not None:
            self.pinning = Pinning(stream.queue, packing.pinnable_words(signature), on_hot)
        self.take_general(())

    cdef int take_general(self, tuple doubts) except -1:
        self.entry, self.legend, self.prover = self.general(doubts)
        self.doubts, self.asked.dimensions = doubts, -1
        if self.pinning is not None:
            self.pinning.general = self.entry, self.legend, self.prover
            if self.pinning.doubts is not None:
                self.pinning.doubts = doubts
        return 0

    def check_range(self, sizes):
        """Raise if the kernel cannot run over this range, and else return its global size."""
        cdef Geometry asked, fitted
        parse_range(sizes, &asked)
        fit(&asked, self.signature, self.entry, self.stream.queue, &fitted)
        return as_tuple(asked.global_size, asked.dimensions)

    @property
    def group_size(self):
        """That of the last launch of the general build, the fastest axis first."""
        return as_tuple(self.fitted.local_size, self.fitted.dimensions)[::-1]

    def launch(self, sizes, tuple arguments, *, size_t first_row=0, size_t rows=SIZE_MAX):
        """Queue a launch over `rows` of the first axis. Each argument is bytes or a `Span`."""
        cdef Geometry asked
        cdef Pack pack
        cdef Memory memory
        cdef int position
        parse_range(sizes, &asked)
        for position in range(<int>self.slots.size()):
            if self.slots[position].form == BY_VALUE:
                self.put_value(&pack, position, arguments[position])
            else:
                read_span(arguments[position], self.slots[position].rank, &memory)
                self.put_memory(&pack, position, &memory)
        while not self.submit(&pack, self.prepare(&asked, rows), &asked, first_row, rows):
            self.rebuilds += 1
            doubts = tuple(sorted(self.prover.unproved.union(self.doubts)))
            self.take_general(doubts if self.rebuilds < MOST_REBUILDS else None)

    cdef Report prepare(self, Geometry *asked, size_t rows):
        """All that may wait or run Python code. Returns the report that the launch will write to.

        From here to `submit` the caller must do neither, so no other thread can move an array.
        """
        cdef Geometry share, fitted
        self.stream.make_room()
        if self.sharded:  # work-groups are sized for the rows that this device gets
            memcpy(&share, asked, sizeof(Geometry))
            share.global_size[0] = min(rows, asked.global_size[0])
            asked = &share
        cdef Report report = self.stream.report()
        while memcmp(asked, &self.asked, sizeof(Geometry)):
            fit(asked, self.signature, self.entry, self.stream.queue, &fitted)
            if self.partials is not None:
                self.partials.reserve(&fitted)
            memcpy(&self.asked, asked, sizeof(Geometry))
            self.fitted = fitted
            self.launches = None
            report = self.stream.report()
        return report

    cdef int put_value(self, Pack *pack, int position, bytes value) except -1:
        cdef Slot *slot = &self.slots[position]
        if <size_t>len(value) != slot.size:
            raise KernelError(
                f"{self.binders[position].label} has another size on {self.stream.device.id} than "
                "on the launch's other devices. Give it one type on all of them."
            )
        memcpy(pack.words + slot.at, <char *>value, slot.size)
        return 0

    cdef void put_memory(self, Pack *pack, int position, Memory *memory) noexcept:
        cdef Slot *slot = &self.slots[position]
        cdef uint64_t *own = pack.words + slot.at
        cdef int axis
        pack.owners[position], pack.nbytes[position] = memory.owner, memory.nbytes
        own[0] = memory.address
        if slot.size_at:
            pack.words[slot.size_at] = memory.nbytes
        for axis in range(slot.rank):
            own[1 + axis] = memory.shape[axis]
        if self.sharded and slot.rank:
            own[1 + slot.rank], own[2 + slot.rank] = memory.first_row, min(memory.rows, own[1])

    cdef bint single_numbers_fit(self, Pack *pack) noexcept:
        """Whether each reducer has one element, and no scalar can change under the kernel."""
        cdef size_t one, other
        cdef Slot *slot
        for one in range(self.slots.size()):
            if self.slots[one].reducer_size and pack.nbytes[one] != self.slots[one].reducer_size:
                return False
            for other in range(self.slots.size() if self.slots[one].is_scalar else 0):
                slot = &self.slots[other]
                is_written = slot.form == GLOBAL_MEMORY and slot.writes and not slot.reducer_size
                if is_written and pack.owners[other] == pack.owners[one]:
                    return False
        return True

    cdef bint submit(
        self, Pack *pack, Report report, Geometry *asked, size_t first_row, size_t rows
    ) except -1:
        """False, with nothing queued, if the launch cannot prove the general build's claims."""
        cdef uint64_t *words = pack.words
        cdef Entry entry = self.entry
        cdef object legend = self.legend
        cdef Pinned way, pinned = None
        cdef Occasion launch = Occasion(words, &self.asked, &self.fitted, False)
        cdef Geometry *running = &self.fitted
        cdef Lap lap = None
        cdef object trials = None
        cdef bint is_trial = False
        cdef int axis
        cdef size_t local_bytes = 0
        cdef bint is_empty = False
        if self.uses_local or self.entry.fixed_local_bytes:
            local_bytes = self.place_local(pack)
        for axis in range(asked.dimensions):
            is_empty |= not asked.global_size[axis] or not rows
        if is_empty and self.partials is None:
            return True
        words[REPORT_AT] = <size_t>report.memory
        words[self.stop_at] = report.stop_flag
        for axis in range(3):
            words[RANGE_AT + axis] = asked.global_size[axis]
        words[FIRST_ROW_AT], words[ROWS_AT] = first_row, min(rows, asked.global_size[0])
        words[GROUP_ROWS_AT] = self.fitted.local_size[0]
        if self.pinning is not None:
            launch.are_apart = not self.stream.queue.is_cpu and are_apart(self.slots, pack)
            pinned = self.pinning.choose(&launch)
        if pinned is not None:
            is_trial = pinned.trial is not None and pinned.trial.is_proved(&launch)
            way, trials = pinned.trial if is_trial else pinned, pinned.trials
            pinned.trial = pinned.trials = None
            entry, legend = way.entry, way.legend
            running = &way.running if way.pins_range else running
        elif not (is_empty or self.prover is None or self.prover.proves(words, &self.fitted)):
            return False
        words[LAUNCH_AT] = report.number_for(legend, entry, self.stream.submitted + 1)
        if is_trial:
            lap = self.stream.queue.timed_launch(
                entry, running, words, self.word_count, local_bytes
            )
            self.stream.submitted += 1
        elif self.partials is None:
            self.stream.queue.launch(entry, running, words, self.word_count, local_bytes)
            self.stream.submitted += 1
        else:
            self.partials.launch(
                None if is_empty else entry, self.entry, &self.fitted, words, self.word_count,
                local_bytes,
            )
        report.last_launch = self.stream.submitted
        note_uses(self.slots, pack, report)
        self.count_launch()
        if trials is not None:
            self.pinning.go_on_tuning(pinned, trials, lap)
        elif pinned is None and self.pinning is not None and not is_empty:
            proving = 0.0 if self.prover is None else self.prover.seconds
            self.pinning.watch(&launch, self.stream.waited, proving)
            self.stream.watched = self.pinning
        return True

    cdef size_t place_local(self, Pack *pack) except? 0:
        """Lay the local arguments end to end, and return their size in all."""
        cdef size_t position, size, total = self.local_start
        for position in range(self.slots.size()):
            if self.slots[position].form == LOCAL_MEMORY:
                size = max(<size_t>1, min(<size_t>1 << 48, pack.nbytes[position]))
                total += -total % LOCAL_ALIGNMENT
                pack.words[self.slots[position].at] = total
                total += size
        if total + self.entry.fixed_local_bytes > self.stream.queue.max_local_bytes:
            raise KernelError(
                f"{self.signature.name} needs {total + self.entry.fixed_local_bytes:,} bytes of "
                f"local memory, and {self.stream.device.id} has "
                f"{self.stream.queue.max_local_bytes:,} for a work-group. Use smaller tiles."
            )
        return total

    cdef int count_launch(self) except -1:
        if self.launches is None or self.stream.newest is not self.launches:
            self.launches = self.stream.newest = Launches()
            self.launches.kernel = self.signature.name
            self.launches.range = as_tuple(self.asked.global_size, self.asked.dimensions)
            self.stream.recent.append(self.launches)
        self.launches.count += 1
        return 0


cdef int read_span(Span span, int rank, Memory *memory) except -1:
    cdef int axis
    memory.owner, memory.address, memory.nbytes = <PyObject *>span.owner, span.address, span.nbytes
    memory.first_row, memory.rows = span.first_row, span.rows
    for axis in range(rank):
        memory.shape[axis] = span.shape[axis]
    return 0


cdef bint are_apart(vector[Slot] &slots, Pack *pack) noexcept:
    """Whether no array that the kernel may write to overlaps another."""
    cdef size_t one, other
    cdef uint64_t start, other_start
    for one in range(slots.size()):
        if slots[one].form != GLOBAL_MEMORY or not slots[one].writes:
            continue
        for other in range(slots.size()):
            start, other_start = pack.words[slots[one].at], pack.words[slots[other].at]
            if (
                other != one
                and slots[other].form == GLOBAL_MEMORY
                and start < other_start + pack.nbytes[other]
                and other_start < start + pack.nbytes[one]
            ):
                return False
    return True


cdef int note_uses(vector[Slot] &slots, Pack *pack, Report report) except -1:
    """Mark our blocks as in use by the last launch, and keep all other memory alive for it."""
    cdef Block block
    cdef size_t position
    for position in range(slots.size()):
        if slots[position].form != GLOBAL_MEMORY:
            continue
        owner = <object>pack.owners[position]
        if type(owner) is Block:
            block = <Block>owner
            block.last_use = report.last_launch
            if slots[position].writes:
                block.last_write, block.writer = report.last_launch, report.launcher
        elif owner is not None:
            report.held.append(owner)
    return 0
