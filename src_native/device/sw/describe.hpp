// The compiler's view of a type, as JSON built at compile time. It travels to the host in the
// mangled name of the kernel's entry point, where sycl_widgets/compiler/signature.py reads it.
#pragma once

#include <sw/requests.hpp>
#include <sycl/id.hpp>

#include <utility>

namespace sycl {
inline namespace _V1 {
template <class, int> class vec;
template <class, size_t> class marray;
namespace detail::half_impl {
class half;
}
namespace ext::oneapi {
class bfloat16;
}
}  // namespace _V1
}  // namespace sycl

namespace sw::detail {

struct text {
  char chars[8192] = {};
  int size = 0;

  constexpr text &operator<<(const char *more) {
    while (*more) chars[size++] = *more++;
    return *this;
  }
  constexpr text &operator<<(word number) {
    if (number > 9) *this << number / 10;
    chars[size++] = char('0' + number % 10);
    return *this;
  }
  constexpr word packed(int index) const {
    word bits = 0;
    for (int i = 0; i < 8; ++i) bits |= word((unsigned char)chars[8 * index + i]) << 8 * i;
    return bits;
  }
};

template <word... Words> struct spelled {};

template <class Source, class = std::make_integer_sequence<int, (Source::value.size + 7) / 8>>
struct spell;
template <class Source, int... I> struct spell<Source, std::integer_sequence<int, I...>> {
  using type = spelled<Source::value.packed(I)...>;
};

// Entry points come after the user's code, where D, type and pack may well be macros.
template <class Entry> constexpr int dimensions_of = Entry::D ? Entry::D : 1;
template <class Entry> using pack_of = typename Entry::pack;
template <class Entry> using spelling_of = typename spell<Entry>::type;

// The element type of something that is only a row of equal elements.
template <class T> struct row { using of = void; };
template <class T, size_t N> struct row<T[N]> { using of = T; };
template <class T, int N> struct row<sycl::vec<T, N>> { using of = T; };
template <class T, size_t N> struct row<sycl::marray<T, N>> { using of = T; };
template <int N> struct row<sycl::id<N>> { using of = size_t; };
template <int N> struct row<sycl::range<N>> { using of = size_t; };

template <class T, class = void> constexpr bool is_complex = false;
template <class T>
constexpr bool is_complex<T, std::void_t<decltype(std::declval<T>().imag())>> =
    sizeof(T) == 2 * sizeof(std::declval<T>().imag());

template <class T> constexpr void describe_type(text &out);

// Never defined: only the addresses of its members are used.
template <class T> extern const T specimen;

// Called by __builtin_dump_struct, the one way to learn the names of members. It steps into
// members that are aggregates, and hands over other classes and arrays by address.
struct member_lister {
  text &out;
  const void *start;
  // The aggregates that it is in, by depth, which shows in the indent. A base class has no name.
  static constexpr int deepest = 16;
  const char *outer[deepest] = {};

  static constexpr int depth(const char *indent) {
    const int level = __builtin_strlen(indent) / 2;
    return level < deepest ? level : deepest - 1;
  }

  constexpr void operator()(const char *, const char * = nullptr) {}

  constexpr void operator()(const char *, const char *indent, const char *) {
    outer[depth(indent)] = nullptr;
  }

  constexpr void operator()(const char *, const char *indent, const char *, const char *name) {
    outer[depth(indent)] = name;
  }

  template <class Member>
  constexpr void operator()(const char *, const char *indent, const char *, const char *name,
                            Member &&member) {
    out << "[\"";
    for (int level = 1; level < depth(indent); ++level)
      if (outer[level]) out << outer[level] << ".";
    if constexpr (std::is_lvalue_reference_v<Member>) list(name, __builtin_addressof(member));
    else list(name, member);
  }

  // A bit-field has no address, which leaves its struct without a list of members.
  template <class Width, class Value>
  constexpr void operator()(const char *, const char *, const char *, const char *, Width,
                            const Value &) {}

  template <class T> constexpr void list(const char *name, const T *member) const {
    // This form makes the compiler fold what is no constant expression by the standard.
#define SW_FOLD(value) (__builtin_constant_p(value) ? (value) : (value))
    out << name << "\"," << word(SW_FOLD((const char *)member - (const char *)start)) << ",";
    describe_type<T>(out);
    out << "],";
  }
};

template <class T> constexpr text list_members() {
  text out;
  member_lister lister{out, &specimen<T>};
  __builtin_dump_struct(&specimen<T>, lister);
  return out;
}

// False for what has no such list, such as a struct of bit-fields.
template <class T, class = void> constexpr bool has_members = false;
template <class T>
constexpr bool has_members<T, std::enable_if_t<(list_members<T>().size > 0)>> =
    std::is_class_v<T> || std::is_union_v<T>;

template <class T> constexpr void close_with_layout(text &out) {
  out << ",\"size\":" << sizeof(T) << ",\"align\":" << alignof(T) << "}";
}

// A NumPy type code such as "f4", {"row": type, ...} or {"members": [[name, offset, type]], ...}.
// A member of a nested aggregate is named by its path, as in "position.x".
template <class Qualified> constexpr void describe_type(text &out) {
  using T = std::remove_cv_t<Qualified>;
  const auto scalar = [&](const char *kind) { out << "\"" << kind << sizeof(T) << "\""; };
  if constexpr (std::is_same_v<T, bool>) scalar("b");
  else if constexpr (std::is_enum_v<T>) describe_type<std::underlying_type_t<T>>(out);
  else if constexpr (std::is_integral_v<T>) scalar(std::is_signed_v<T> ? "i" : "u");
  else if constexpr (std::is_floating_point_v<T> || std::is_same_v<T, _Float16> ||
                     std::is_same_v<T, sycl::detail::half_impl::half>) scalar("f");
  else if constexpr (std::is_pointer_v<T>) out << "\"pointer\"";
  else if constexpr (std::is_void_v<T>) out << "null";
  else if constexpr (is_complex<T>) scalar("c");
  else if constexpr (!std::is_void_v<typename row<T>::of>) {
    out << "{\"row\":";
    describe_type<typename row<T>::of>(out);
    close_with_layout<T>(out);
  } else {
    out << "{\"members\":[";
    if constexpr (has_members<T>) {
      out << list_members<T>().chars;
      --out.size;
    }
    out << (std::is_same_v<T, sycl::ext::oneapi::bfloat16> ? "],\"bfloat16\":1" : "]");
    close_with_layout<T>(out);
  }
}

}  // namespace sw::detail
