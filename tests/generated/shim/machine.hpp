// Runs a kernel's work-items in turn, and ends the run at the first fault.
#pragma once

#include <stddef.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <ucontext.h>

using uchar = unsigned char;

namespace machine {

enum Verdict { valid, out_of_bounds, other_fault };

struct Item {
  ucontext_t context;
  size_t global[3], local[3], group[3];
  bool is_done;
  int collective;  // the line of the one that it waits in
  uint given;
  char stack[1 << 16];
};

constexpr int most_items = 64, most_lines = 1 << 16;
inline Item items[most_items], *item;
inline size_t group_size;
inline ucontext_t scheduler;
inline Verdict verdict;

inline void wait() { swapcontext(&item->context, &scheduler); }

inline void require(bool holds, Verdict otherwise) {
  if (holds) return;
  verdict = otherwise;
  wait();
}

// Each region lies in the middle of a slot, so a pointer that has strayed still tells which it is.
constexpr size_t slot = 1 << 18, most_regions = 1 << 13;
inline char *const slots = (char *)mmap(nullptr, slot * most_regions, PROT_READ | PROT_WRITE,
                                        MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
inline size_t sizes[most_regions], regions;
inline void *local_by_line[most_lines];

inline void *new_region(size_t size, const void *contents = nullptr) {
  if (regions == most_regions) abort();
  char *start = slots + regions * slot + slot / 2;
  sizes[regions++] = size;
  return contents ? memcpy(start, contents, size) : start;
}

inline void *local_region(size_t size, int line) {
  void *&region = local_by_line[line % most_lines];
  return region ? region : region = new_region(size);
}

inline void check(const void *pointer, __int128 offset, size_t size) {
  const size_t place = (const char *)pointer - slots;
  if (place / slot >= regions) abort();
  offset += (long)(place % slot - slot / 2);
  require(!size || (offset >= 0 && offset + size <= sizes[place / slot]), out_of_bounds);
}

template <class T> T &at(T *pointer, long index) {
  check(pointer, (__int128)index * sizeof(T), sizeof(T));
  return pointer[index];
}

template <class Fold> uint fold(uint value, int line, Fold combine) {
  item->given = value;
  item->collective = line;
  wait();
  uint result = items[0].given;
  for (size_t n = 0; n < group_size; ++n) {
    require(items[n].collective == line, other_fault);
    if (n) result = combine(result, items[n].given);
  }
  wait();
  item->collective = 0;
  return result;
}

struct Argument {
  void *data;
  size_t size, shape[3];
};

inline Argument arguments[64];
inline void (*body)();

inline void start() {
  body();
  item->is_done = true;
}

// As on a GPU, a barrier waits for all that have not ended, at whichever barrier they are.
inline void run_group(const size_t *group, const size_t *shape) {
  for (size_t n = 0; n < group_size; ++n) {
    Item &each = items[n];
    const size_t local[] = {n / shape[2] / shape[1], n / shape[2] % shape[1], n % shape[2]};
    for (int axis = 0; axis < 3; ++axis) {
      each.group[axis] = group[axis];
      each.local[axis] = local[axis];
      each.global[axis] = group[axis] * shape[axis] + local[axis];
    }
    each.is_done = each.collective = 0;
    getcontext(&each.context);
    each.context.uc_stack = {each.stack, 0, sizeof each.stack};
    each.context.uc_link = &scheduler;
    makecontext(&each.context, start, 0);
  }
  for (bool goes_on = true; goes_on;) {
    goes_on = false;
    for (item = items; item < items + group_size && verdict == valid; ++item) {
      if (!item->is_done) swapcontext(&scheduler, &item->context);
      goes_on |= !item->is_done;
    }
  }
}

}  // namespace machine

extern "C" int run(void (*body)(), const machine::Argument *given, int count, const size_t *size,
                   const size_t *shape) {
  using namespace machine;
  machine::body = body;
  verdict = valid;
  regions = 0;
  group_size = shape[0] * shape[1] * shape[2];
  memset(local_by_line, 0, sizeof local_by_line);
  for (int n = 0; n < count; ++n) {
    arguments[n] = given[n];
    arguments[n].data = new_region(given[n].size, given[n].data);
  }
  size_t group[3];
  for (group[0] = 0; group[0] < size[0] / shape[0]; ++group[0])
    for (group[1] = 0; group[1] < size[1] / shape[1]; ++group[1])
      for (group[2] = 0; group[2] < size[2] / shape[2]; ++group[2]) run_group(group, shape);
  for (int n = 0; n < count; ++n) memcpy(given[n].data, arguments[n].data, given[n].size);
  return verdict;
}
