"""Copies between blocks on several devices, each in its source's queue, with no wait on the host.

A device waits only for those that it takes from, and for those that still read what it replaces.
"""

cimport cython
from libc.stdint cimport uint64_t

from sycl_widgets._native.memory cimport Block
from sycl_widgets._native.queue cimport Queue
from sycl_widgets._native.stream cimport Stream


@cython.final
cdef class Copy:
    cdef Block target, source
    cdef size_t target_offset, source_offset, size
    cdef uint64_t last_read  # the last work on the target's device that reads the old bytes


@cython.final
cdef class Exchange:
    cdef list copies
    cdef list streams

    def __init__(self):
        self.copies, self.streams = [], []

    def add(
        self, Block target, size_t target_offset, Block source, size_t source_offset, size_t size
    ):
        """False, with nothing added, if those devices can exchange only through the host."""
        cdef Copy copy = Copy()
        assert target_offset + size <= target.size and source_offset + size <= source.size
        cdef Queue queue = target.stream.queue
        if target.stream is not source.stream and not queue.joins(source.stream.queue):
            return False
        copy.target, copy.target_offset, copy.size = target, target_offset, size
        copy.source, copy.source_offset = source, source_offset
        if size:
            self.copies.append(copy)
            self.streams = list(dict.fromkeys([*self.streams, target.stream, source.stream]))
        return True

    def note_reads(self):
        """The work that is now queued may read the copies."""
        cdef Copy copy
        for copy in self.copies:
            copy.last_read = copy.target.last_use

    def run(self):
        """No Python code runs once the first is queued, so no copy is left without its follower."""
        cdef Copy copy
        cdef Stream stream, source, target
        cdef size_t into, out_of
        for stream in self.streams:
            stream.make_room()
        for copy in self.copies:
            copy.target.stream.mark_for(copy.source.stream, copy.last_read)
        for copy in self.copies:
            source = copy.source.stream
            source.follow(copy.target.stream, copy.last_read)
            into = copy.target.address + copy.target_offset
            out_of = copy.source.address + copy.source_offset
            if copy.target.stream is source:
                source.queue.copy(into, out_of, copy.size)
            else:
                source.queue.send(into, out_of, copy.size)
            source.submitted += 1
            copy.source.last_use = source.submitted
        # All marks come first, or each device would wait for its neighbours' neighbours too.
        for copy in self.copies:
            copy.source.stream.mark_for(copy.target.stream, copy.source.last_use)
        for copy in self.copies:
            copy.target.stream.follow(copy.source.stream, copy.source.stream.marked)
        for copy in self.copies:
            target = copy.target.stream
            copy.target.last_use = copy.target.last_write = target.submitted
            copy.target.writer = copy.source.writer or copy.target.writer
