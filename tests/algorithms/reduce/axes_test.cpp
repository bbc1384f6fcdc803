#include "support/axes.hpp"

namespace treadle::test {
namespace {

using testing::ElementsAre;

TEST(ReduceAxes, SumsLinesOfEveryShape) {
  // Small whole floats add up exactly in any order.
  const std::vector<int> whole = random_numbers<int>(usual_limit(), -3, 5);
  const std::vector<float> values(whole.begin(), whole.end());
  for_each_line_shape(usual_limit(), [&](const Shape& shape) {
    const Array totals = sum(shaped(values, shape), 1);
    EXPECT_THAT(totals.shape(), ElementsAre(shape[0], shape[2]));
    EXPECT_TRUE(holds(totals, reduced_along(values, shape, {1})));
  });
}

TEST(ReduceAxes, KeepsTheOrderAlongLinesOfEveryShape) {
  REQUIRE_QUICK_TILES();
  const std::vector<Matrix> values = random_matrices(usual_limit());
  const Operator op = matrix_product();
  for_each_line_shape(usual_limit(), [&](const Shape& shape) {
    EXPECT_TRUE(
        holds(reduce(shaped(values, shape), op, 1), reduced_along(values, shape, {1}, identity, std::multiplies())));
  });
}

TEST(ReduceAxes, KeepsRowMajorOrderOverAnySetOfAxes) {
  REQUIRE_QUICK_COMPILER();
  const Shape shape = {3, 9, 2, 5, 4};
  const std::vector<Matrix> values = random_matrices(element_count(shape));
  const Operator op = matrix_product();
  for (const std::vector<int>& axes :
       std::vector<std::vector<int>>{{}, {4, 0}, {1, 2}, {3, 1}, {0, 2, 4}, {0, 1, 3, 4}}) {
    EXPECT_TRUE(holds(reduce(shaped(values, shape), op, axes),
                      reduced_along(values, shape, axes, identity, std::multiplies())));
  }
  const Array turned = shaped(values, {12, 9, 10}).transpose();
  EXPECT_TRUE(holds(reduce(turned, op, {0, 1}),
                    reduced_along(turned.to_vector<Matrix>(), turned.shape(), {0, 1}, identity, std::multiplies())));
}

TEST(ReduceAxes, RandomViewsAgreeWithTheHost) {
  REQUIRE_QUICK_COMPILER();
  const Array elements = asarray(random_numbers<int64_t>(6561, -1e12, 1e12));
  std::mt19937 random(7);
  for (int trial = 0; trial < 14; ++trial) {
    const Array view = random_view(elements, random);
    const std::vector<int> axes = random_axes(view, random);
    EXPECT_TRUE(holds(sum(view, trial % 2 == 0 ? axes : keepdims(axes)),
                      reduced_along(view.to_vector<int64_t>(), view.shape(), axes)))
        << "trial " << trial;
  }
}

TEST(ReduceAxes, KeepsDimsAndCountsFromTheBack) {
  REQUIRE_QUICK_COMPILER();
  const Array x = zeros({2, 3, 4}, float32);
  EXPECT_THAT(sum(x, -1).shape(), ElementsAre(2, 3));
  EXPECT_THAT(sum(x, keepdims(-2)).shape(), ElementsAre(2, 1, 4));
  EXPECT_THAT(sum(x, keepdims({0, 2})).shape(), ElementsAre(1, 3, 1));
  EXPECT_THAT(sum(x.transpose(), keepdims(1)).shape(), ElementsAre(4, 1, 2));
  EXPECT_THAT(sum(x, keepdims()).shape(), ElementsAre(1, 1, 1));
  EXPECT_THAT(sum(x, {2, 0, 1}).shape(), ElementsAre());
  EXPECT_THAT(reduce(x, Operator::plus(), 0).shape(), ElementsAre(3, 4));
  EXPECT_THAT(reduce(x, Operator::plus(), {0}).shape(), ElementsAre(3, 4));
}

template <class Axis>
constexpr bool max_takes = requires(Array x, Axis axis) {
  max(x, axis);
};
static_assert(max_takes<int> && max_takes<int64_t> && !max_takes<float> && !max_takes<double> && !max_takes<bool>);

template <class Values>
constexpr bool norm_takes_axes_for_ord = requires(Values x) {
  linalg::vector_norm(x, {1});
};
static_assert(!norm_takes_axes_for_ord<Array>);

TEST(ReduceAxes, ASourceWithoutArraysRunsWhereItsResultsGo) {
  REQUIRE_QUICK_COMPILER();
  const Array out = zeros(2, int64, Device(is_sim() ? "cpu" : "sim"));
  const Source indices({2, 3}, [](Value i) { return i; });
  reduce(indices, Operator::plus(), 1, out);
  EXPECT_TRUE(holds<int64_t>(out, {3, 12}));
  segmented_reduce(indices, Source(3, [](Value k) { return 2 * k; }), Operator::plus(), out);
  EXPECT_TRUE(holds<int64_t>(out, {1, 5}));
}

TEST(ReduceAxes, StoresIntoAViewAndLeavesItsNeighbours) {
  const Array block = arange(25).reshape({5, 5}).slice({1, 4}).slice({1, 4}, 1), out = full(5, -1, int64);
  reduce(block, Operator::plus(), 0, out.slice({1, 4}));
  EXPECT_TRUE(holds<int64_t>(out, {-1, 33, 36, 39, -1}));
}

TEST(ReduceAxes, MayStoreIntoItsOwnInput) {
  REQUIRE_QUICK_COMPILER();
  const Array x = arange(3000).reshape({1000, 3});
  const std::vector<int64_t> expected = reduced_along(x.to_vector<int64_t>(), x.shape(), {1});
  const Array last_third = x.reshape(3000).slice({2000, 3000});
  reduce(x, Operator::plus(), 1, last_third);
  EXPECT_TRUE(holds(last_third, expected));
}

TEST(ReduceAxes, GivesALambdaTheRowMajorIndexOfEachResult) {
  REQUIRE_QUICK_COMPILER();
  const Array x = arange(60).reshape({3, 4, 5}).transpose(), out = zeros(15, int64);
  reduce(x, Operator::plus(), 1, [&](Value i, Value total) { out[i] += total; });
  EXPECT_TRUE(holds(out, reduced_along(x.to_vector<int64_t>(), x.shape(), {1})));
}

TEST(ReduceAxes, FusesBroadcastExpressions) {
  REQUIRE_QUICK_COMPILER();
  const Array a = arange(70 * 41).reshape({70, 41}), v = arange(41);
  const std::vector<int64_t> products = (a * v).to_vector<int64_t>();
  for (const int axis : {0, 1}) {
    const Array out = empty(a.shape(1 - axis), int64);
    EXPECT_EQ(launches_of([&] { reduce(a * v, Operator::plus(), axis, out); }), 1);
    EXPECT_TRUE(holds(out, reduced_along(products, a.shape(), {axis})));
  }
}

TEST(ReduceAxes, RoundsAnExpressionAsItsComputedForm) {
  REQUIRE_QUICK_COMPILER();
  const Array x = shaped(random_numbers<float>(19200, -1, 1), {4, 60, 80}).slice({1, -1}, 2);
  const Array computed = (x * x).evaluate();
  for (const Axes& axes : {Axes(), Axes(2), Axes({1, 2}), Axes(1)}) {
    EXPECT_TRUE(holds(sum(x * x, axes), sum(computed, axes).to_vector<float>()));
  }
}

TEST(ReduceAxes, TakesSourcesWithLoopsAndLargeStructs) {
  REQUIRE_QUICK_COMPILER();
  const Source digits({40, 300}, [](Value i) -> Value {
    Var count = 0, rest = i;
    while_([&] { return rest > 0; }, [&] { rest >>= 1, count += 1; });
    return count;
  });
  const std::vector<int> counts = evaluate(digits).to_vector<int>();
  const auto maps = Maps<31>::random(900);
  for (const int axis : {0, 1}) {
    EXPECT_TRUE(holds(reduce(digits, Operator::plus(), axis), reduced_along(counts, digits.shape(), {axis})));
    EXPECT_TRUE(holds(reduce(shaped(maps, {20, 45}), Maps<31>::composition(), axis),
                      reduced_along(maps, {20, 45}, {axis}, Maps<31>{1, {}}, std::multiplies())));
  }
}

TEST(ReduceAxes, LongFloatSumsStayAccurate) {
  // One serial chain of these is off by a part in a hundred at a million terms, and in ten thousand at 30000.
  const int64_t length = emulates_gpu() ? 30000 : 1 << 20;
  const double expected = static_cast<double>(length) * 0.1F;
  for (const Array& totals : {sum(full({length, 5}, 0.1F, float32), 0), sum(full({2, length}, 0.1F, float32), 1)}) {
    for (const float total : totals.to_vector<float>()) EXPECT_NEAR(total, expected, 5e-6 * expected);
  }
}

TEST(ReduceAxes, NewShapesCompileNothing) {
  const auto run = [](int64_t rows, int64_t columns) {
    for (const int axis : {0, 1}) sum(zeros({rows, columns}, float32), axis);
  };
  run(9, 70), run(9, 7), run(9, 3), run(9, 2), run(9, 4);
  EXPECT_EQ(new_kernels_of([&] { run(300, 33), run(2, 17000), run(5001, 6); }), 0);
}

TEST(ReduceAxes, RefusesBadAxesAndSinks) {
  const Array x = zeros({2, 3}, float32), out = full(2, 7, float32);
  EXPECT_ERROR(IndexError, sum(x, 2), "sum", "axis 2", "(2, 3)");
  EXPECT_ERROR(IndexError, mean(x, {0, -3}), "mean", "axis -3");
  EXPECT_ERROR(ValueError, max(x, {1, -1}), "max", "(1, -1)", "twice");
  EXPECT_ERROR(ValueError, reduce(x, Operator::plus(), 0, out), "(3,)", "(2,)");
  EXPECT_ERROR(TypeError, reduce(x, Operator::plus(), 1, zeros(2, int32)), "int32", "float32");
  EXPECT_TRUE(holds<float>(out, {7, 7}));
}

TEST(ReduceAxes, SumsMoreThan32BitsOfItems) {
  if (emulates_gpu() || !device().prefers_tiles) GTEST_SKIP() << "the device is too slow";
  constexpr int64_t length = (int64_t{1} << 31) + 5, total = length * (length - 1) / 2;
  const auto position = [&](Value i) { return where(i < length, i, i - length); };
  EXPECT_TRUE(holds<int64_t>(sum(Source({2, length}, position), 1), {total, total}));
  EXPECT_TRUE(holds<int64_t>(sum(Source({length, 2}, [](Value i) { return i >> 1; }), 0), {total, total}));
  EXPECT_TRUE(holds<int64_t>(argmax(Source({length, 2}, [](Value i) { return cast(i > 2 * length - 4, int32); }), 0),
                             {length - 1, length - 2}));
  const Array pairs = reduce(Source({length, 2}, [](Value i) { return cast(i >> 1, uint8); }), Operator::maximum(), 1);
  EXPECT_TRUE(holds<uint8_t>(pairs.slice({length - 6, length}), {255, 0, 1, 2, 3, 4}));
}

}  // namespace
}  // namespace treadle::test
