// Transposes, and elementwise work on arrays in other orders than row-major.

#include "array/transfer.hpp"
#include "core/layout.hpp"
#include "reference.hpp"

namespace treadle::test {
namespace {

using Numbers = Host<int>;

/// Through the function, and through a copy of a view.
testing::AssertionResult transposes(const Shape& shape, const std::vector<int>& axes) {
  const Numbers host = Numbers::counting(shape), expected = host.transposed(axes);
  const Array array = host.array();
  testing::AssertionResult result = equals(transpose_copy(array, axes), expected);
  return result ? equals(array.transpose(axes).copy(), expected) << " (a copy)" : result;
}

Array in_fortran_order(const Array& array) { return array.transpose().copy().transpose(); }

TEST(Transpose, ReversesTheAxesByDefault) {
  EXPECT_TRUE(equals(transpose_copy(arange(6, int32).reshape({2, 3})), Numbers{{3, 2}, {0, 3, 1, 4, 2, 5}}));
  const Numbers host = Numbers::counting({2, 3, 4});
  EXPECT_TRUE(equals(transpose_copy(host.array()), host.transposed({2, 1, 0})));
  EXPECT_TRUE(equals(transpose_copy(host.array(), {-1, 0, -2}), host.transposed({2, 0, 1})));
}

TEST(Transpose, TakesNoAxesAndNoElements) {
  REQUIRE_QUICK_TILES();
  EXPECT_TRUE(transposes({}, {}));
  EXPECT_TRUE(transposes({1, 1}, {1, 0}));
  EXPECT_TRUE(transposes({0, 5}, {1, 0}));
  EXPECT_TRUE(transposes(5000, {0}));
}

TEST(Transpose, HasRightEdges) {
  for (const int64_t height : {127, 128, 129, 257}) {
    for (const int64_t width : {127, 128, 129}) EXPECT_TRUE(transposes({height, width}, {1, 0}));
    REQUIRE_QUICK_TILES();
  }
  EXPECT_TRUE(transposes({385, 343}, {1, 0}));
}

TEST(Transpose, TakesShortAxes) {
  REQUIRE_QUICK_TILES();
  for (const int64_t width : {2, 3, 9}) {
    EXPECT_TRUE(transposes({4099, width}, {1, 0}));
    EXPECT_TRUE(transposes({width, 4099}, {1, 0}));
    REQUIRE_QUICK_COMPILER();
  }
  EXPECT_TRUE(transposes({45, 37, 3}, {1, 0, 2}));
  EXPECT_TRUE(transposes({3, 500, 3}, {2, 1, 0}));
  EXPECT_TRUE(transposes({500, 3, 3}, {0, 2, 1}));
  EXPECT_TRUE(transposes({4, 3, 4, 5, 4, 3, 2}, {6, 5, 4, 3, 2, 1, 0}));
}

TEST(Transpose, TakesRandomPermutations) {
  REQUIRE_QUICK_COMPILER();
  std::mt19937 generator(3);
  for (int round = 0; round < 6; ++round) {
    std::vector<int> axes = {0, 1, 2, 3}, extents = {1 + round % 3, 5, 19 + round, 47};
    std::shuffle(axes.begin(), axes.end(), generator);
    std::shuffle(extents.begin(), extents.end(), generator);
    EXPECT_TRUE(transposes({extents.begin(), extents.end()}, axes));
  }
}

TEST(Transpose, TakesElementsOfAnySize) {
  REQUIRE_QUICK_COMPILER();
  const auto bytes = Host<int8_t>::random({70, 67}, 1);
  EXPECT_TRUE(equals(transpose_copy(bytes.array()), bytes.transposed({1, 0})));
  const Host<Matrix> structs{{70, 67}, random_matrices(70 * 67)};
  EXPECT_TRUE(equals(transpose_copy(structs.array()), structs.transposed({1, 0})));
  const Host<Maps<9>> large{{70, 67}, Maps<9>::random(70 * 67)};
  EXPECT_TRUE(equals(transpose_copy(large.array()), large.transposed({1, 0})));
}

TEST(Transpose, FusesLambdasOnBothSides) {
  REQUIRE_QUICK_TILES();
  const Array result = zeros({67, 3, 70}, int32);
  const Source numbers({3, 70, 67}, [](Value i, Value j, Value k) { return cast((i * 70 + j) * 67 + k, int32); });
  EXPECT_EQ(launches_of([&] {
              transpose_copy(numbers, {2, 0, 1}, [&](Value i, Value value) { result[i] += value; });
            }),
            1);
  EXPECT_TRUE(equals(result, Numbers::counting({3, 70, 67}).transposed({2, 0, 1})));
}

TEST(Transpose, WorksInPlace) {
  const Numbers host = Numbers::counting({129, 129});
  const Array array = host.array();
  transpose_copy(array, {}, array);
  EXPECT_TRUE(equals(array, host.transposed({1, 0})));
  array.assign(array.transpose());
  EXPECT_TRUE(equals(array, host));
}

TEST(Transpose, RefusesBadAxesAndShapes) {
  const Array a = zeros({2, 3}, int32);
  EXPECT_ERROR(ValueError, transpose_copy(a, {0, 0}), "transpose", "(0, 0)", "(2, 3)");
  EXPECT_ERROR(IndexError, transpose_copy(a, {0, 2}), "transpose", "axis 2", "(2, 3)");
  EXPECT_ERROR(ValueError, transpose_copy(a, {}, a), "transpose", "(2, 3) and (3, 2)");
}

TEST(Transpose, MovesMoreThan32BitsOfElements) {
  if (!device().prefers_tiles || emulates_gpu()) GTEST_SKIP() << "it needs a GPU";
  constexpr int64_t height = 65601, width = 65599;
  const auto pattern = [](Value i, Value j) { return cast((7 * i + j) % 251, uint8); };
  const Array result = evaluate(Source({height, width}, pattern)).transpose().copy();
  const Source is_wrong({width, height}, [&](Value j, Value i) { return result(j, i) != pattern(i, j); });
  EXPECT_EQ(sum(is_wrong).item<int64_t>(), 0);
}

TEST(MemoryOrder, MixesArraysOfBothOrders) {
  const Numbers host = Numbers::counting({131, 131}), flipped = host.transposed({1, 0});
  Numbers expected = host;
  for (int k = 0; k < 131 * 131; ++k) expected.values[k] += 3 * flipped.values[k] - k % 131;
  const Array a = host.array();
  EXPECT_TRUE(equals(a + 3 * a.transpose() - arange(131, int32), expected));
  REQUIRE_QUICK_TILES();
  a += 3 * a.transpose() - arange(131, int32);
  EXPECT_TRUE(equals(a, expected));
}

TEST(MemoryOrder, WritesOnlyTheElementsOfAView) {
  REQUIRE_QUICK_TILES();
  const Numbers host = Numbers::counting({70, 67});
  const Array whole = zeros({68, 140}, int32), view = whole.slice({1, {}}).slice({{}, {}, -2}, 1).transpose();
  view.assign(host.array());
  std::vector<int> expected(68 * 140);
  for (int k = 0; k < 70 * 67; ++k) expected[(k % 67 + 1) * 140 + 139 - k / 67 * 2] = k;
  EXPECT_TRUE(holds(whole, expected));
}

TEST(MemoryOrder, SnippetsAndLambdasSeeRowMajorIndices) {
  REQUIRE_QUICK_TILES();
  const Numbers host = Numbers::counting({3, 41, 37});
  const Array x = in_fortran_order(host.array()), y = in_fortran_order(zeros(host.shape, int32));
  const Elementwise mark("const int *x, int *y", "if (i % 3) y[i] += x[i] == i");
  std::vector<int> marks(host.values.size());
  for (size_t k = 0; k < marks.size(); ++k) marks[k] = k % 3 != 0;
  mark(x, y);
  EXPECT_TRUE(holds(y, marks));

  const Array in_c_order = zeros(host.shape, int32);
  mark(x, in_c_order);
  EXPECT_TRUE(holds(in_c_order, marks));
  y.assign(Source(host.shape, [](Value i) { return cast(i, int32); }));
  EXPECT_TRUE(equals(y, host));
  evaluate(x, [&](Value i, Value value) { in_c_order[i] = value; });
  EXPECT_TRUE(equals(in_c_order, host));
}

TEST(MemoryOrder, GathersFromTransposedViews) {
  REQUIRE_QUICK_TILES();
  const Numbers host = Numbers::counting({2, 70, 67});
  std::vector<int> expected = host.transposed({0, 2, 1}).values;
  std::rotate(expected.begin(), expected.begin() + 70 * 67, expected.end());
  EXPECT_TRUE(holds(take(host.array().transpose({0, 2, 1}), asarray({1, 0}), 0), expected));
}

/// The route of `to.assign(from)`, as "along / across / crosswise inputs", or "row-major".
std::string route_of(const Array& from, const Array& to) {
  detail::Call call("assign", to.shape());
  const detail::Transfer transfer{call.source(*from.code()), call.sink(*to.code(), {from.dtype()})};
  detail::Footprint footprint(to.shape());
  footprint.add(transfer.out, to.shape(), detail::all_axes_of(to.shape()));
  const detail::Route route(footprint, transfer);
  if (route.is_needless) return "row-major";
  std::string text;
  for (const int direction : {detail::Route::along, detail::Route::across}) {
    for (const int axis : route.directions[direction]) text += std::to_string(axis);
    text += " / ";
  }
  return text + std::to_string(route.crosswise.size());
}

TEST(MemoryOrder, RoutesFollowTheMemory) {
  const auto c = [](const Shape& shape) { return empty(shape, int8); };
  const auto fortran = [&](int64_t i, int64_t j, int64_t k) { return c({k, j, i}).transpose(); };
  EXPECT_EQ(route_of(c(90), c({80, 90})), "row-major");
  EXPECT_EQ(route_of(c({80, 1}), c({80, 90})), "row-major");
  EXPECT_EQ(route_of(c({900, 9}).slice({0, 3}, 1), c({900, 3})), device().prefers_tiles ? "row-major" : "1 / 0 / 0");
  EXPECT_EQ(route_of(c({900, 3, 3}).transpose({0, 2, 1}), c({900, 3, 3})),
            device().prefers_tiles ? "row-major" : "12 / 0 / 0");
  EXPECT_EQ(route_of(c({900, 3}).transpose(), c({3, 900})), "1 / 0 / 1");
  EXPECT_EQ(route_of(fortran(3, 3, 900), fortran(3, 3, 900)), "210 /  / 0");
  EXPECT_EQ(route_of(fortran(50, 60, 70), c({50, 60, 70})), "2 / 0 / 1");
  EXPECT_EQ(route_of(c({50, 60, 3}).transpose({1, 0, 2}), c({60, 50, 3})), "12 / 0 / 1");
}

}  // namespace
}  // namespace treadle::test
