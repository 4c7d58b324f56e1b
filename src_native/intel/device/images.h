// How a program hands its device code to the runtime: sycl/source/detail/compiler.hpp in intel/llvm.
// compiler/intel/registration.py fills these in.
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

enum { NUMBER = 1, BYTES = 2 };

struct property {
  const char *name, *bytes;
  uint32_t type;
  uint64_t size_or_number;
};

struct property_set {
  const char *name;
  const struct property *begin, *end;
};

struct entry {
  uint64_t reserved;
  uint16_t version, kind;
  uint32_t flags;
  const void *address;
  const char *name;
  uint64_t unused[3];
};

#define ENTRY(name) {0, 1, 8, 0, 0, name}

struct image {
  uint16_t version;
  uint8_t kind, format;
  const char *target, *compile_options, *link_options;
  const char *code_begin, *code_end;
  const struct entry *entries_begin, *entries_end;
  const struct property_set *sets_begin, *sets_end;
};

#define SPIRV_IMAGE(...) {3, 4, 2, "spir64", "", "", __VA_ARGS__}

struct images {
  uint16_t version, count;
  const struct image *begin;
  const void *unused[2];
};

void __sycl_register_lib(struct images *);
void __sycl_unregister_lib(struct images *);

// The runtime crashes on a kernel that the host's half has and the device's lacks, which has no
// name. The linker sends the program's look-ups through here.
#define PASTED(a, b) a##b
#define WRAPPED(prefix, name) PASTED(prefix, name)
void *WRAPPED(__real_, LOOK_UP)(const char *const *name);
void *WRAPPED(__wrap_, LOOK_UP)(const char *const *name) {
  if (**name) return WRAPPED(__real_, LOOK_UP)(name);
  fputs("This kernel was not compiled for the device. Look for a lambda that an #if hides from the "
        "host or from the device, or for one outside any function, whose variable must then be "
        "inline. Or name the kernel, as in parallel_for<class name>.\n", stderr);
  fflush(0);
  _Exit(1);
}
