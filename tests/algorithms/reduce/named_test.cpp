// NumPy's reductions by name: their types, and their rules for NaN and for no values.

#include "support/axes.hpp"

namespace treadle::test {
namespace {

using testing::ElementsAre;
using testing::FloatNear;
using testing::IsNan;

constexpr double infinity = std::numeric_limits<double>::infinity();

/// As NumPy finds them.
template <class T>
std::vector<int64_t> positions_of_extremes(const Array& array, const std::vector<int>& axes, bool of_largest) {
  const std::vector<T> values = array.to_vector<T>();
  const std::vector<int64_t> steps = indices_along(array.shape(), axes);
  std::vector<int64_t> positions;
  for (const int64_t start : line_starts(array.shape(), axes)) {
    int64_t& best = positions.emplace_back(0);
    for (int64_t k = 1; k < steps.size(); ++k) {
      const T held = values[start + steps[best]], value = values[start + steps[k]];
      if (!std::isnan(held) && (std::isnan(value) || (of_largest ? value > held : value < held))) best = k;
    }
  }
  return positions;
}

template <class T>
void check_positions(const std::vector<T>& choices) {
  std::vector<T> values;
  for (const int choice : random_numbers<int>(2100, 0, static_cast<double>(choices.size())))
    values.push_back(choices[choice]);
  const Array x = shaped(values, {300, 7});
  EXPECT_TRUE(holds(argmin(x, 1), positions_of_extremes<T>(x, {1}, false))) << x.dtype().name();
  EXPECT_TRUE(holds(argmax(x, 1), positions_of_extremes<T>(x, {1}, true))) << x.dtype().name();
}

TEST(NamedReductions, PositionsAreThoseOfTheFirstExtremeOrNan) {
  const auto inf = static_cast<float>(infinity);
  check_positions<float>({0.0F, -0.0F, 0.0F, -0.0F, 1e-45F, -1e-45F, 2, -2, inf, -inf, not_a_number, -not_a_number});
  REQUIRE_QUICK_COMPILER();
  check_positions<uint32_t>({0, 1, INT32_MAX, 1U << 31, UINT32_MAX});
  check_positions<int8_t>({-128, -1, 0, 127});
  check_positions<int64_t>({INT64_MIN, -1, 0, int64_t{1} << 40, INT64_MAX});
  if (device().has_float64) check_positions<double>({0.0, -0.0, -1, 1 + 1e-15, 1, 1, -infinity, not_a_number});
}

TEST(NamedReductions, PositionsSurviveLongLinesAndTransposedViews) {
  REQUIRE_QUICK_COMPILER();
  const std::vector<int> whole = random_numbers<int>(20000, 0, 2500);
  const std::vector<float> values(whole.begin(), whole.end());
  const Array x = shaped(values, {2, 5000, 2});
  EXPECT_TRUE(holds(argmax(x, 1), positions_of_extremes<float>(x, {1}, true)));
  EXPECT_TRUE(holds(argmax(x.transpose({1, 2, 0}), keepdims(0)),
                    positions_of_extremes<float>(x.transpose({1, 2, 0}), {0}, true)));
  EXPECT_TRUE(holds(argmax(x.transpose()), positions_of_extremes<float>(x.transpose(), {0, 1, 2}, true)));
}

TEST(NamedReductions, ExtremesPassNanOn) {
  REQUIRE_QUICK_COMPILER();
  const Array x = shaped<float>({1, not_a_number, 3, -4, 5, 0}, {2, 3});
  EXPECT_THAT(min(x, 0).to_vector<float>(), ElementsAre(-4, IsNan(), 0));
  EXPECT_THAT(max(x, 1).to_vector<float>(), ElementsAre(IsNan(), 5));
}

TEST(NamedReductions, ComplexExtremesGoByRealPartsFirst) {
  REQUIRE_QUICK_COMPILER();
  const auto inf = static_cast<float>(infinity);
  const std::vector<std::complex<float>> values = {
      {1, 5},     {2, -7},           {1, -3},           {2, 4},     {2, 4},      //
      {-inf, 0},  {9, not_a_number}, {not_a_number, 1}, {inf, 0},   {0, 0},      //
      {inf, inf}, {inf, inf},        {inf, inf},        {inf, inf}, {inf, inf},  //
      {0, 1},     {-0.0F, 2},        {-0.0F, 1},        {0, 2},     {0, 1.5}};
  const Array z = shaped(values, {4, 5});
  EXPECT_TRUE(holds<int64_t>(argmin(z, 1), {2, 1, 0, 0}));
  EXPECT_TRUE(holds<int64_t>(argmax(z, 1), {3, 1, 0, 1}));
  EXPECT_THAT(min(z, 1).view(float32).to_vector<float>(), ElementsAre(1, -3, 9, IsNan(), inf, inf, 0, 1));
  EXPECT_THAT(max(z, 1).view(float32).to_vector<float>(), ElementsAre(2, 4, 9, IsNan(), inf, inf, 0, 2));
}

TEST(NamedReductions, MeansAndProductsHaveNumPysTypes) {
  REQUIRE_QUICK_COMPILER();
  const Array bytes = shaped<int8_t>({100, 100, 100, 1, 2, 4}, {2, 3}), x = shaped<float>({1, 2, 6, 4, 4, 7}, {2, 3});
  EXPECT_TRUE(holds<int64_t>(prod(bytes, 1), {1000000, 8}));
  EXPECT_TRUE(holds<float>(x - mean(x, keepdims(1)), {-2, -1, 3, -1, -1, 2}));
  EXPECT_TRUE(holds<std::complex<float>>(mean(asarray<std::complex<float>>({{1, 2}, {3, -6}})), {{2, -2}}));
  REQUIRE_FLOAT64();
  EXPECT_TRUE(holds<double>(mean(bytes, 0), {50.5, 51, 52}));
  EXPECT_TRUE(holds<double>(linalg::vector_norm(bytes, 1, 1), {300, 7}));
}

TEST(NamedReductions, TruthCountsNanAndImaginaryParts) {
  REQUIRE_QUICK_COMPILER();
  const Array x = shaped<float>({0, -0.0F, 0.5, 0, not_a_number, -1}, {3, 2});
  EXPECT_TRUE(holds<bool>(any(x, 1), {false, true, true}));
  EXPECT_TRUE(holds<bool>(all(x, 1), {false, false, true}));
  EXPECT_TRUE(holds<int64_t>(count_nonzero(x, 1), {0, 1, 2}));
  EXPECT_TRUE(holds<int64_t>(count_nonzero(asarray<std::complex<float>>({{0, 1}, {0, 0}, {2, 0}})), {2}));
  EXPECT_FALSE(all(arange(20011) != 20010).item<bool>());
}

TEST(NamedReductions, NormsTakeAnyPower) {
  REQUIRE_QUICK_COMPILER();
  // Their magnitudes are 5, 0, 12 and 1, 2, 2.
  const Array z = shaped<std::complex<float>>({{3, -4}, {0, 0}, {0, 12}, {-1, 0}, {0, 2}, {-2, 0}}, {2, 3});
  const auto expect_norms = [&](double p, float first, float second) {
    EXPECT_THAT(linalg::vector_norm(z, p, 1).to_vector<float>(),
                ElementsAre(FloatNear(first, 1e-5), FloatNear(second, 1e-5)))
        << p;
  };
  expect_norms(2, 13, 3);
  expect_norms(1, 17, 5);
  expect_norms(0, 2, 3);
  expect_norms(3, std::cbrt(1853.0F), std::cbrt(17.0F));
  expect_norms(-1, 0, 0.5);
  expect_norms(infinity, 12, 2);
  expect_norms(-infinity, 0, 1);
  EXPECT_FLOAT_EQ(linalg::vector_norm(asarray({-3.0F, 4.0F})).item<float>(), 5);
}

TEST(NamedReductions, NormsThatTakeNoPowersHaveTheWholeRange) {
  REQUIRE_QUICK_COMPILER();
  const Array z =
      shaped<std::complex<float>>({{3e37F, -4e37F}, {0, 0}, {0, 0}, {3e-30F, 4e-30F}, {0, 0}, {0, 0}}, {2, 3});
  for (const double p : {1.0, infinity}) {
    EXPECT_THAT(linalg::vector_norm(z, p, 1).to_vector<float>(),
                ElementsAre(FloatNear(5e37, 1e32), FloatNear(5e-30, 1e-35)))
        << p;
  }
}

TEST(NamedReductions, SubsetsAreGathered) {
  REQUIRE_QUICK_COMPILER();
  const Array x = asarray({3, 9, -4, 1, 7}), y = asarray({2, 2, 5, 5, 1}), subset = asarray({3, 0, -1, 0});
  EXPECT_EQ(max(gather(x, subset)).item<int>(), 7);
  EXPECT_EQ(dot(gather(x, subset), gather(y, subset)).item<int>(), 5 + 6 + 7 + 6);
}

TEST(NamedReductions, NoValuesFollowNumPy) {
  REQUIRE_QUICK_COMPILER();
  const Array x = zeros({2, 0}, float32);
  EXPECT_TRUE(holds<float>(prod(x, 1), {1, 1}));
  EXPECT_THAT(mean(x, 1).to_vector<float>(), ElementsAre(IsNan(), IsNan()));
  EXPECT_TRUE(holds<float>(linalg::vector_norm(x, infinity, 1), {0, 0}));
  EXPECT_TRUE(holds<bool>(any(x, 1), {false, false}));
  EXPECT_TRUE(holds<bool>(all(x, 1), {true, true}));
  EXPECT_THAT(min(x, 0).shape(), ElementsAre(0));
  EXPECT_THAT(argmax(x, 0).shape(), ElementsAre(0));
  EXPECT_ERROR(ValueError, min(x, 1), "min", "(2, 0)");
  EXPECT_ERROR(ValueError, argmax(x), "argmax", "(2, 0)");
  EXPECT_ERROR(ValueError, linalg::vector_norm(x, -infinity, 1), "norm", "(2, 0)");
}

TEST(NamedReductions, RefuseWhatHasNoAnswer) {
  EXPECT_ERROR(ValueError, argmin(zeros({2, 2, 2}, float32), {0, 1}), "argmin", "one axis", "(0, 1)");
  EXPECT_ERROR(TypeError, argmax(asarray(random_matrices(2))), "argmax", "Matrix");
  EXPECT_ERROR(TypeError, mean(asarray(random_matrices(2))), "mean", "Matrix");
  EXPECT_ERROR(TypeError, dot(asarray(random_matrices(2)), arange(2)), "dot", "Matrix");
  EXPECT_ERROR(ValueError, vdot(zeros({2, 3}, float32), zeros(5, float32)), "(2, 3)", "(5,)");
}

TEST(NamedReductions, ProductsTakeSourcesOfAnyShape) {
  REQUIRE_QUICK_COMPILER();
  const Source doubled({3, 2}, [](Value i) { return 2 * i; });
  EXPECT_EQ(vdot(arange(6).reshape({3, 2}).transpose(), doubled).item<int64_t>(), 2 * (2 + 8 + 3 + 12 + 25));
  EXPECT_TRUE(holds<int8_t>(dot(asarray<int8_t>({100, 100}), asarray<int8_t>({2, 1})), {44}))
      << "it wraps, as in NumPy";
}

TEST(NamedReductions, DotPairsAxesAsNumPyDoes) {
  REQUIRE_QUICK_COMPILER();
  const Array a = arange(4).reshape({2, 2}), b = arange(8).reshape({2, 2, 2});
  EXPECT_TRUE(holds<int64_t>(dot(a, arange(4).select(3)), {0, 3, 6, 9}));
  EXPECT_TRUE(holds<int64_t>(dot(a, a), {2, 3, 6, 11}));
  EXPECT_TRUE(holds<int64_t>(dot(a, b), {2, 3, 6, 7, 6, 11, 26, 31}));
  EXPECT_THAT(dot(a, b).shape(), ElementsAre(2, 2, 2));
  EXPECT_ERROR(ValueError, dot(a, arange(3)), "dot", "(2, 2)", "(3,)");
}

}  // namespace
}  // namespace treadle::test
