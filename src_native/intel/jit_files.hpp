// The files of the loaded compiler: has it open another in place of one that it asks for, and
// reads or overwrites those built into it. This changes this process's memory, and nothing on disk.
#pragma once

#include <dlfcn.h>
#include <fcntl.h>
#include <link.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <cstdarg>
#include <cstring>
#include <stdexcept>
#include <string>
#include <string_view>

namespace jit_files {

inline std::string missing_path, substitute_path;

inline int open_substitute(const char *path, int flags, ...) {
  va_list rest;
  va_start(rest, flags);
  const mode_t mode = va_arg(rest, mode_t);
  va_end(rest);
  return open64(path == missing_path ? substitute_path.c_str() : path, flags, mode);
}

inline const link_map *loaded(const char *path) {
  void *handle = dlopen(path, RTLD_LAZY | RTLD_NOLOAD);
  link_map *library = nullptr;
  if (!handle || dlinfo(handle, RTLD_DI_LINKMAP, &library))
    throw std::runtime_error(std::string(path) + " is not loaded");
  return library;
}

// Where `library` keeps the address of a function that it imports.
inline void **import_slot(const link_map *library, const char *function) {
  // The loader has already turned these offsets into addresses.
  Elf64_Xword dynamic[DT_NUM] = {};
  for (const Elf64_Dyn *entry = library->l_ld; entry->d_tag != DT_NULL; ++entry)
    if (entry->d_tag < DT_NUM) dynamic[entry->d_tag] = entry->d_un.d_val;
  const auto *imports = reinterpret_cast<const Elf64_Rela *>(dynamic[DT_JMPREL]);
  const auto *symbols = reinterpret_cast<const Elf64_Sym *>(dynamic[DT_SYMTAB]);
  const auto *names = reinterpret_cast<const char *>(dynamic[DT_STRTAB]);
  for (size_t i = 0; i < dynamic[DT_PLTRELSZ] / sizeof(Elf64_Rela); ++i)
    if (!std::strcmp(names + symbols[ELF64_R_SYM(imports[i].r_info)].st_name, function))
      return reinterpret_cast<void **>(library->l_addr + imports[i].r_offset);
  throw std::runtime_error(std::string(library->l_name) + " does not import " + function);
}

inline void make_writable(const void *start, size_t size) {
  const size_t address = reinterpret_cast<size_t>(start), page = address & -size_t(getpagesize());
  if (mprotect(reinterpret_cast<void *>(page), address + size - page, PROT_READ | PROT_WRITE))
    throw std::runtime_error(std::string("cannot adjust the compiler: ") + std::strerror(errno));
}

inline void redirect(const char *library_path, const char *missing, const char *substitute) {
  void **slot = import_slot(loaded(library_path), "open64");
  make_writable(slot, sizeof *slot);
  missing_path = missing;
  substitute_path = substitute;
  *slot = reinterpret_cast<void *>(open_substitute);
}

// The compiler lists its files among its relocated constants, each as a path and its contents.
inline std::string_view find_built_in(const char *library_path, std::string_view path) {
  struct Row {
    const char *path;
    size_t path_size;
    const char *contents;
    size_t size;
  };
  const auto *base = reinterpret_cast<const char *>(loaded(library_path)->l_addr);
  const auto *header = reinterpret_cast<const Elf64_Ehdr *>(base);
  const auto *segments = reinterpret_cast<const Elf64_Phdr *>(base + header->e_phoff);
  for (const Elf64_Phdr *segment = segments; segment < segments + header->e_phnum; ++segment) {
    if (segment->p_type != PT_GNU_RELRO) continue;
    const char *start = base + segment->p_vaddr, *end = start + segment->p_memsz;
    for (const char *at = start; at + sizeof(Row) <= end; at += alignof(Row)) {
      const Row &row = *reinterpret_cast<const Row *>(at);
      Dl_info owner;
      if (row.path_size == path.size() && row.path > base && row.path < start &&
          dladdr(row.path, &owner) && std::string_view(row.path, row.path_size) == path)
        return {row.contents, row.size};
    }
  }
  throw std::runtime_error(std::string(library_path) + " does not hold " + std::string(path));
}

inline std::string built_in_file(const char *library_path, const char *path) {
  return std::string(find_built_in(library_path, path));
}

// Returns the bytes that stood there.
inline std::string overwrite_start(const char *library_path, const char *path, std::string bytes) {
  const std::string_view file = find_built_in(library_path, path);
  if (bytes.size() > file.size()) throw std::runtime_error(std::string(path) + " is too short");
  make_writable(file.data(), bytes.size());
  std::swap_ranges(bytes.begin(), bytes.end(), const_cast<char *>(file.data()));
  return bytes;
}

}  // namespace jit_files
