// A cross-section of SYCL's and C++'s libraries. Each kernel writes one row of results for each
// work-item, which must be the same on every device.
#include <cmath>
#include <complex>

template <class T, class... Values> void put(sw::view<T, 2> out, size_t row, Values... values) {
    size_t column = 0;
    ((out(row, column++) = T(values)), ...);
}

template <class T> void real_functions(size_t i, T x, sw::view<double, 2> out) {
    const T y = x + 1;
    int exponent;
    put(out, i, sycl::sin(x), sycl::tan(x), sycl::asin(x), sycl::atan2(x, y), sycl::cosh(x),
        sycl::exp(x), sycl::exp2(x), sycl::expm1(x), sycl::log(x), sycl::log1p(x), sycl::pow(x, y),
        sycl::pown(x, 3), sycl::cbrt(x), sycl::rsqrt(x), sycl::hypot(x, y), sycl::erf(x),
        sycl::tgamma(y), sycl::fmod(y, x), sycl::round(9 * x), sycl::mix(x, y, x), sycl::sinpi(x),
        sycl::length(sycl::vec<T, 3>(x, y, x)), std::tanh(x), std::log10(x), std::floor(9 * x),
        std::erfc(x), std::lgamma(y + 2), std::frexp(x, &exponent), std::ldexp(x, 3),
        std::nextafter(x, y), std::scalbn(x, 2), std::remainder(y, x), std::isnan(x), ::asinh(x),
        std::ilogb(x), std::fdim(y, x));
}

template <class T> void complex_functions(size_t i, T x, sw::view<std::complex<double>, 2> out) {
    const std::complex<T> a(x, 1 - x), b(2, x);
    put(out, i, a * b, a / b, x / b, exp(a), sqrt(a), log(a), pow(a, b), pow(a, 3), sin(a), tanh(a),
        abs(a), arg(a), norm(a), conj(a), std::polar(x, x));
}

SYCL_KERNEL void of_float(sycl::id<1> i, sw::view<const double> x, sw::view<double, 2> out) {
    real_functions(i, float(x[i]), out);
}

SYCL_KERNEL void of_double(sycl::id<1> i, sw::view<const double> x, sw::view<double, 2> out) {
    real_functions(i, x[i], out);
}

SYCL_KERNEL void of_complex_float(sycl::id<1> i, sw::view<const double> x,
                                  sw::view<std::complex<double>, 2> out) {
    complex_functions(i, float(x[i]), out);
}

SYCL_KERNEL void of_complex_double(sycl::id<1> i, sw::view<const double> x,
                                   sw::view<std::complex<double>, 2> out) {
    complex_functions(i, x[i], out);
}

SYCL_KERNEL void of_integers(sycl::id<1> i, sw::view<const double> x, sw::view<double, 2> out) {
    const unsigned n = x[i] * 4e9;
    const sycl::half h = x[i];
    put(out, i, sycl::popcount(n), sycl::clz(n), sycl::ctz(n), sycl::rotate(n, 5u),
        sycl::mul_hi(n, n), sycl::add_sat(n, n), long(n) * n / 7 % 1000, char(n), float(h * h),
        float(sycl::fabs(-h)), sycl::float2(x[i] * 9, 2).convert<int>()[0]);
}

SYCL_KERNEL void of_groups(sycl::nd_item<2> it, sw::view<const double> x, sw::view<double, 2> out) {
    using namespace sycl;
    const size_t i = it.get_global_linear_id();
    const auto g = it.get_group();
    const int n = x[i] * 1000;
    put(out, i, reduce_over_group(g, x[i], plus<>()), reduce_over_group(g, x[i] + 1, plus<>()),
        reduce_over_group(g, float(x[i]), maximum<>()), reduce_over_group(g, n, minimum<int>()),
        reduce_over_group(g, long(n) << 33, plus<>()), reduce_over_group(g, n, bit_xor<>()),
        reduce_over_group(g, n, 5, plus<>()), reduce_over_group(g, short(n), maximum<short>()),
        exclusive_scan_over_group(g, n, plus<>()), inclusive_scan_over_group(g, x[i], maximum<>()),
        group_broadcast(g, n, 3), any_of_group(g, n > 890), all_of_group(g, n > 110),
        joint_reduce(g, x.data(), x.data() + 50, plus<>()));
}

template <class T> auto atomic(T &value) {
    return sycl::atomic_ref<T, sycl::memory_order::acq_rel, sycl::memory_scope::device>(value);
}

SYCL_KERNEL void of_atomics(sycl::id<1> i, sw::view<const double> x, sw::view<double, 2> out) {
    atomic(out(0, 0)) += x[i];
    atomic(out(0, 1)).fetch_max(x[i]);
    for (double seen = 0; !atomic(out(0, 2)).compare_exchange_strong(seen, seen + 1);) continue;
    sycl::atomic_fence(sycl::memory_order::seq_cst, sycl::memory_scope::device);
}

template <class T, sycl::access::address_space Space> double every_atomic_operation(T *at) {
    sycl::atomic_ref<T, sycl::memory_order::relaxed, sycl::memory_scope::work_group, Space> a(*at);
    T wrong = 1, right = 9;
    a.store(20), a += 7, a -= 2, a.fetch_max(30), a.fetch_min(28);
    const T before = a.exchange(9);
    const bool refused = !a.compare_exchange_strong(wrong, 2);
    const bool swapped = a.compare_exchange_strong(right, 12);
    if constexpr (std::is_integral_v<T>) a |= 3, a &= 14, a ^= 7;
    return before + 100 * a.load() + 10000 * wrong + 0.5 * refused + 0.25 * swapped;
}

template <class... Types> void atomic_row(sw::view<double, 2> out, void *local) {
    using space = sycl::access::address_space;
    void *global = &out(1, 0);
    put(out, 0, every_atomic_operation<Types, space::global_space>((Types *)global)...,
        every_atomic_operation<Types, space::generic_space>((Types *)global)...,
        every_atomic_operation<Types, space::local_space>((Types *)local)...);
}

SYCL_KERNEL void of_atomic_types(sycl::nd_item<1> it, sw::view<const double>, sw::view<double, 2> out) {
    double *local = sycl::ext::oneapi::group_local_memory<double>(it.get_group()).get();
    atomic_row<int, unsigned, long, unsigned long, long long, float, double>(out, local);
}

// These reach the C library's functions past its headers, so they are linked late.
SYCL_KERNEL void of_builtins(sycl::id<1> i, sw::view<const double> x, sw::view<double, 2> out) {
    put(out, i, __builtin_tgammaf(x[i]), __builtin_erff(x[i]), __builtin_hypot(x[i], 2));
}
