SYCL_KERNEL void poke(sycl::id<1> i, long offset, sw::view<int> target) { target[i + offset] = 7; }

SYCL_KERNEL void peek(sycl::id<1> i, sw::view<const long> at, sw::view<const int> table,
                      sw::view<int> out) {
    out[i] = table[at[i]];
}

SYCL_KERNEL void poke_2d(long row, long column, sw::view<int, 2> grid) { grid(row, column) = 7; }

int checked_half(int value) {
    assert(value % 2 == 0);
    return value / 2;
}

SYCL_KERNEL void halve_evens(sycl::id<1> i, sw::view<int> x) { x[i] = checked_half(x[i]); }

SYCL_KERNEL void divide(sycl::id<1> i, int by, sw::view<int> x) { x[i] /= by; }

SYCL_KERNEL void greet(sycl::id<1> i, sw::view<const float> x) {
    if (i == 1) printf("%zu: %6.2f %s %d%% %c %x\n", i, x[i], "text", -3, 'z', -1);
}

SYCL_KERNEL void chatter(sycl::id<1> i) { std::printf("line %lu of very many\n", i[0]); }
