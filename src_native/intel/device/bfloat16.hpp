// The conversions behind sycl::ext::oneapi::bfloat16. The runtime links them in as it loads a
// kernel, a step that we leave out.
#pragma once

#include <sycl/ext/oneapi/bfloat16.hpp>

#ifdef __SPIR__
extern "C" {

inline float __devicelib_ConvertBF16ToFINTEL(const uint16_t &bits) noexcept {
  return __builtin_bit_cast(float, uint32_t(bits) << 16);
}

// Rounds to the nearest, and on a tie to the even one.
inline uint16_t __devicelib_ConvertFToBF16INTEL(const float &value) noexcept {
  const uint32_t bits = __builtin_bit_cast(uint32_t, value);
  if ((bits & 0x7fffffff) > 0x7f800000) return bits >> 16 | 0x40;
  return (bits + 0x7fff + (bits >> 16 & 1)) >> 16;
}

// The same conversions as sycl::ext::intel::math names them, in its four ways of rounding.
inline float __imf_bfloat162float(uint16_t bits) { return __devicelib_ConvertBF16ToFINTEL(bits); }
inline uint16_t __imf_float2bfloat16_rn(float x) { return __devicelib_ConvertFToBF16INTEL(x); }
inline uint16_t __imf_float2bfloat16_rz(float x) {
  const uint32_t bits = __builtin_bit_cast(uint32_t, x);
  return bits >> 16 | ((bits & 0x7fffffff) > 0x7f800000 ? 0x40 : 0);
}
inline uint16_t __imf_float2bfloat16_ru(float x) {
  const uint16_t cut = __imf_float2bfloat16_rz(x);
  return cut + (__imf_bfloat162float(cut) < x);
}
inline uint16_t __imf_float2bfloat16_rd(float x) {
  const uint16_t cut = __imf_float2bfloat16_rz(x);
  return cut + (__imf_bfloat162float(cut) > x);
}

#define SW_CONVERT_VECTORS(n)                                                                   \
  inline void __devicelib_ConvertBF16ToFINTELVec##n(const uint16_t *from, float *to) noexcept { \
    for (int i = 0; i < n; ++i) to[i] = __devicelib_ConvertBF16ToFINTEL(from[i]);               \
  }                                                                                             \
  inline void __devicelib_ConvertFToBF16INTELVec##n(const float *from, uint16_t *to) noexcept { \
    for (int i = 0; i < n; ++i) to[i] = __devicelib_ConvertFToBF16INTEL(from[i]);               \
  }
SW_CONVERT_VECTORS(1)
SW_CONVERT_VECTORS(2)
SW_CONVERT_VECTORS(3)
SW_CONVERT_VECTORS(4)
SW_CONVERT_VECTORS(8)
SW_CONVERT_VECTORS(16)
}
#endif
