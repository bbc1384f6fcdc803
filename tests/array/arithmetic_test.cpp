#include "array/fixtures.hpp"

namespace treadle::test {
namespace {

TEST(Arithmetic, HasTheTypesOfNumPy) {
  const auto of = [](DType dtype) { return empty(1, dtype); };
  const std::pair<Array, DType> cases[] = {
      {of(int8) + of(uint8), int16},
      {of(int64) + of(uint64), float64},
      {of(int16) * of(float32), float32},
      {of(int32) * of(float32), float64},
      {of(float64) * of(complex64), complex128},
      {of(bool_) + of(bool_), bool_},
      {of(int8) / of(int8), float64},
      {of(int8) << of(int64), int64},
      {sqrt(of(int16)), float32},
      {sqrt(of(int32)), float64},
      {abs(of(complex64)), float32},
      {of(float32) < of(int64), bool_},
      {where(of(int8), of(uint8), of(int8)), int16},
      // Plain numbers are weak, and Scalars of a type are not.
      {of(uint8) + 1L, uint8},
      {of(bool_) + 1, int64},
      {0.1 * of(float32), float32},
      {of(int8) * 0.5F, float64},
      {of(float32) * std::complex<double>(0, 1), complex64},
      {of(float32) * Scalar::of(0.1), float64},
      {where(of(bool_), of(int16), 0), int16},
      {where(of(bool_), 1, 0), int64},
  };
  for (const auto& entry : cases) EXPECT_EQ(entry.first.dtype().name(), entry.second.name()) << &entry - cases;
}

template <class T>
void check_rounding() {
  const int64_t n = 20011;
  const std::vector<T> a = random_numbers<T>(n, 0.5, 2, 1), b = random_numbers<T>(n, 0.5, 2, 2);
  std::vector<T> expected(n);
  for (int64_t k = 0; k < n; ++k) {
    const volatile T product = a[k] * b[k], scaled = T(0.1) * a[k];
    expected[k] = (product - b[k]) / std::sqrt(scaled + b[k]);
  }
  const Array x = asarray(a), y = asarray(b);
  EXPECT_TRUE(holds((x * y - y) / sqrt(0.1 * x + y), expected));
}

TEST(Arithmetic, RoundsEachOperationByItself) {
  check_rounding<float>();
  if (device().has_float64) check_rounding<double>();
}

TEST(Arithmetic, DividesIntegersAsNumPyDoes) {
  const Array a = asarray({7, -7, 7, -7, 5, INT32_MIN}), b = asarray({2, 2, -2, -2, 0, -1});
  const std::vector<Array> results = together({floor_divide(a, b), a % b, fmod(a, b)});
  EXPECT_TRUE(holds<int32_t>(results[0], {3, -4, -4, 3, 0, INT32_MIN}));
  EXPECT_TRUE(holds<int32_t>(results[1], {1, 1, -1, -1, 0, 0}));
  EXPECT_TRUE(holds<int32_t>(results[2], {1, -1, 1, -1, 0, 0}));
  REQUIRE_FLOAT64();
  EXPECT_TRUE(holds<double>(a / b, {3.5, -3.5, -3.5, 3.5, INFINITY, 0x1p31}));
}

TEST(Arithmetic, WrapsAndShiftsAsNumPyDoes) {
  const Array a = asarray({INT32_MAX, INT32_MIN, -5}), by = asarray({1, 32, 40});
  const Array small = asarray<int8_t>({100, -128, 3}), wide = asarray<uint16_t>({65535, 256, 3});
  const std::vector<Array> results =
      together({a + 1 > a, abs(a) < 0, -a, a << by, a >> by, small + small, wide * wide, pow(small, 3)});
  EXPECT_TRUE(holds<bool>(results[0], {false, true, true}));
  EXPECT_TRUE(holds<bool>(results[1], {false, true, false}));
  EXPECT_TRUE(holds<int32_t>(results[2], {-INT32_MAX, INT32_MIN, 5}));
  EXPECT_TRUE(holds<int32_t>(results[3], {-2, 0, 0}));
  EXPECT_TRUE(holds<int32_t>(results[4], {INT32_MAX / 2, -1, -1}));
  EXPECT_TRUE(holds<int8_t>(results[5], {-56, 0, 6}));
  EXPECT_TRUE(holds<uint16_t>(results[6], {1, 0, 9}));
  EXPECT_TRUE(holds<int8_t>(results[7], {64, 0, 27}));
}

TEST(Arithmetic, ComparesIntegersOfAnyTypesExactly) {
  const Array a = asarray<int64_t>({INT64_MAX, -1, 5}), b = asarray<uint64_t>({uint64_t{1} << 63, UINT64_MAX, 5});
  const std::vector<Array> results =
      together({a == b, a<b, b <= a, b> - 1, a >= uint64_t{1} << 63, asarray<uint8_t>({0, 44, 255}) < 300});
  EXPECT_TRUE(holds<bool>(results[0], {false, false, true}));
  EXPECT_TRUE(holds<bool>(results[1], {true, true, false}));
  EXPECT_TRUE(holds<bool>(results[2], {false, false, true}));
  EXPECT_TRUE(holds<bool>(results[3], {true, true, true}));
  EXPECT_TRUE(holds<bool>(results[4], {false, false, false}));
  EXPECT_TRUE(holds<bool>(results[5], {true, true, true}));
}

TEST(Arithmetic, TreatsNanAndBooleansAsNumPyDoes) {
  const Array x = asarray({NAN, -1.5F, 2.0F}), yes = asarray({true, true, false});
  const std::vector<Array> results =
      together({isnan(minimum(x, 0)), fmax(x, 0), where(x > 0, x, -7), x != x, yes + yes, ~yes, where(x - 2, 1, yes)});
  EXPECT_TRUE(holds<bool>(results[0], {true, false, false}));
  EXPECT_TRUE(holds<float>(results[1], {0, 0, 2}));
  EXPECT_TRUE(holds<float>(results[2], {-7, -7, 2}));
  EXPECT_TRUE(holds<bool>(results[3], {true, false, false}));
  EXPECT_TRUE(holds<bool>(results[4], {true, true, false}));
  EXPECT_TRUE(holds<bool>(results[5], {false, false, true}));
  EXPECT_TRUE(holds<int64_t>(results[6], {1, 1, 0}));
}

TEST(Arithmetic, CastsRealsByTruncatingAndSaturating) {
  const Array x = asarray({-1.9F, 2.9F, NAN, 1e30F, -INFINITY});
  const std::vector<Array> results = together({x.astype(int32), x.astype(uint8), x.astype(uint64), x.astype(bool_)});
  EXPECT_TRUE(holds<int32_t>(results[0], {-1, 2, 0, INT32_MAX, INT32_MIN}));
  EXPECT_TRUE(holds<uint8_t>(results[1], {0, 2, 0, 255, 0}));
  EXPECT_TRUE(holds<uint64_t>(results[2], {0, 2, 0, UINT64_MAX, 0}));
  EXPECT_TRUE(holds(results[3], std::vector(5, true)));
}

TEST(Arithmetic, CastsAlikeOnTheHostAndTheDevice) {
  const std::vector<float> reals = {NAN,    -NAN, INFINITY, -INFINITY, -0.9F,    -1,
                                    255.9F, 256,  -129,     0x1p31F,   -0x1p63F, 0x1p64F};
  std::vector<Array> casts;
  for (const DType dtype : {int8, int16, int32, int64, uint8, uint16, uint32, uint64}) {
    casts.push_back(asarray(reals).astype(dtype));
  }
  for (const Array& result : together(casts)) {
    for (size_t k = 0; k < reals.size(); ++k) {
      EXPECT_EQ(to_string(result.select(k).item()), to_string(Scalar(reals[k]).astype(result.dtype()))) << reals[k];
    }
  }
}

TEST(Arithmetic, ConvertsBetweenPrecisions) {
  REQUIRE_FLOAT64();
  const std::vector<double> wide = random_numbers<double>(2000, 0, 1);
  const std::vector<float> narrow(wide.begin(), wide.end());
  EXPECT_TRUE(holds(asarray(wide).astype(float32), narrow));
  EXPECT_TRUE(holds(asarray(narrow).astype(float64), std::vector<double>(narrow.begin(), narrow.end())));
}

TEST(Arithmetic, TakesMinimaMaximaAndSimplePowersExactly) {
  const std::vector<float> a = random_numbers<float>(20000, 0.1, 9, 1), b = random_numbers<float>(20000, 0.1, 9, 2);
  std::vector<float> expected[5];
  for (size_t k = 0; k < a.size(); ++k) {
    const float values[] = {std::min(a[k], b[k]), std::max(a[k], b[k]), a[k] * a[k], std::sqrt(a[k]), 1 / a[k]};
    for (int j = 0; j < 5; ++j) expected[j].push_back(values[j]);
  }
  const Array x = asarray(a), y = asarray(b);
  const std::vector<Array> results = together({minimum(x, y), maximum(x, y), pow(x, 2), pow(x, 0.5), pow(x, -1)});
  for (int j = 0; j < 5; ++j) EXPECT_TRUE(holds(results[j], expected[j])) << j;
  EXPECT_ERROR(ValueError, pow(asarray({2}), -1), "int32", "-1");
}

TEST(Arithmetic, TakesComplexNumbersAndVectors) {
  using Complex = std::complex<float>;
  using Pair = Vector<float, 2>;
  const Array z = asarray<Complex>({{3, 4}, {0, -2}}), x = asarray({2.0F, -1.0F});
  const Array pairs = asarray<Pair>({{{1, 2}}, {{3, 4}}});
  const std::vector<Array> results = together({conj(z) * Complex(0, 1) + x, abs2(z), pow(z, 2), pairs * x + 1});
  EXPECT_TRUE(holds<Complex>(results[0], {{6, 3}, {-3, 0}}));
  EXPECT_TRUE(holds<float>(results[1], {25, 4}));
  EXPECT_TRUE(holds<Complex>(results[2], {{-7, 24}, {-4, 0}}));
  EXPECT_TRUE(holds<Pair>(results[3], {{{3, 5}}, {{-2, -3}}}));
}

TEST(Arithmetic, AddsMatricesOfDifferentOrders) {
  const Array rows = asarray({0, 1, 0, 0}).reshape({2, 2}), columns = asarray({0, 0, 1, 0}).reshape({2, 2}).transpose();
  EXPECT_TRUE(holds<int32_t>(rows + columns, {0, 2, 0, 0}));
}

TEST(Arithmetic, Broadcasts) {
  const Array column = asarray({10, 20}).reshape({2, 1}), row = asarray({1, 2, 3});
  EXPECT_EQ((column + row).shape(), (Shape{2, 3}));
  EXPECT_TRUE(holds<int32_t>(column + row, {11, 12, 13, 21, 22, 23}));
  EXPECT_TRUE(holds<int32_t>(row + column, {11, 12, 13, 21, 22, 23}));
  EXPECT_TRUE(holds<int32_t>(row + row.select(2), {4, 5, 6}));
  EXPECT_TRUE(holds<int32_t>(column + row.slice({0, 0}), {}));
  EXPECT_EQ(sum(column + row.slice({0, 0})).item<int>(), 0);

  std::vector<int32_t> expected;
  expected.reserve(301 * 257);
  for (int k = 0; k < 301 * 257; ++k) expected.push_back(k / 257 + k % 257);
  EXPECT_TRUE(holds(arange(301, int32).reshape({-1, 1}) + arange(257, int32), expected));
}

TEST(Arithmetic, CoversEverySize) {
  // GPUs give each work-item several elements only once the array is large.
  const int64_t limit = is_sim() ? (1 << 19) + 3 : (1 << 22) + 3;
  std::vector<int32_t> values = random_numbers<int32_t>(limit, 0, 1000);
  const Array x = asarray(values);
  for (int32_t& value : values) ++value;
  for (const int64_t n : {0L, 1L, 255L, 256L, 257L, 16383L, 16384L, 16385L, limit - 3, limit}) {
    const Array out = zeros(n + 1, int32);
    out.slice({0, n}).assign(x.slice({0, n}) + 1);
    EXPECT_TRUE(begins(out.slice({0, n}), values));
    EXPECT_EQ(out.select(n).item<int>(), 0);
  }
}

TEST(Arithmetic, RefusesToLoseInformationSilently) {
  const Array x = asarray<uint8_t>({1, 2});
  EXPECT_ERROR(ValueError, x + 300, "uint8", "300");
  EXPECT_ERROR(ValueError, x.assign(-1), "uint8", "-1");
  EXPECT_ERROR(TypeError, x *= 0.5, "uint8", "astype");
  EXPECT_ERROR(TypeError, asarray({1.0F}) & 1, "float32");
  EXPECT_ERROR(TypeError, -asarray({true}), "bool");
  x += 255;
  EXPECT_TRUE(holds<uint8_t>(x, {0, 1}));
}

}  // namespace
}  // namespace treadle::test
