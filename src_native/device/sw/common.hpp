// Uses the templates that most kernels use, so that a precompiled header holds their instances.
// Nothing calls these functions.
#pragma once

#ifdef SW_PRECOMPILING
#include <sw/entry.hpp>

namespace sw::detail::common {

template <class T> void row(sycl::id<1> i, T a, int n, view<const T> x, view<T> y) {
  y[i] = a * x[i] + x[n] + y[n] + x[y.size()] + y[x.size()];
}

inline void grid(sycl::id<2> i, view<const float, 2> x, view<float, 2> y) { y[i] = x[i]; }

template <auto Function, class Entry = entry_of<Function, 0, 0>> void use() {
  spelling_of<Entry> name;
  enter<Entry>({});
}

inline void all() { use<row<float>>(), use<row<double>>(), use<row<int>>(), use<grid>(); }

}  // namespace sw::detail::common
#endif
