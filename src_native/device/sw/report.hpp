// How a running kernel tells the host of overruns, failed assertions and printed text.
#pragma once

#include <sycl/__spirv/spirv_vars.hpp>

#include <cstddef>
#include <type_traits>

#define SW_GLOBAL __attribute__((opencl_global))
#define SW_LOCAL __attribute__((opencl_local))
#define SW_INLINE __attribute__((always_inline)) inline

extern __DPCPP_SYCL_EXTERNAL unsigned __spirv_AtomicIAdd(SW_GLOBAL unsigned *, int, int,
                                                         unsigned) noexcept;

namespace sw::detail {

using word = unsigned long;

// Host memory, read by sycl_widgets/reports/. The two must agree on the layout.
struct report {
  static constexpr unsigned text_size = 976, spare_size = 3072, printed_size = 1 << 20;
  static constexpr word assertion = ~word(0);

  unsigned faults;    // whoever raises this from zero fills in the fields below
  unsigned printing;  // bytes claimed in `printed`; more than its size once text was dropped
  word launch;
  word argument;  // or `assertion`
  word axis;      // an assertion's line
  word index;
  word extent;
  char text[text_size];
  alignas(128) char spare[spare_size];
  char printed[printed_size];
};

SW_INLINE unsigned add(SW_GLOBAL unsigned *counter, unsigned amount) {
  constexpr int device_scope = 1, relaxed = 0;
  return __spirv_AtomicIAdd(counter, device_scope, relaxed, amount);
}

SW_INLINE unsigned peek(SW_GLOBAL unsigned *counter) {
  return *static_cast<SW_GLOBAL volatile unsigned *>(counter);
}

// Looking first keeps billions of faults from wrapping the counter. A CPU's driver would spell a
// volatile look out for each lane of a vector, which takes time to compile.
SW_INLINE bool claim_fault(SW_GLOBAL report *to) {
  return !(SW_CPU ? to->faults : peek(&to->faults)) && !add(&to->faults, 1);
}

struct overrun {
  word argument, axis, index, extent;
};

SW_INLINE void report_overrun(SW_GLOBAL report *to, word launch, overrun found) {
  if (!claim_fault(to)) return;
  to->launch = launch;
  to->argument = found.argument, to->axis = found.axis;
  to->index = found.index, to->extent = found.extent;
}

// Runs `action` if `condition` holds, which it almost never does. The CPU's vectoriser runs both
// sides of an `if` for every work-item, but it does skip a loop that no work-item enters. `zero`
// is a value that the compiler cannot see through, so this loop of one turn stays a loop.
template <class Action> SW_INLINE void rarely(bool condition, word zero, Action action) {
  if (__builtin_expect(!condition, true)) return;
  if constexpr (SW_CPU) {
    word turn = 0;
#pragma clang loop unroll(disable) vectorize(disable)
    do action(turn);
    while (turn++ < (zero & __spirv_BuiltInGlobalInvocationId(0)));
  } else {
    action(0);
  }
}

SW_INLINE word opaque_zero(word launch) { return launch >> 63; }

// `assert` and `printf` may sit in any helper, so they find the report through a global.
struct [[__sycl_detail__::global_variable_allowed]] channel_type {
  SW_GLOBAL report *to;
  word launch;
};
inline channel_type channel;

// Every work-item stores the same values, and so needs no other's store.
SW_INLINE void open_channel(SW_GLOBAL report *to, word launch) {
  if (channel.to != to) channel.to = to;
  if (channel.launch != launch) channel.launch = launch;
}

inline unsigned length(const char *text, unsigned limit) {
  unsigned n = 0;
  while (text && n < limit && static_cast<const volatile char *>(text)[n]) ++n;
  return n;
}

inline SW_GLOBAL char *put_text(SW_GLOBAL char *to, const char *text, unsigned limit) {
  for (unsigned n = length(text, limit); n; --n) *to++ = *text++;
  *to++ = 0;
  return to;
}

inline void fail_assertion(const char *condition, const char *file, int line) {
  rarely(true, opaque_zero(channel.launch), [&](word zero) __attribute__((always_inline)) {
    SW_GLOBAL report *to = channel.to + zero;
    if (!claim_fault(to)) return;
    to->launch = channel.launch;
    to->argument = report::assertion;
    to->axis = line;
    put_text(put_text(to->text, file, 255), condition, report::text_size - 257);
  });
}

}  // namespace sw::detail
