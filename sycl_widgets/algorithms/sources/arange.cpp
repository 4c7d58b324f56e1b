// As in NumPy, the first two elements are given, and their difference is the step.

using element_t = ELEMENT;
using number = std::conditional_t<std::is_same_v<element_t, _Float16>, float, element_t>;

// A sum that follows this is not fused with it, and so rounds as on the host.
inline float product(float a, float b) { return __builtin_fmaf(a, b, 0); }
inline double product(double a, double b) { return __builtin_fma(a, b, 0); }

template <class T> T element(size_t i, T first, T second) {
  if constexpr (std::is_integral_v<T>) return T(first + i * (size_t(second) - size_t(first)));
  else return i == 0 ? first : i == 1 ? second : first + product(T(i), second - first);
}

SYCL_KERNEL void arange(sycl::id<1> i, element_t first, element_t second, element_t *out) {
  out[i[0]] = element_t(element<number>(i[0], first, second));
}
