// Specialisation constants in a program. The JIT lacks the pass that lowers SYCL's two calls, so
// these overloads win over them and ask for each byte, which compiler/intel/constants.py answers.
// It comes before <sycl/sycl.hpp>, and uses no header that the user's macros may be meant for.
#pragma once

extern "C" __attribute__((sycl_device)) unsigned char __sw_constant_byte(
    const char *__name, unsigned __position,
    __attribute__((maybe_undef)) unsigned char __default) noexcept;  // padding has no value

template <class _Value, unsigned... _Position> struct __sw_constant_bytes {
  template <class _Constant>
  __attribute__((always_inline)) static _Constant __read(const char *__name, const void *__id) {
    alignas(_Constant) const unsigned char __bytes[] = {__sw_constant_byte(
        __name, _Position, static_cast<const unsigned char *>(__id)[_Position])...};
    return *reinterpret_cast<const _Constant *>(__bytes);
  }
};

template <class _Constant>
__attribute__((always_inline)) inline _Constant
__sycl_getScalar2020SpecConstantValue(const char *__name, const void *__id, char *) {
  using __all = __make_integer_seq<__sw_constant_bytes, unsigned, sizeof(_Constant)>;
  return __all::template __read<_Constant>(__name, __id);
}

template <class _Constant>
__attribute__((always_inline)) inline _Constant
__sycl_getComposite2020SpecConstantValue(const char *__name, const void *__id, char *__buffer) {
  return __sycl_getScalar2020SpecConstantValue<_Constant>(__name, __id, __buffer);
}
