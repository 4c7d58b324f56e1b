#include <complex>

using sycl::ext::oneapi::bfloat16;

struct Pair {
    float x, y;
};
struct Body {
    float pos[2];
    float mass;
};
struct Particle {
    Pair pos, vel;
};
struct Tagged : Pair {
    Pair next;
    float tag;
};
struct Weighted {
    bfloat16 weight;
    short count;
};
union Word {
    int whole;
    float real;
};
struct Cell {
    int kind;
    union {
        float level;
        short halves[2];
    };
    Word word;
};

SYCL_KERNEL void weigh(sycl::id<1> i, Body body, sw::view<const Body> all, sw::view<float> out) {
    out[i] = body.mass + all[i].mass;
}
SYCL_KERNEL void speed(sycl::id<1> i, sw::view<const Particle> all, sw::view<float> out) {
    out[i] = all[i].vel.x;
}
SYCL_KERNEL void follow(sycl::id<1> i, sw::view<const Tagged> all, sw::view<float> out) {
    out[i] = all[i].next.x;
}
SYCL_KERNEL void widen(sycl::id<1> i, bfloat16 value, sw::view<float> out) { out[i] = value; }
SYCL_KERNEL void scale(sycl::id<1> i, Weighted by, sw::view<const bfloat16> x, sw::view<float> out) {
    out[i] = float(by.weight) * by.count * float(x[i]);
}
SYCL_KERNEL void total(sycl::id<1> i, sycl::vec<bfloat16, 2> more, sw::view<const Weighted> all,
                       sw::view<float> out) {
    out[i] = float(all[i].weight) * all[i].count + float(more[1]);
}
SYCL_KERNEL void masked(sycl::id<1> i, const int *mask, sw::view<float> out) {
    out[i] = mask ? mask[i] : -1;
}
SYCL_KERNEL void imaginary(sycl::id<1> i, sycl::double2 c, sw::view<const sycl::float2> z,
                           sw::view<float> out) {
    out[i] = c.y() + z[i].y();
}
SYCL_KERNEL void mixed(sycl::id<1> i, std::array<std::complex<float>, 2> c, Pair p,
                       sw::view<float> out) {
    out[i] = c[1].imag() + p.y;
}
SYCL_KERNEL void words(sycl::id<1> i, Word word, sw::view<const Word> all, sw::view<float> out) {
    out[i] = word.whole + all[i].real;
}
SYCL_KERNEL void cells(sycl::id<1> i, Cell cell, sw::view<const Cell> all, sw::view<float> out) {
    out[i] = cell.level + cell.word.whole + all[i].halves[1] + all[i].word.real;
}
