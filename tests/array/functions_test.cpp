#include <cfloat>
#include <numbers>

#include "array/fixtures.hpp"

namespace treadle::test {
namespace {

using Complex = std::complex<float>;

/// Unlike `==`, text tells the zeros apart and finds NaN equal to itself.
testing::AssertionResult reads(const Array& array, const std::vector<Scalar>& expected) {
  if (array.size() != expected.size()) return testing::AssertionFailure() << array;
  for (size_t k = 0; k < expected.size(); ++k) {
    const std::string wanted = to_string(asarray(expected[k].astype(array.dtype()).data(), {}, array.dtype()));
    if (to_string(array.select(k)) != wanted) return testing::AssertionFailure() << array << " lacks " << wanted;
  }
  return testing::AssertionSuccess();
}

TEST(Functions, HaveTheTypesOfNumPy) {
  const auto of = [](DType dtype) { return empty(1, dtype); };
  const std::pair<Array, DType> cases[] = {{clip(of(int8), -1000, 1000), int8},
                                           {clip(of(int8), 0.5, of(float32)), float32},
                                           {clip(of(uint8), {}, 0.5), float64},
                                           {if_positive(of(float32), 1, of(int16)), int16},
                                           {square(of(bool_)), int8},
                                           {round(of(int16), -1), int16},
                                           {round(of(bool_), -1), bool_},
                                           {conj(of(bool_)), bool_},
                                           {angle(of(bool_)), float32},
                                           {hypot(of(int8), of(uint16)), float64},
                                           {sinc(of(int8)), float64},
                                           {frexp(of(int32)).first, float64},
                                           {frexp(of(float32)).second, int32},
                                           {ldexp(of(float32), of(int64)), float32},
                                           {ldexp(1, of(int8)), float64},
                                           {gcd(of(int8), of(uint8)), int16},
                                           {bitwise_count(of(int64)), uint8},
                                           {logical_and(of(complex64), 0.5), bool_},
                                           {complex(of(float32), 1.0), complex64},
                                           {complex(of(float32), of(int32)), complex128}};
  for (const auto& entry : cases) EXPECT_EQ(entry.first.dtype().name(), entry.second.name()) << &entry - cases;
  EXPECT_ERROR(TypeError, sign(of(bool_)), "sign", "bool");
  EXPECT_ERROR(TypeError, gcd(of(float32), 2), "gcd", "float32");
  EXPECT_ERROR(TypeError, ldexp(of(float32), 0.5), "ldexp", "float64");
  EXPECT_ERROR(TypeError, if_positive(of(complex64), 1, 2), "if_positive", "complex64");
  EXPECT_ERROR(TypeError, complex(of(complex64), 1), "complex64");
  EXPECT_ERROR(ValueError, clip(of(int8), 1000, 5), "clip", "1000");
  EXPECT_ERROR(ValueError, isclose(empty(2, float32), empty(3, float32)), "isclose", "(2,)", "(3,)");
}

TEST(Functions, ChooseAsNumPyDoes) {
  const Array x = asarray<float>({NAN, -INFINITY, -2.5, -0.0, 1, INFINITY});
  const Array near = asarray<float>({NAN, -INFINITY, -2.50002, 1e-9, 1.00002, -INFINITY});
  const std::vector<Array> results =
      together({if_positive(x, x, -1), clip(x, -1, 2), clip(x, 3, 2), clip(x, 0.5, {}), heaviside(x, 0.5),
                nan_to_num(x, 7, 8), sign(x), logical_and(x, near), logical_or(x, 0), logical_xor(x, 1),
                isclose(x, near), isclose(x, near, {.rtol = 1e-3, .atol = 0, .equal_nan = true})});
  const std::vector<Scalar> expected[] = {{-1, -1, -1, -1, 1, INFINITY},
                                          {NAN, -1, -1, -0.0, 1, 2},
                                          {NAN, 2, 2, 2, 2, 2},
                                          {NAN, 0.5, 0.5, 0.5, 1, INFINITY},
                                          {NAN, 0, 0, 0.5, 1, 1},
                                          {7, -FLT_MAX, -2.5, -0.0, 1, 8},
                                          {NAN, -1, -1, 0, 1, 1},
                                          {1, 1, 1, 0, 1, 1},
                                          {1, 1, 1, 0, 1, 1},
                                          {0, 0, 0, 1, 0, 0},
                                          {0, 1, 1, 1, 0, 0},
                                          {1, 1, 1, 0, 1, 0}};
  for (size_t k = 0; k < results.size(); ++k) EXPECT_TRUE(reads(results[k], expected[k])) << k;
}

TEST(Functions, RoundAndTakeRealsApart) {
  const Array x = asarray<float>({NAN, -INFINITY, -2.5, -0.0, 0.125, 35});
  const auto [mantissa, exponent] = frexp(x);
  const auto [fraction, whole] = modf(x);
  const std::vector<Array> results = together({round(x), round(x, 2), round(x, -1), mantissa, exponent, fraction, whole,
                                               ldexp(mantissa, exponent), ldexp(x, INT64_MAX), square(x)});
  const std::vector<Scalar> expected[] = {{NAN, -INFINITY, -2, -0.0, 0, 35},
                                          {NAN, -INFINITY, -2.5, -0.0, 0.12, 35},
                                          {NAN, -INFINITY, -0.0, -0.0, 0, 40},
                                          {NAN, -INFINITY, -0.625, -0.0, 0.5, 0.546875},
                                          {0, 0, 2, 0, -2, 6},
                                          {NAN, -0.0, -0.5, -0.0, 0.125, 0},
                                          {NAN, -INFINITY, -2, -0.0, 0, 35},
                                          {NAN, -INFINITY, -2.5, -0.0, 0.125, 35},
                                          {NAN, -INFINITY, -INFINITY, -0.0, INFINITY, INFINITY},
                                          {NAN, INFINITY, 6.25, 0, 0.015625, 1225}};
  for (size_t k = 0; k < results.size(); ++k) EXPECT_TRUE(reads(results[k], expected[k])) << k;
}

TEST(Functions, TakeApartDoublesOfEverySize) {
  REQUIRE_FLOAT64();
  std::vector<double> numbers, mantissas;
  Ints exponents;
  for (int power = -1074; power < 1024; ++power) {
    numbers.push_back(std::ldexp(-1.3, power));
    mantissas.push_back(std::frexp(numbers.back(), &exponents.emplace_back()));
  }
  const auto [mantissa, exponent] = frexp(asarray(numbers));
  const std::vector<Array> results = together({mantissa, exponent, ldexp(mantissa, exponent)});
  EXPECT_TRUE(holds(results[0], mantissas));
  EXPECT_TRUE(holds(results[1], exponents));
  EXPECT_TRUE(holds(results[2], numbers));
}

TEST(Functions, TakeIntegers) {
  const Array a = asarray({12, -18, 0, INT32_MIN, -1}), b = asarray({18, 12, 0, 6, 0});
  const std::vector<Array> results =
      together({gcd(a, b), lcm(a, b), bitwise_count(a), sign(a), square(a), reciprocal(a), round(a, 1)});
  const std::vector<Scalar> expected[] = {
      {6, 6, 0, 2, 1},  {36, 36, 0, INT32_MIN, 0},  {2, 2, 0, 1, 1}, {1, -1, 0, -1, -1}, {144, 324, 0, 0, 1},
      {0, 0, 0, 0, -1}, {12, -18, 0, INT32_MIN, -1}};
  for (size_t k = 0; k < results.size(); ++k) EXPECT_TRUE(reads(results[k], expected[k])) << k;
}

TEST(Functions, SaturateRoundedIntegers) {
  REQUIRE_FLOAT64();
  EXPECT_TRUE(holds<int8_t>(round(asarray<int8_t>({127, -128, 125, 15}), -1), {127, -128, 120, 20}));
}

TEST(Functions, ComputeOnReals) {
  const std::vector<float> numbers = {0, 0.25, -1.5, 200.5};
  const Array x = asarray(numbers);
  const std::vector<Array> results = together({sinc(x / 1024), logaddexp(x, 0.25), deg2rad(x), rad2deg(x)});
  for (size_t k = 0; k < numbers.size(); ++k) {
    const double number = numbers[k], half_turn = std::numbers::pi, angle = half_turn * number / 1024;
    const double expected[] = {k == 0 ? 1 : std::sin(angle) / angle, std::log(std::exp(number) + std::exp(0.25)),
                               number * half_turn / 180, number * 180 / half_turn};
    for (int j = 0; j < 4; ++j)
      EXPECT_FLOAT_EQ(results[j].select(k).item<float>(), expected[j]) << j << " of " << number;
  }
}

TEST(Functions, TakeComplexNumbers) {
  const Array z = complex(asarray<float>({0, 2.5, -INFINITY}), asarray<float>({0, 0, 1.5})).evaluate();
  const std::vector<Array> results =
      together({sign(z), round(z), nan_to_num(z, 0, 0, -9), isclose(z, 2.5), tanh(z * std::complex(1.0, 1.0))});
  EXPECT_TRUE(holds<Complex>(results[0], {0, 1, -1}));
  EXPECT_TRUE(holds<Complex>(results[1], {0, 2, {-INFINITY, 2}}));
  EXPECT_TRUE(holds<Complex>(results[2], {0, 2.5, {-9, 1.5}}));
  EXPECT_TRUE(holds<bool>(results[3], {false, true, false}));
  EXPECT_EQ(results[4].select(2).item<Complex>(), Complex(-1, 0));
}

TEST(Functions, FollowTheBranchCutsOfComplexNumbers) {
  REQUIRE_QUICK_COMPILER();
  using Exact = std::complex<long double>;
  std::vector<Complex> numbers;
  const float parts[] = {0.0, -0.0, 1e-6, -0.5, 0.999, 2, -3};
  for (const float x : parts) {
    for (const float y : parts) numbers.emplace_back(x, y);
  }
  numbers.insert(numbers.end(), {{-4, 1e30}, {5, -2e9}});
  const Array z = asarray(numbers), w = clip(z.real(), -4, 4) + complex(0, clip(z.imag(), -4, 4)) + 0.25;
  const std::vector<Array> results = together({asin(z), acos(z), atan(z), asinh(z), acosh(z), atanh(z), log2(w),
                                               log10(w), exp2(w), log1p(w - 0.25), expm1(w - 0.25)});
  const std::vector<Complex> moved = w.to_vector<Complex>();
  for (size_t k = 0; k < numbers.size(); ++k) {
    const Exact a = numbers[k], b = moved[k], c = moved[k] - 0.25F;
    const Exact expected[] = {std::asin(a),
                              std::acos(a),
                              std::atan(a),
                              std::asinh(a),
                              std::acosh(a),
                              std::atanh(a),
                              std::log(b) / std::log(2.0L),
                              std::log10(b),
                              std::pow(2.0L, b),
                              std::log(1.0L + c),
                              std::exp(c) - 1.0L};
    for (size_t j = 0; j < results.size(); ++j) {
      const Exact actual = results[j].select(k).item<Complex>();
      EXPECT_LE(std::abs(actual - expected[j]), 8 * FLT_EPSILON * std::abs(expected[j])) << j << " of " << a;
    }
  }
}

TEST(Functions, LeaveNoTemporaryForAWriteToCompute) {
  const Array y = asarray({1.0F, -2.0F});
  EXPECT_EQ(launches_of([&] { y.assign(clip(square(y + 1) * sign(y * 2), -y * y, pow(y - 4, 2))); }), 1);
  EXPECT_TRUE(holds<float>(y, {4, -1}));
}

}  // namespace
}  // namespace treadle::test
