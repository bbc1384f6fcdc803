#include <bit>
#include <numeric>

#include "support/inputs.hpp"

namespace treadle::test {
namespace {

using Complex = std::complex<double>;

template <class T, class Combine>
void check_reduction(const std::vector<T>& values, const Operator& op, Combine combine, const T& neutral) {
  const std::vector<T> totals = shifted(running(values, combine), neutral);
  const Array x = asarray(values);
  for_each_size(x.size(), [&](int64_t n) { EXPECT_EQ(reduce(first(x, n), op).item<T>(), totals[n]); });
}

/// Numbers with parts between 0 and 1 that each floating type holds exactly.
std::vector<Complex> random_complex(DType dtype, unsigned seed) {
  const std::vector<float> parts = random_numbers<float>(400000, 0, 1, seed);
  std::vector<Complex> numbers(200000);
  for (size_t k = 0; k < numbers.size(); ++k) {
    numbers[k] = {parts[2 * k], dtype.kind() == Kind::complex ? parts[2 * k + 1] / 2 : 0};
  }
  return numbers;
}

Array upload(const std::vector<Complex>& numbers, DType dtype) {
  std::vector<double> parts;
  for (const Complex& number : numbers) {
    parts.push_back(number.real());
    if (dtype.kind() == Kind::complex) parts.push_back(number.imag());
  }
  if (dtype == float64 || dtype == complex128) return asarray(parts.data(), numbers.size(), dtype);
  return asarray(std::vector<float>(parts.begin(), parts.end()).data(), numbers.size(), dtype);
}

void expect_close(const Array& result, Complex expected) {
  EXPECT_LE(std::abs(result.item<Complex>() - expected), 1e-4 * std::abs(expected)) << to_string(result.item());
}

TEST(Reduce, SumsIntegersAtEverySize) {
  const std::vector<int32_t> values = random_numbers<int32_t>(full_limit(), -1e9, 2e9);
  const std::vector<int64_t> totals = shifted<int64_t>(running(std::vector<int64_t>(values.begin(), values.end())), 0);
  const Array x = asarray(values);
  for_each_size(x.size(), [&](int64_t n) { EXPECT_EQ(sum(first(x, n)).item<int64_t>(), totals[n]); });
  EXPECT_EQ(sum(x.slice({3, 70001})).item<int64_t>(), totals[70001] - totals[3]) << "off the alignment of wide loads";
  const Array total = sum(first(x, 10));
  EXPECT_EQ(total.dtype(), int64);
  EXPECT_EQ(total.ndim(), 0);
}

TEST(Reduce, SumsSmallWholeFloatsExactly) {
  const std::vector<int> values = random_numbers<int>(usual_limit(), 0, 8);
  check_reduction(std::vector<float>(values.begin(), values.end()), Operator::plus(), std::plus(), 0.0F);
}

TEST(Reduce, SumsSlicesAndViews) {
  REQUIRE_QUICK_TILES();
  for (const DType dtype : {float32, complex64}) {
    const std::vector<Complex> values = random_complex(dtype, 1);
    const Array x = upload(values, dtype);
    const Reduction total({.dtype = dtype, .parameters = "const " + std::string(dtype.c_name()) + " *in"});
    const std::pair<Slice, Range> cases[] = {
        {{}, {0, 200000}},        {{1000, 3000}, {1000, 3000}},       {{1000, -3000}, {1000, 197000}},
        {{1000}, {1000, 200000}}, {{1000, {}, 3}, {1000, 200000, 3}}, {{1000, 1000}, {1000, 1000}}};
    for (const auto& [slice, range] : cases) {
      Complex expected;
      for (int64_t i = range.start; i < range.stop; i += range.step) expected += values[i];
      expect_close(sum(x.slice(slice)), expected);
      if (dtype == float32 || !compiles_slowly()) expect_close(total.over_slice(slice)(x), expected);
    }
    EXPECT_EQ(sum(first(x, 4)).dtype(), dtype);
  }
}

TEST(Reduce, CountsExactlyForAnyStep) {
  REQUIRE_QUICK_TILES();
  EXPECT_EQ(sum(arange(10).slice({.step = -1})).item<int>(), 45);
  EXPECT_EQ(sum(full(12289, 1, int64).slice({.step = 3})).item<int>(), 4097);
  const Reduction indices({.dtype = int64, .map = "i"});
  EXPECT_EQ(indices.over(2000)().item<int>(), 1999000);
  EXPECT_EQ(indices.over({10, -5, -4})().item<int>(), 10 + 6 + 2 - 2);
  EXPECT_EQ(indices.over({5, 0})().item<int>(), 0);
  EXPECT_ERROR(ValueError, indices(), "no array", "over()");
}

TEST(Reduce, ReadsViewsOfSeveralAxesAndBroadcastExpressions) {
  REQUIRE_QUICK_TILES();
  const Array square = arange(25).reshape({5, 5});
  EXPECT_EQ(sum(square.slice({1, 4}).slice({1, 4}, 1)).item<int>(), 33 + 36 + 39);
  EXPECT_EQ(sum(arange(301).reshape({301, 1}) * arange(67)).item<int64_t>(), (300 * 301 / 2) * (66 * 67 / 2));
}

TEST(Reduce, StoresIntoAViewAndLeavesItsNeighbours) {
  REQUIRE_QUICK_TILES();
  const Array block = arange(25).reshape({5, 5}).slice({1, 4}).slice({1, 4}, 1), out = full(5, -1, int64);
  for (int k = 0; k < 3; ++k) reduce(block.select(k, 1), Operator::plus(), out.select(k + 1));
  EXPECT_TRUE(holds<int64_t>(out, {-1, 33, 36, 39, -1}));
  EXPECT_ERROR(ValueError, reduce(block, Operator::plus(), out), "one element", "(5,)");
}

TEST(Reduce, MayStoreIntoItsOwnInput) {
  REQUIRE_QUICK_TILES();
  const Array x = arange(40000);
  reduce(x, Operator::plus(), x.select(1));
  EXPECT_TRUE(holds<int64_t>(first(x, 3), {0, int64_t{39999} * 20000, 2}));
  reduce(x.slice({2, 6}), Operator::plus(), [&](Value i, Value total) { x[i] = 2 * total; });
  EXPECT_EQ(x.select(0).item<int>(), 28);
}

TEST(Reduce, WidensSmallIntegers) {
  REQUIRE_QUICK_TILES();
  EXPECT_EQ(sum(asarray<int8_t>({100, 100, 100})).item<int>(), 300);
  REQUIRE_QUICK_COMPILER();
  EXPECT_TRUE(holds<uint64_t>(sum(asarray(std::vector<uint16_t>(20011, 65535))), {uint64_t{65535} * 20011}));
  EXPECT_TRUE(holds<int64_t>(sum(arange(20011) % 3 == 0), {6671}));
}

TEST(Reduce, KeepsOneAndTwoByteTypes) {
  check_reduction<uint8_t>(random_numbers<uint8_t>(usual_limit(), 0, 256), Operator::plus(), std::plus(), 0);
  REQUIRE_QUICK_COMPILER();
  const auto larger = [](int16_t a, int16_t b) { return std::max(a, b); };
  check_reduction<int16_t>(random_numbers<int16_t>(usual_limit(), -32000, -5), Operator::maximum(), larger, -32768);
}

TEST(Reduce, Multiplies) {
  REQUIRE_QUICK_TILES();
  EXPECT_EQ(prod(empty(0, int8)).item<int>(), 1);
  EXPECT_EQ(prod(asarray<int8_t>({100, -100, 100, 100, 100})).item<int64_t>(), -10'000'000'000);
}

TEST(Reduce, TakesItsLengthFromTheFirstArray) {
  REQUIRE_QUICK_TILES();
  const Reduction scaled({.dtype = float32, .parameters = "float z, float *x, float *y", .map = "z*x[i]*y[i]"});
  const Array x = arange(400, float32);
  EXPECT_NEAR(scaled(0.1, x, x).item<double>(), 2125340, 2125340 * 1e-6);
  EXPECT_ERROR(IndexError, scaled(0.1, x, first(x, 399)), "'y'", "399");
  EXPECT_ERROR(TypeError, scaled(x, x), "3 arguments", "got 2");
  EXPECT_ERROR(TypeError, scaled(0.1, x, arange(400)), "'y'", "int64");
  EXPECT_EQ(scaled(2, first(x, 3), first(x, 3)).item<float>(), 10);
}

template <class T>
void check_extremes() {
  const std::vector<T> values = random_numbers<T>(200000, -1e6, 1e6);
  EXPECT_EQ(min(asarray(values)).template item<T>(), *std::min_element(values.begin(), values.end()));
  EXPECT_EQ(max(asarray(values)).template item<T>(), *std::max_element(values.begin(), values.end()));
}

TEST(Reduce, FindsExtremes) {
  REQUIRE_QUICK_TILES();
  check_extremes<float>();
  REQUIRE_QUICK_COMPILER();
  check_extremes<int32_t>();
  if (device().has_float64) check_extremes<double>();
}

TEST(Reduce, FindsTheMinimumOfASubset) {
  REQUIRE_QUICK_TILES();
  std::vector<float> values = random_numbers<float>(200001, 1, 2);
  std::vector<int32_t> kept;
  float expected = 2;
  for (int k = 0; k < 200001; ++k) {
    if (k % 5 == 0 && k > 0) {
      values[k] = 0;
    } else {
      kept.push_back(k);
      expected = std::min(expected, values[k]);
    }
  }
  ASSERT_EQ(kept.size(), 160001);
  const Array x = asarray(values);
  EXPECT_EQ(min(map([&](Value k) { return x[k]; }, {asarray(kept)})).item<float>(), expected);
}

TEST(Reduce, PassesNanOnFromAnyPosition) {
  for (const int position : {0, 1, 63, 4096, 16384, 20010}) {
    std::vector<float> values = random_numbers<float>(20011, -1, 1);
    values[position] = not_a_number;
    EXPECT_TRUE(std::isnan(min(asarray(values)).item<float>())) << position;
    EXPECT_TRUE(std::isnan(max(asarray(values)).item<float>())) << position;
  }
  EXPECT_EQ(min(asarray({INFINITY})).item<float>(), INFINITY);
  EXPECT_EQ(max(asarray({-INFINITY})).item<float>(), -INFINITY);
}

TEST(Reduce, RefusesWhatHasNoAnswer) {
  REQUIRE_QUICK_TILES();
  EXPECT_ERROR(ValueError, min(empty(0, float32)), "min", "no elements");
  EXPECT_ERROR(ValueError, max(empty({3, 0}, float32)), "max", "(3, 0)");
  EXPECT_ERROR(ValueError, dot(arange(3), arange(4)), "(3,)", "(4,)");
  EXPECT_ERROR(TypeError, sum(asarray(random_matrices(2))), "Matrix");
  EXPECT_ERROR(TypeError, reduce(arange(3), Operator([](Value a, Value b) { return 0.5F * (a + b); }, 0)), "int64");
  EXPECT_ERROR(ValueError, Operator([](Value a, Value) { return a; }, arange(2)), "neutral", "(2,)");
  EXPECT_EQ(sum(arange(4)).item<int>(), 6);
}

TEST(Reduce, DotPromotesAndVdotConjugates) {
  REQUIRE_QUICK_TILES();
  std::vector<DType> types = {float32, complex64};
  if (device().has_float64) types.insert(types.end(), {float64, complex128});
  std::vector<std::vector<Complex>> left, right;
  std::vector<Array> lefts, rights;
  for (const DType dtype : types) {
    lefts.push_back(upload(left.emplace_back(random_complex(dtype, 1)), dtype));
    rights.push_back(upload(right.emplace_back(random_complex(dtype, 2)), dtype));
  }
  for (size_t a = 0; a < types.size(); ++a) {
    for (size_t b = 0; b < types.size(); ++b) {
      if ((compiles_slowly() || is_sim()) && (a != 1 || b != types.size() - 2)) continue;
      SCOPED_TRACE(std::string(types[a].name()) + " with " + std::string(types[b].name()));
      Complex plain, conjugated;
      for (size_t k = 0; k < 200000; ++k) {
        plain += left[a][k] * right[b][k];
        conjugated += std::conj(left[a][k]) * right[b][k];
      }
      const Array product = dot(lefts[a], rights[b]);
      // Bit 0 of a position in `types` says complex, and bit 1 double.
      EXPECT_EQ(product.dtype(), types[a | b]);
      expect_close(product, plain);
      expect_close(vdot(lefts[a], rights[b]), conjugated);
    }
  }
}

TEST(Reduce, KeepsTheOrderOfMatrices) {
  check_reduction(random_matrices(emulates_gpu() ? 300007 : 2100001), matrix_product(), std::multiplies(), identity);
}

TEST(Reduce, FindsTheLastNonNegative) {
  REQUIRE_QUICK_TILES();
  const Reduction last({.dtype = int32, .parameters = "const int *in", .combine = "b >= 0 ? b : a", .neutral = "-1"});
  EXPECT_EQ(last(arange(5000, int32)).item<int>(), 4999);
  EXPECT_EQ(last(empty(0, int32)).item<int>(), -1);

  // Floats take other paths than integers.
  std::vector<float> values = random_numbers<float>(usual_limit(), -20, 1);
  const Operator later([](Value a, Value b) { return where(b >= 0, b, a); }, -1);
  std::replace_if(
      values.begin(), values.end(), [](float x) { return x < 0; }, -1);
  check_reduction(
      values, later, [](float a, float b) { return b >= 0 ? b : a; }, -1.0F);
}

TEST(Reduce, TakesStructsWithFunctionsFromAPreamble) {
  const DType extent = DType::record("Extent", {{"cur_min", int32}, {"cur_max", int32}, {"pad", int32}});
  const Reduction both({.dtype = extent,
                        .parameters = "__global int *x",
                        .map = "extent(x[i], x[i])",
                        .combine = "merge(a, b)",
                        .neutral = "extent(1 << 30, -(1 << 30))",
                        .commutative = true,
                        .options = {.preamble = R"(
    Extent extent(int low, int high) { Extent e; e.cur_min = low; e.cur_max = high; e.pad = 0; return e; }
    Extent merge(Extent a, Extent b) { return extent(min(a.cur_min, b.cur_min), max(a.cur_max, b.cur_max)); })"}});
  const std::vector<int32_t> values = random_numbers<int32_t>(20000, 0, 1e6);
  const Scalar found = both(asarray(values)).item();
  EXPECT_EQ(found.field("cur_min").as<int>(), *std::min_element(values.begin(), values.end()));
  EXPECT_EQ(found.field("cur_max").as<int>(), *std::max_element(values.begin(), values.end()));
}

TEST(Reduce, TakesNestedStructs) {
  check_reduction(random_summaries(usual_limit()), summary_sum().commutative(), std::plus(), no_summary);
}

TEST(Reduce, TakesLargeStructs) {
  REQUIRE_QUICK_COMPILER();
  using Large = Maps<50>;
  check_reduction(Large::random(emulates_gpu() ? 600 : 20011), Large::composition(), std::multiplies(), {1, {}});
}

TEST(Reduce, SumsVectorsLaneByLane) {
  REQUIRE_QUICK_COMPILER();
  const Source points(20011, [](Value i) { return make(DType::vector(float32, 3), {1, cast(i % 2, float32), -2}); });
  EXPECT_THAT((sum(points).item<Vector<float, 3>>()), testing::ElementsAre(20011, 10005, -40022));
}

TEST(Reduce, TakesSourcesWithLoops) {
  for_each_size(20011, [](int64_t n) {
    int64_t expected = 0;
    for (uint64_t i = 0; i < n; ++i) expected += std::bit_width(i);
    EXPECT_EQ(sum(digit_counts(n)).item<int64_t>(), expected);
  });
}

TEST(Reduce, TakesOperatorsWithArguments) {
  REQUIRE_QUICK_TILES();
  const Snippet modular(int64, "long modulus", "a * b % modulus");
  // Wilson's theorem.
  for (const int prime : {101, 20011}) {
    EXPECT_EQ(reduce(arange({1, prime}), Operator(modular, {prime}, 1)).item<int>(), prime - 1);
  }
}

/// The last value alone changes two of the bits.
template <class T, class Combine>
void check_bitwise(const Operator& op, Combine combine, T neutral) {
  const auto usual = static_cast<T>(neutral ^ 0x34), last = static_cast<T>(neutral ^ 0x41);
  std::vector<T> values(usual_limit(), usual);
  values.back() = last;
  const Array x = asarray(values);
  for_each_size(usual_limit(), [&](int64_t n) {
    EXPECT_EQ(reduce(x.slice({x.size() - n, {}}), op).template item<T>(),
              std::accumulate(values.end() - n, values.end(), neutral, combine));
  });
}

TEST(Reduce, CombinesBits) {
  check_bitwise<uint32_t>(Operator::bitwise_and(), std::bit_and(), UINT32_MAX);
  REQUIRE_QUICK_COMPILER();
  check_bitwise<int8_t>(Operator::bitwise_or(), std::bit_or(), 0);
  check_bitwise<int64_t>(Operator::bitwise_xor(), std::bit_xor(), 0);
  EXPECT_TRUE(reduce(asarray({true, true, true}), Operator::bitwise_and()).item<bool>());
  const Array real = empty({}, float32);
  reduce(asarray<uint8_t>({6, 3}), Operator::bitwise_xor(), real);
  EXPECT_EQ(real.item<float>(), 5);
  EXPECT_ERROR(TypeError, reduce(real, Operator::bitwise_or()), "float32");
}

TEST(Reduce, ABuiltInOperatorWorksInTheTypeOfAWiderOutput) {
  REQUIRE_QUICK_COMPILER();
  const Array total = empty({}, int32);
  reduce(asarray<int8_t>({100, 100, 100}), Operator::plus(), total);
  EXPECT_EQ(total.item<int>(), 300);
  EXPECT_TRUE(dot(asarray({true, false}), asarray({true, true})).item<bool>());
}

}  // namespace
}  // namespace treadle::test
