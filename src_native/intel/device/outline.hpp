// Stands in for all headers while the compiler skims a source for its kernels. It needs only the
// names that are common in a kernel's first line: another one costs a second compile at worst.
#pragma once

using size_t = __SIZE_TYPE__;
using int32_t = int;
using uint32_t = unsigned;
using int64_t = long;
using uint64_t = unsigned long;

namespace std {
using ::size_t, ::int32_t, ::uint32_t, ::int64_t, ::uint64_t;
template <class T, T> struct integral_constant {};
}  // namespace std

namespace sycl {
enum class [[__sycl_detail__::sycl_type(aspect)]] aspect { fp16, fp64, atomic64 };
template <int = 1> struct id {};
template <int = 1, bool = true> struct item {};
template <int = 1> struct nd_item {};
template <class, int = 1> struct local_accessor {};
template <class = void> struct plus {};
template <class = void> struct minimum {};
template <class = void> struct maximum {};

namespace ext::oneapi::experimental {
template <class...> struct property_value {};
struct single_task_kernel_key;
struct nd_range_kernel_key;
struct work_group_size_key;
struct sub_group_size_key;
constexpr property_value<single_task_kernel_key> single_task_kernel;
template <int N>
constexpr property_value<nd_range_kernel_key, std::integral_constant<int, N>> nd_range_kernel;
template <size_t... N>
constexpr property_value<work_group_size_key, std::integral_constant<size_t, N>...> work_group_size;
template <unsigned N>
constexpr property_value<sub_group_size_key, std::integral_constant<unsigned, N>> sub_group_size;
}  // namespace ext::oneapi::experimental
}  // namespace sycl

namespace sw {
template <class, int = 1> struct view {};
template <class, class = void> struct reducer {};
namespace detail {
template <class T> T plain(T);
}
}  // namespace sw
