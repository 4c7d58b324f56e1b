// The layout of `compileSYCL` in libsycl-jit.so. It is a private interface, but the only one that
// hands back SPIR-V, so tested_build.py refuses builds that it was not tested with.
#pragma once

#include <cstddef>
#include <cstdint>

namespace jit {

// The library allocates both of these with new[] and leaves them to the caller.
template <class T> struct Owned {
  T *items = nullptr;
  size_t size = 0;
  ~Owned() { delete[] items; }
};

struct Text {
  char *chars = nullptr;
  ~Text() { delete[] chars; }
};

template <class T> struct Borrowed {
  const T *items;
  size_t size;
};

struct File {
  const char *path;
  const char *contents;
};

struct Property {
  Text name;
  bool is_number;
  uint32_t number;
  Owned<char> bytes;
};

struct PropertySet {
  Text name;
  Owned<Property> properties;
};

struct Image {
  uint32_t format;
  uint64_t address_bits;
  const char *code;
  uint64_t code_size;
  Owned<Text> symbols;
  Owned<PropertySet> property_sets;
};

struct Result {
  int status;
  Owned<Image> images;
  Text build_options;
  Owned<char> ir;
  Text log;
};

inline Result *compile(void *entry, File source, const File *headers, size_t header_count,
                       const char **options, size_t option_count, uint32_t format) {
  using Entry = Result(File, Borrowed<File>, Borrowed<const char *>, Borrowed<char>, bool, uint32_t);
  return new Result(reinterpret_cast<Entry *>(entry)(
      source, {headers, header_count}, {options, option_count}, {nullptr, 0}, false, format));
}

}  // namespace jit
