#include <cmath>
#include <complex>

using real = double;
enum class Mode : short { keep, negate };

SYCL_KERNEL void maths(sycl::id<1> i, sw::view<const float> x, sw::view<float, 2> out) {
    out(i, 0) = sycl::sin(x[i]);
    out(i, 1) = std::exp(x[i]);
    out(i, 2) = sqrtf(x[i] * x[i] + 1);
    out(i, 3) = abs(x[i]);
    out(i, 4) = sycl::clamp(x[i], -0.5f, 0.5f);
    out(i, 5) = std::max(x[i], 0.0f);
}

SYCL_KERNEL void scalars(bool flag, std::int8_t tiny, std::uint16_t small, int plain,
                         std::uint64_t huge, sycl::half narrow, const float &single, real wide,
                         Mode mode, sw::view<real> out, sw::view<std::uint64_t> exact) {
    const real values[] = {real(flag), real(tiny), real(small), real(plain), narrow, single, wide};
    for (int k = 0; k < 7; ++k) out[k] = mode == Mode::negate ? -values[k] : values[k];
    exact[0] = huge;
}

SYCL_KERNEL void halve(sycl::id<1> i, sw::view<sycl::half> x) { x[i] *= sycl::half(0.5f); }

SYCL_KERNEL void square_plus(sycl::id<1> i, std::complex<float> c, sw::view<std::complex<float>> z) {
    z[i] = z[i] * z[i] + c;
}

SYCL_KERNEL void shift(sycl::id<1> i, sycl::float4 by, sw::view<sycl::float4> points) {
    points[i] += by;
}

struct Vec3 {
    float x, y, z;
};

struct Body {
    Vec3 position;
    float velocity[3];
    double mass;
    bool fixed;
};

struct Step {
    float dt;
    int repeats;
};

SYCL_KERNEL void drift(sycl::id<1> i, Step step, sw::view<Body> bodies) {
    Body &body = bodies[i];
    if (!body.fixed) body.position.y += step.repeats * step.dt * body.velocity[1];
    body.mass += 1;
}

SYCL_KERNEL void gravity(sycl::id<1> i, sw::view<const Vec3> at, sw::view<Vec3> pull) {
    Vec3 sum{};
    for (size_t j = 0; j < at.size(); ++j) {
        const float x = at[j].x - at[i].x, y = at[j].y - at[i].y, z = at[j].z - at[i].z;
        const float inverse = sycl::rsqrt(x * x + y * y + z * z + 0.01f);
        const float cubed = inverse * inverse * inverse;
        sum = {sum.x + x * cubed, sum.y + y * cubed, sum.z + z * cubed};
    }
    pull[i] = sum;
}
