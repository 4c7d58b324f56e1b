// The files of a loaded compiler: notes those that it asks for and what it prints, has it open others
// in their place, and reads or overwrites those built into it. All in this process's memory.
#pragma once

#include <dlfcn.h>
#include <fcntl.h>
#include <link.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cstdarg>
#include <cstring>
#include <map>
#include <stdexcept>
#include <string>
#include <string_view>

namespace jit_files {

// For each thread, as one may be precompiling while another compiles.
inline thread_local std::map<std::string, std::string> substitutes;
inline thread_local std::map<std::string, bool> asked_for;  // and whether it was there

template <class Call> int watched(const char *path, Call call) {
  const auto substitute = substitutes.find(path);
  if (substitute != substitutes.end()) return call(substitute->second.c_str());
  bool &found = asked_for[path];
  const int result = call(path);
  found |= result >= 0;
  return result;
}

inline int watched_open(const char *path, int flags, ...) {
  va_list rest;
  va_start(rest, flags);
  const mode_t mode = va_arg(rest, mode_t);
  va_end(rest);
  return watched(path, [&](const char *chosen) { return open64(chosen, flags, mode); });
}

inline int watched_stat(int, const char *path, struct stat64 *status) {
  return watched(path, [&](const char *chosen) { return stat64(chosen, status); });
}

// Each run makes a temporary folder, puts nothing in it, and removes it. On a busy disk that takes
// milliseconds.
inline int spared_mkdir(const char *path, mode_t mode) {
  const char *name = std::strstr(path, "/clang++-");
  return name && !std::strchr(name + 1, '/') ? 0 : mkdir(path, mode);
}

// The compiler prints its dumps to standard error, a few bytes at a time.
inline thread_local std::string printed;

inline ssize_t watched_write(int descriptor, const char *bytes, size_t size) {
  const bool is_last_words = std::string_view(bytes, size).rfind("LLVM ERROR", 0) == 0;
  if (descriptor != STDERR_FILENO || is_last_words) return write(descriptor, bytes, size);
  printed.append(bytes, size);
  return size;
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

inline void watch(const char *library_path) {
  const auto replace = [&](const char *function, auto *ours) {
    void **slot = import_slot(loaded(library_path), function);
    make_writable(slot, sizeof *slot);
    *slot = reinterpret_cast<void *>(ours);
  };
  replace("open64", watched_open);
  replace("__xstat64", watched_stat);
  replace("write", watched_write);
  replace("mkdir", spared_mkdir);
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
