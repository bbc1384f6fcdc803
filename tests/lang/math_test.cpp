#include <cmath>
#include <numbers>

#include "lang/probe.hpp"

namespace treadle::test {
namespace {

using Long = long double;
using Complex = std::complex<Long>;

/// Python's `%`.
Long python_mod(Long a, Long b) {
  const Long rest = std::fmod(a, b);
  if (rest == 0) return std::copysign(0.0L, b);
  return (rest < 0) != (b < 0) ? rest + b : rest;
}

Long python_floor_divide(Long a, Long b) {
  if (b == 0) return a / b;
  if (std::isinf(a)) return NAN;
  return std::isinf(b) && a != 0 && !std::isnan(a) && (a < 0) != (b < 0) ? -1 : std::floor(a / b);
}

/// The tolerances are the limits of OpenCL 1.2, section 7.4, plus one for the rounding of the reference.
template <class T>
void check_reals() {
  static const std::vector<T> values = {0, -0.0, 1, -1, 0.375, -0.75, 2.5, -3.5, 7, 20.25, INFINITY, -INFINITY, NAN};
  const int count = static_cast<int>(values.size());
  Probe::run(count * count, [&](Probe& probe) {
    const Value a = probe.input([&](int row) { return values[row / count]; });
    const Value b = probe.input([&](int row) { return values[row % count]; });
    const auto check = [&](const char* label, const Operand& actual, double ulps, DType type, Long (*f)(Long, Long)) {
      const auto expected = [&](int row) {
        return Scalar(static_cast<double>(f(values[row / count], values[row % count]))).astype(type);
      };
      probe.expect(label, actual, expected, ulps);
    };
#define CHECK_AS(type, traced, ulps, reference) \
  check(#traced, traced, ulps, type, []([[maybe_unused]] Long a, [[maybe_unused]] Long b) -> Long { return reference; })
#define CHECK(traced, ulps, reference) CHECK_AS(dtype_of<T>(), traced, ulps, reference)
#define CHECK_STD(call, ulps) CHECK(call, ulps, std::call)
    CHECK(a + b, 0, a + b);
    CHECK(a - b, 0, a - b);
    CHECK(a * b, 0, a * b);
    CHECK(a / b, 3, a / b);
    CHECK(-a, 0, -a);
    CHECK(a * -0.5, 0, a * -0.5);
    CHECK(a % b, 0, std::fmod(a, b));
    CHECK(mod(a, b), 0, python_mod(a, b));
    CHECK(floor_divide(a, b), 0, python_floor_divide(a, b));
    CHECK(minimum(a, b), 1, std::isnan(a) || std::isnan(b) ? NAN : std::min(a, b));
    CHECK(maximum(a, b), 1, std::isnan(a) || std::isnan(b) ? NAN : std::max(a, b));
    CHECK(where(a < b, INFINITY, NAN) + a, 0, a < b ? INFINITY + a : NAN);
    CHECK(abs2(a), 0, a * a);
    CHECK(pow(a, 3), 0, a * a * a);
    CHECK(pow(a, -2), 17, 1 / (a * a));
    CHECK(rsqrt(a), 3, 1 / std::sqrt(a));
    CHECK(angle(a), 7, std::atan2(0.0L, a));
    CHECK(sinpi(a), 5, std::fmod(a, 1) == 0 ? 0 : std::sin(std::numbers::pi_v<Long> * a));
    CHECK(cospi(a), 5, std::fmod(a + 0.5, 1) == 0 ? 0 : std::cos(std::numbers::pi_v<Long> * a));
    CHECK(copysign(a, where(isnan(b), 1, b)), 0, std::copysign(a, std::isnan(b) ? 1 : b));
    CHECK(nextafter(abs(a) + 1, 2), 0, std::nextafter(T(std::abs(a) + 1), T(2)));
    CHECK(lgamma(abs(a) + 3), 17, std::lgamma(std::abs(a) + 3));
    CHECK(tgamma(abs(a)), 17, std::tgamma(std::abs(a)));
    CHECK(erfc(a / 4), 17, std::erfc(a / 4));
    CHECK_STD(fma(a, b, a), 0);
    CHECK_STD(fmin(a, b), 1), CHECK_STD(fmax(a, b), 1), CHECK_STD(abs(a), 0);
    CHECK_STD(floor(a), 0), CHECK_STD(ceil(a), 0), CHECK_STD(trunc(a), 0), CHECK_STD(rint(a), 0);
    CHECK_STD(sqrt(a), 4), CHECK_STD(cbrt(a), 5), CHECK_STD(hypot(a, b), 5), CHECK_STD(pow(a, b), 17);
    CHECK_STD(exp(a), 4), CHECK_STD(exp2(a), 4), CHECK_STD(expm1(a), 4), CHECK_STD(erf(a), 17);
    CHECK_STD(log(a), 4), CHECK_STD(log2(a), 4), CHECK_STD(log10(a), 4), CHECK_STD(log1p(a), 3);
    CHECK_STD(sin(a), 5), CHECK_STD(cos(a), 5), CHECK_STD(tan(a), 6), CHECK_STD(atan2(a, b), 7);
    CHECK_STD(asin(a), 5), CHECK_STD(acos(a), 5), CHECK_STD(atan(a), 6);
    CHECK_STD(sinh(a), 5), CHECK_STD(cosh(a), 5), CHECK_STD(tanh(a), 6);
    CHECK_STD(asinh(a), 5), CHECK_STD(acosh(a), 5), CHECK_STD(atanh(a), 6);
    CHECK_AS(bool_, a == b, 0, a == b), CHECK_AS(bool_, a != b, 0, a != b);
    CHECK_AS(bool_, a <= b, 0, a <= b), CHECK_AS(bool_, a > b, 0, a > b), CHECK_AS(bool_, !a, 0, a == 0);
    CHECK_AS(bool_, isnan(a), 0, std::isnan(a)), CHECK_AS(bool_, isinf(a), 0, std::isinf(a));
    CHECK_AS(bool_, isfinite(a), 0, std::isfinite(a)), CHECK_AS(bool_, signbit(a), 0, std::signbit(a));
#undef CHECK
  });
}

TEST(Reals, Floats) { check_reals<float>(); }

TEST(Reals, Doubles) {
  REQUIRE_FLOAT64();
  check_reals<double>();
}

template <class T>
void check_complex() {
  using Z = std::complex<T>;
  static const std::vector<Z> values = {{3, 4}, {-1, 0.5}, {0.25, -2}, {-1.5, -0.75}, {0, 1}, {2, 0}, {-4, 0}};
  const int count = static_cast<int>(values.size());
  Probe::run(count * count, [&](Probe& probe) {
    const Value a = probe.input([&](int row) { return values[row / count]; });
    const Value b = probe.input([&](int row) { return values[row % count]; });
    const Value r = probe.input(T(2.5)), k = probe.input(int64_t{3});
    const DType complex_type = dtype_of<Z>(), real_type = dtype_of<T>();
    const auto check = [&](const char* label, const Operand& actual, double ulps, DType type,
                           Complex (*f)(Complex, Complex)) {
      const auto expected = [&](int row) {
        return Scalar(std::complex<double>(f(values[row / count], values[row % count]))).astype(type);
      };
      probe.expect(label, actual, expected, ulps);
    };
#undef CHECK_AS
#define CHECK_AS(type, traced, ulps, reference) \
  check(#traced, traced, ulps, type,            \
        []([[maybe_unused]] Complex a, [[maybe_unused]] Complex b) -> Complex { return reference; })
#define CHECK(traced, ulps, reference) CHECK_AS(complex_type, traced, ulps, reference)
    CHECK(a + b, 1, a + b), CHECK(a - b, 1, a - b), CHECK(a * b, 1, a * b), CHECK(a / b, 6, a / b);
    CHECK(a + r, 0, a + 2.5L), CHECK(r + a, 0, a + 2.5L), CHECK(a - r, 0, a - 2.5L), CHECK(r - a, 1, 2.5L - a);
    CHECK(a * r, 0, a * 2.5L), CHECK(k * a, 0, a * 3.0L), CHECK(a / k, 3, a / 3.0L), CHECK(r / a, 6, 2.5L / a);
    CHECK(-a, 0, -a), CHECK(conj(a), 0, std::conj(a));
    CHECK(r * std::complex<double>(1, -2), 0, Complex(2.5, -5));
    CHECK(complex(k, r), 0, Complex(3, 2.5)), CHECK(cast(k, complex_type), 0, 3);
    CHECK(polar(r, real(a)), 6, std::polar(2.5L, a.real()));
    CHECK(where(real(a) > 0, a, r), 0, a.real() > 0 ? a : 2.5L);
    CHECK_STD(sqrt(a), 8), CHECK_STD(exp(a), 10), CHECK_STD(log(a), 10);
    CHECK_STD(sin(a), 10), CHECK_STD(cos(a), 10), CHECK_STD(tan(a), 16);
    CHECK_STD(sinh(a), 10), CHECK_STD(cosh(a), 10), CHECK_STD(tanh(a), 16);
    // The exponential multiplies the error of b log(a) by that product's size, which reaches 17 here.
    CHECK_STD(pow(a, b), 64);
    CHECK(pow(a, r), 32, std::pow(a, 2.5L)), CHECK(pow(r, a), 32, std::pow(2.5L, a));
    CHECK(pow(a, 3), 1, a * a * a), CHECK(pow(a, k), 1, a * a * a), CHECK(pow(a * 0, r), 1, 0);
    CHECK_AS(real_type, abs(a), 5, std::abs(a)), CHECK_AS(real_type, abs2(a), 0, std::norm(a));
    CHECK_AS(real_type, angle(a), 7, std::arg(a)), CHECK_AS(real_type, imag(a), 0, a.imag());
    CHECK_AS(real_type, cast(a, real_type), 0, a.real()), CHECK_AS(int32, cast(a, int32), 0, a.real());
    CHECK_AS(complex64, cast(a, complex64), 0, a), CHECK_AS(bool_, cast(a, bool_), 0, 1);
    CHECK_AS(bool_, a == b, 0, a == b), CHECK_AS(bool_, a != 2, 0, a != 2.0L);

    const Value infinite = probe.input(Z(INFINITY, 1)), huge = probe.input(Z(std::numeric_limits<T>::max() / 8, 0));
    probe.expect(infinite * r, Z(INFINITY, 2.5));
    probe.expect(isinf(infinite) & !isnan(infinite) & !isfinite(infinite) & isnan(infinite * 0), true);
    CHECK((a * huge) / (b * huge), 8, a / b);
    CHECK(log(a * huge), 10, std::log(a * Long(std::numeric_limits<T>::max() / 8)));
    CHECK(log(1 + a * 0x1p-20), 10, std::log(1.0L + a * 0x1p-20L));
  });
}

TEST(ComplexNumbers, OfFloats) { check_complex<float>(); }

TEST(ComplexNumbers, OfDoubles) {
  REQUIRE_FLOAT64();
  check_complex<double>();
}

TEST(Reals, IntegersAndLiteralsDoNotBringInDoubles) {
  Probe::run(1, [](Probe& probe) {
    const Value x = probe.input(1.5F), n = probe.input(int64_t{4}), yes = probe.input(true);
    probe.expect(x * n + 0.25, 6.25F);
    probe.expect(x + yes, 2.5F);
    probe.expect(floor(sqrt(n) + 0.5), 2.0F);
    probe.expect(n * 0.5F, 2.0F);
    probe.expect(floor(n), int64_t{4});
    probe.expect(bit_cast(x, uint32), 0x3fc00000U);
    probe.expect(bit_cast(probe.input(int32_t{0x40200000}), float32), 2.5F);
    probe.expect(cast(probe.input(~uint64_t{0}), float32), 0x1p64F);
    probe.expect((x - 0.5) * 1e-30, 1e-30F);
    probe.expect((x - 0.5) * 16777216, 16777216.0F);
    probe.expect(x * -0.0, -0.0F);
  });
}

}  // namespace
}  // namespace treadle::test
