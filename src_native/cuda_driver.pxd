# What shims/cuda_driver.hpp offers. All but the first three functions take a context first.

cdef extern from "cuda_driver.hpp" namespace "cuda" nogil:
    ctypedef void *Handle
    const unsigned untimed
    const unsigned mapped_for_all

    int retain_primary_context(Handle *, int)
    int get_pointer_attributes(unsigned count, const int *attributes, void **answers, size_t)
    int get_version(int *)
    int synchronize_context(Handle)
    int record_context(Handle, Handle, Handle event)
    int hold_context(Handle, Handle, Handle event)
    int hold_stream(Handle, Handle stream, Handle event, unsigned flags)
    int create_stream(Handle, Handle *, unsigned flags)
    int create_green_stream(Handle, Handle *, Handle green, unsigned flags, int priority)
    int create_event(Handle, Handle *, unsigned flags)
    int record_event(Handle, Handle event, Handle stream)
    int query_event(Handle, Handle)
    int elapsed_milliseconds(Handle, float *, Handle start, Handle end)
    int allocate_pinned(Handle, void **, size_t, unsigned flags)
    int allocate_on_device(Handle, size_t *, size_t)
    int free_on_device(Handle, size_t)
    int fill(Handle, size_t, unsigned char, size_t size, Handle stream)
    int copy_memory(Handle, size_t target, size_t source, size_t size, Handle stream)
    int load_module(Handle, Handle *, const void *)
    int unload_module(Handle, Handle)
    int find_function(Handle, Handle *, Handle module, const char *)
    int get_function_attribute(Handle, int *, int attribute, Handle)
    int set_function_attribute(Handle, Handle, int attribute, int value)
    int launch_kernel(
        Handle, Handle function, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned,
        unsigned local_bytes, Handle stream, void **, void **extra,
    )


cdef extern from "cuda_copier.hpp" namespace "cuda" nogil:
    cppclass Copier:
        Copier(Handle context, Handle stream)
        int copy(size_t target, size_t source, size_t size, bint to_device) except +


cdef enum:
    # Statuses.
    OUT_OF_MEMORY = 2
    NEEDS_NEWER_DRIVER = 36
    NOT_READY = 600
    # A stream that is not held up by other libraries' default stream.
    NON_BLOCKING = 1
    # A pointer's attributes, and the memory type that is a GPU's own.
    MEMORY_TYPE = 2
    IS_MANAGED = 8
    DEVICE_ORDINAL = 9
    DEVICE_MEMORY = 2
    # The first version with events for a whole context.
    CONTEXT_EVENTS_VERSION = 12050
    # A function's attributes.
    MAX_THREADS = 0
    FIXED_SHARED_BYTES = 1
    THREAD_LOCAL_BYTES = 3
    MAX_DYNAMIC_SHARED_BYTES = 8
