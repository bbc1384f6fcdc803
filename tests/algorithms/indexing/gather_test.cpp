#include "numbered.hpp"

namespace treadle::test {
namespace {

using testing::ElementsAre;

template <class T>
void check_subset_reductions() {
  const auto x = random_numbers<T>(200000, -1e6, 1e6);
  std::vector<int> subset;
  for (int k = 0; k < 200000; ++k) {
    if (k == 0 || k % 5 != 0) subset.push_back(k);
  }
  ASSERT_EQ(subset.size(), 160001);
  // The extremes of all the values lie outside the subset.
  std::vector<T> planted = x;
  planted[5] = -2e6, planted[10] = 2e6;
  const auto [least, greatest] = std::ranges::minmax(subset, {}, [&](int k) { return x[k]; });
  const Source chosen = gather(asarray(planted), asarray(subset));
  EXPECT_EQ(min(chosen).item<T>(), x[least]);
  EXPECT_EQ(max(chosen).item<T>(), x[greatest]);
}

TEST(Gather, GivesTheExtremesOfASubset) {
  REQUIRE_QUICK_TILES();
  check_subset_reductions<float>();
  if (emulates_gpu() || compiles_slowly()) return;
  check_subset_reductions<int>();
  if (device().has_float64) check_subset_reductions<double>();
}

TEST(Gather, FusesADotProductOverASubset) {
  REQUIRE_QUICK_TILES();
  const auto xs = random_numbers<float>(50000, 0, 1, 1), ys = random_numbers<float>(50000, 0, 1, 2);
  const auto subset = random_numbers<int>(40000, 0, 50000);
  double expected = 0;
  for (const int k : subset) expected += static_cast<double>(xs[k]) * ys[k];
  const Array x = asarray(xs), y = asarray(ys), indices = asarray(subset);
  Array total;
  EXPECT_LT(peak_bytes_of([&] { total = sum(gather(x * y, indices)); }), 20000);
  EXPECT_NEAR(total.item<double>(), expected, 1e-5 * expected);

  sum(gather(x * y, asarray({50000})));
  EXPECT_ERROR(IndexError, synchronize(), "gather: the index 50000");
}

TEST(Gather, NestsBroadcastsAndServesSnippets) {
  REQUIRE_QUICK_COMPILER();
  const Array a = asarray({10, 20, 30}), order = asarray({2, 0, 1}), rows = zeros({2, 3}, int32);
  rows.assign(gather(a, gather(order, order)));
  EXPECT_THAT(rows.to_vector<int>(), ElementsAre(20, 30, 10, 20, 30, 10));

  const Array out = zeros({3, 2}, int32);
  const Elementwise twice("const int *x, int *y", "y[i] = 2 * x[i]");
  twice(gather(numbered({3, 2}), order, 0), scatter(out, asarray({1, 2, 0}), 0));
  EXPECT_THAT(out.to_vector<int>(), ElementsAre(4, 6, 8, 10, 0, 2));
}

TEST(Gather, ServesAlgorithmsThatChooseTheirOwnOrder) {
  REQUIRE_QUICK_COMPILER();
  constexpr int rows = 132, columns = 68;
  const auto order = random_numbers<int>(rows, 0, 50);
  std::vector<int> expected;
  std::vector<int64_t> row_sums(rows), column_sums(columns);
  for (int k = 0; k < rows * columns; ++k) {
    expected.push_back(order[k / columns] * columns + k % columns);
    row_sums[k / columns] += expected[k], column_sums[k % columns] += expected[k];
  }
  const Source chosen = gather(numbered({50, columns}), asarray(order), 0);
  EXPECT_TRUE(holds(sum(chosen, 0), column_sums));
  EXPECT_TRUE(holds(sum(chosen, 1), row_sums));
  const Array crosswise = zeros({columns, rows}, int32).transpose(), back = zeros({rows, columns}, int32);
  crosswise.assign(chosen);
  evaluate(crosswise, scatter(back, numbered(rows), 0));
  EXPECT_TRUE(holds(back, expected));
}

TEST(Scatter, TakesTheResultsOfScansAndReductions) {
  REQUIRE_QUICK_TILES();
  const Array out = zeros(5, int32);
  scan(asarray({1, 2, 3}), Operator::plus(), scatter(out, asarray({4, 0, -3})));
  reduce(asarray({4, 5}), Operator::plus(), scatter(out, asarray({-2})));
  EXPECT_TRUE(holds<int>(out, {3, 0, 6, 9, 1}));
}

}  // namespace
}  // namespace treadle::test
