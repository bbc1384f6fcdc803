// NumPy's rules, fusion and errors.

#include "array/settings.hpp"
#include "reference.hpp"

namespace treadle::test {
namespace {

using Floats = Host<float>;
using Complex = std::complex<float>;

template <class A = float, class B = A>
testing::AssertionResult multiplies(const Shape& a_shape, const Shape& b_shape) {
  const auto a = Host<A>::random(a_shape, 1);
  const auto b = Host<B>::random(b_shape, 2);
  return equals(matmul(a.array(), b.array()), product_of(a, b)) << " of " << to_string(a_shape) << to_string(b_shape);
}

TEST(Matmul, MultipliesASmallExample) {
  const Array a = asarray<float>({1, 2, 3, 4, 5, 6}).reshape({2, 3}), b = asarray<float>({7, 8, 9, 10, 11, 12});
  EXPECT_TRUE(equals(matmul(a, b.reshape({3, 2})), Floats{{2, 2}, {58, 64, 139, 154}}));
}

TEST(Matmul, DropsTheAxisOfAVector) {
  EXPECT_TRUE(multiplies(7, 7));
  EXPECT_TRUE(multiplies({5, 7}, 7));
  EXPECT_TRUE(multiplies(7, {7, 5}));
  EXPECT_TRUE(multiplies({3, 5, 7}, 7));
  EXPECT_TRUE(multiplies(7, {3, 7, 5}));
}

TEST(Matmul, BroadcastsBatches) {
  REQUIRE_QUICK_TILES();
  EXPECT_TRUE(multiplies({3, 21, 9}, {3, 9, 19}));
  EXPECT_TRUE(multiplies({3, 21, 9}, {9, 19}));
  EXPECT_TRUE(multiplies({1, 21, 9}, {3, 9, 19}));
  EXPECT_TRUE(multiplies({21, 9}, {30, 9, 1}));
  EXPECT_TRUE(multiplies({2, 5, 1, 6, 9}, {2, 1, 7, 9, 3}));
  EXPECT_TRUE(multiplies({700, 3, 3}, {700, 3, 3}));
}

TEST(Matmul, GivesZerosForNoTermsAndNothingForNoElements) {
  const Array result = full({20, 30}, 7, float32);
  matmul(zeros({20, 0}, float32), zeros({0, 30}, float32), result);
  EXPECT_TRUE(holds(result, std::vector<float>(600)));
  EXPECT_TRUE(multiplies(0, 0));
  EXPECT_TRUE(multiplies({0, 4}, {4, 5}));
  EXPECT_TRUE(multiplies({3, 4}, {4, 0}));
  EXPECT_TRUE(multiplies({0, 3, 4}, {1, 4, 5}));
}

TEST(Matmul, TakesComplexNumbers) {
  REQUIRE_QUICK_TILES();
  EXPECT_TRUE((multiplies<Complex>({35, 20}, {20, 38})));
  EXPECT_TRUE((multiplies<Complex>({9, 70}, 70)));
  REQUIRE_QUICK_COMPILER();
  EXPECT_TRUE((multiplies<float, Complex>({35, 21}, {21, 37})));
  EXPECT_TRUE((multiplies<Complex, float>({35, 21}, {21, 37})));
}

TEST(Matmul, TakesDoubles) {
  REQUIRE_FLOAT64();
  REQUIRE_QUICK_TILES();
  EXPECT_TRUE((multiplies<double>({35, 20}, {20, 38})));
  REQUIRE_QUICK_COMPILER();
  EXPECT_TRUE((multiplies<float, double>({35, 21}, {21, 37})));
  EXPECT_TRUE((multiplies<std::complex<double>>({35, 21}, {21, 37})));
  EXPECT_EQ(matmul(zeros(2, int32), zeros(2, float32)).dtype(), float64);
}

TEST(Matmul, WrapsIntegersInTheirCommonType) {
  REQUIRE_QUICK_COMPILER();
  auto a = Host<int>::random({19, 40}, 1), b = Host<int>::random({40, 21}, 2);
  for (int& value : a.values) value *= 31;
  const std::vector<int> exact = product_of(a, b).values;
  EXPECT_TRUE(
      holds(matmul(a.array().astype(int8), b.array().astype(int8)), std::vector<int8_t>(exact.begin(), exact.end())));

  auto large = Host<int64_t>::random({19, 40}, 3);
  for (int64_t& value : large.values) value *= (int64_t{1} << 52) + 1;
  EXPECT_TRUE(equals(matmul(large.array(), b.array()), product_of(large, b)));
}

TEST(Matmul, AsksWhetherAnyPairOfBooleansHolds) {
  REQUIRE_QUICK_COMPILER();
  // 256 true terms would wrap to false in a byte.
  const Array a = arange(3 * 256, int32).reshape({3, 256});
  EXPECT_TRUE(holds(matmul((a < 256) | (a == 700), full(256, true, bool_)), std::vector{true, false, true}));
}

TEST(Matmul, KeepsNanAndInfinityToTheirRowsAndColumns) {
  Floats a{{21, 9}, std::vector<float>(21 * 9, 1)}, b{{9, 19}, std::vector<float>(9 * 19, 1)};
  a.values.back() = INFINITY;
  b.values.back() = NAN;
  const std::vector<float> result = matmul(a.array(), b.array()).to_vector<float>();
  for (int k = 0; k < 21 * 19; ++k) {
    ASSERT_THAT(result[k], testing::NanSensitiveFloatEq(k % 19 == 18 ? NAN : k / 19 == 20 ? INFINITY : 9)) << k;
  }
}

TEST(Matmul, FusesExpressionsOfViewsIntoOneLaunch) {
  REQUIRE_QUICK_TILES();
  const auto a = Host<Complex>::random({20, 35}, 1), b = Host<Complex>::random({20, 38}, 2);
  auto adjoint = a.transposed({1, 0});
  for (Complex& value : adjoint.values) value = 2.0F * std::conj(value);
  const Array left = a.array(), right = b.array(), result = empty({35, 38}, complex64);
  const Override lazily(detail::settings().eager, false);
  EXPECT_EQ(launches_of([&] { matmul(2 * conj(left.transpose()), right, result); }), 1);
  EXPECT_TRUE(equals(result, product_of(adjoint, b)));
}

TEST(Matmul, GathersThroughLambdasAndScattersThroughSinks) {
  REQUIRE_QUICK_TILES();
  const Floats table = Floats::random({7, 20}, 1), b = Floats::random({36, 20}, 2);
  const std::vector<int> picks = random_numbers<int>(33, 0, 7);
  Floats gathered{{33, 20}, {}};
  for (const int row : picks)
    gathered.values.insert(gathered.values.end(), &table.values[row * 20], &table.values[row * 20] + 20);
  std::vector<float> expected = product_of(gathered, b.transposed({1, 0})).values;
  std::reverse(expected.begin(), expected.end());
  for (float& value : expected) value += 5;

  const Array rows = table.array(), chosen = asarray(picks), right = b.array(), total = full(33 * 36, 5, float32);
  matmul(Source({33, 20}, [&](Value i, Value k) { return rows(chosen[i], k); }),
         Source({36, 20}, [&](Value flat) { return right[flat]; }),
         [&](Value i, Value sum) { total[33 * 36 - 1 - i] += sum; }, {.transpose_b = true});
  EXPECT_TRUE(holds(total, expected));
}

TEST(Matmul, TransposesTheLastTwoAxesOfEitherOperand) {
  const Floats a = Floats::random({2, 5, 3}, 1), b = Floats::random({4, 5}, 2), vector = Floats::random(5, 3);
  const MatmulOptions both{.transpose_a = true, .transpose_b = true};
  EXPECT_TRUE(equals(matmul(a.array(), b.array(), both), product_of(a.transposed({0, 2, 1}), b.transposed({1, 0}))));
  EXPECT_TRUE(equals(matmul(vector.array(), b.array(), both), product_of(vector, b.transposed({1, 0}))));
}

TEST(Matmul, ReadsOldElementsWhenTheResultOverlaps) {
  const Floats a = Floats::random({69, 69}, 1);
  const Array array = a.array();
  matmul(array, array, array);
  EXPECT_TRUE(equals(array, product_of(a, a)));
}

TEST(Matmul, RefusesBadInputAndLeavesTheResultAlone) {
  const Array a = zeros({2, 3}, float32), result = full({2, 2}, 7, int32);
  EXPECT_ERROR(ValueError, matmul(a, a), "matmul", "(2, 3) and (2, 3)", "3 columns", "2 rows");
  EXPECT_ERROR(ValueError, matmul(a, zeros({3, 4}, float32), {.transpose_b = true}), "(3, 4) transposed");
  EXPECT_ERROR(ValueError, matmul(a, 2.0F), "matmul", "(2, 3) and ()", "*");
  EXPECT_ERROR(ValueError, matmul(zeros({2, 1, 1}, int8), zeros({3, 1, 1}, int8)), "(2, 1, 1) and (3, 1, 1)");
  EXPECT_ERROR(TypeError, matmul(empty(2, matrix_type()), empty(2, int8)), "matmul", "numbers", "int8");
  EXPECT_ERROR(ValueError, matmul(a, zeros({3, 4}, float32), a), "matmul", "(2, 3) and (2, 4)");
  EXPECT_ERROR(TypeError, matmul(a, a.transpose(), result), "matmul", "int32", "float32");
  EXPECT_TRUE(holds(result, std::vector{7, 7, 7, 7}));
}

TEST(Matmul, CountsMoreThan32BitsOfTermsAndElements) {
  if (!device().prefers_tiles || emulates_gpu()) GTEST_SKIP() << "it needs a GPU";
  constexpr int64_t terms = (int64_t{1} << 32) + 5, side = 65600;
  const Source ones(terms, [](Value) { return cast(1, int64); }), odd(terms, [](Value k) { return k & 1; });
  EXPECT_EQ(matmul(ones, odd).item<int64_t>(), terms / 2);

  const Array numbers = arange(side, int32), result = empty({side, side}, int32);
  matmul(numbers.reshape({side, 1}), (numbers % 1000).reshape({1, side}), result);
  const Source is_wrong({side, side}, [&](Value i, Value j) { return result(i, j) != i * (j % 1000); });
  EXPECT_EQ(sum(is_wrong).item<int64_t>(), 0);
}

}  // namespace
}  // namespace treadle::test
