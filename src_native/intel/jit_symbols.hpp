// Finds what a loaded library does not export, by the table of symbols in its file.
#pragma once

#include <fstream>
#include <vector>

#include "jit_files.hpp"

class JitSymbols {
public:
  struct Extent {
    char *start;
    size_t size;
  };

  explicit JitSymbols(const char *path) : library(jit_files::loaded(path)) {
    std::ifstream file(path, std::ios::binary);
    file.exceptions(std::ios::failbit);
    const auto header = read<Elf64_Ehdr>(file, 0, sizeof(Elf64_Ehdr))[0];
    const auto sections = read<Elf64_Shdr>(file, header.e_shoff, header.e_shnum * sizeof(Elf64_Shdr));
    for (const Elf64_Shdr &table : sections) {
      if (table.sh_type != SHT_SYMTAB) continue;
      symbols = read<Elf64_Sym>(file, table.sh_offset, table.sh_size);
      names = read<char>(file, sections[table.sh_link].sh_offset, sections[table.sh_link].sh_size);
    }
  }

  Extent find(const char *name) const {
    for (const Elf64_Sym &symbol : symbols)
      if (!std::strcmp(&names[symbol.st_name], name))
        return {reinterpret_cast<char *>(library->l_addr + symbol.st_value), symbol.st_size};
    throw std::runtime_error(std::string(library->l_name) + " has no symbol " + name);
  }

private:
  template <class T> static std::vector<T> read(std::ifstream &file, size_t start, size_t size) {
    std::vector<T> items(size / sizeof(T));
    file.seekg(start).read(reinterpret_cast<char *>(items.data()), size);
    return items;
  }

  const link_map *library;
  std::vector<Elf64_Sym> symbols;
  std::vector<char> names;
};
