"""What SYCL and OpenCL C spell differently.

The macros mark what the oracle must watch. On a device they are the plain code that they stand for.
"""

from typing import NamedTuple

TYPES = """
typedef struct { uint head; uint m[5]; uint tail[2]; } Record;
"""

_MACROS = """
#define AT(p, i) (p)[i]
#define MOVED(p, i) ((p) + (i))
#define ADDRESS(view, i) (&(view)[i])
#define DIVISOR(d) (d)
#define BY_VALUE(type) type
#define PRIVATE(type, name, shape) type name shape __attribute__((aligned(16)))
#define TABLE(name, ...) const uint name[] = {__VA_ARGS__}
"""

_SYCL = """
using uint = unsigned; using ulong = unsigned long; using uchar = unsigned char;
using sycl::uint4;
#define GENERIC(p) sycl::address_space_cast<sycl::access::address_space::generic_space, \\
    sycl::access::decorated::no>(p)
#define LOAD4(v, p) v.load(0, GENERIC(p))
#define STORE4(v, p) v.store(0, GENERIC(p))
#define LOCAL(name, size) auto &name = \\
    *sycl::ext::oneapi::group_local_memory_for_overwrite<uint[size]>(it.get_group())
#define ATOMIC(op, place, value) sycl::atomic_ref<uint, sycl::memory_order::relaxed, \\
    sycl::memory_scope::device>(place).fetch_##op(value)
"""

_OPENCL = """
#define LOAD4(v, p) v = vload4(0, p)
#define STORE4(v, p) vstore4(v, 0, p)
#define LOCAL(name, size) local uint name[size]
#define ATOMIC(op, place, value) atomic_##op(&place, value)
#define memcpy __builtin_memcpy
#define memset __builtin_memset
"""


class Dialect(NamedTuple):
    language: str
    preamble: str
    kernel: str
    barrier: str
    collectives: tuple

    @property
    def is_sycl(self):
        return self.language == "sycl"

    def pointer(self, space, is_writable, element="uint"):
        words = ["" if self.is_sycl else space, "" if is_writable else "const", element, "*"]
        return " ".join(filter(None, words))


SYCL = Dialect(
    "sycl",
    _SYCL + _MACROS + TYPES,
    "SYCL_KERNEL void",
    "sycl::group_barrier(it.get_group());",
    (
        "sycl::reduce_over_group(it.get_group(), {}, sycl::plus<uint>())",
        "sycl::reduce_over_group(it.get_group(), {}, sycl::maximum<uint>())",
        "sycl::any_of_group(it.get_group(), {} % 16 == 0)",
    ),
)
OPENCL = Dialect(
    "opencl",
    _OPENCL + _MACROS + TYPES,
    "kernel void",
    "barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);",
    ("work_group_reduce_add({})", "work_group_reduce_max({})", "!!work_group_any({} % 16 == 0)"),
)
