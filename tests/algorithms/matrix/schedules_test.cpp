// The edges of the matrix product's tiles, blocks and splits, with operands in any order.

#include "algorithms/matrix/product.hpp"
#include "reference.hpp"
#include "runtime/launch.hpp"
#include "support/process.hpp"

namespace treadle::test {
namespace {

using detail::matrix::matrix_settings;
using detail::matrix::MatrixSettings;

/// A view of the same values, in some order of memory.
using Arrangement = Array (*)(const Array&);

Array dense(const Array& array) { return array; }
Array by_columns(const Array& array) {
  const std::vector<int> axes = last_two_swapped(array.ndim());
  return array.transpose(axes).copy().transpose(axes);
}
/// Every other element, backwards, of a longer last axis.
Array scattered(const Array& array) {
  Shape shape = array.shape();
  shape.back() = 2 * shape.back() + 1;
  Array view = zeros(shape, array.dtype()).slice({-2, {}, -2}, -1);
  view.assign(array);
  return view;
}

template <class T = float>
testing::AssertionResult multiplies_arranged(const Shape& a_shape, const Shape& b_shape, Arrangement left = dense,
                                             Arrangement right = dense, Arrangement out = dense) {
  const auto a = Host<T>::random(a_shape, 1), b = Host<T>::random(b_shape, 2);
  const Host<T> expected = product_of(a, b);
  const Array result = out(full(expected.shape, 99, dtype_of<T>()));
  matmul(left(a.array()), right(b.array()), result);
  return equals(result, expected) << " of " << to_string(a_shape) << to_string(b_shape);
}

template <class T>
void check_each_tile(std::vector<MatrixSettings::Tile>& tiles) {
  for (const MatrixSettings::Tile& tile : std::vector(tiles)) {
    if (tile.uses_matrix_units && !detail::has_matrix_units(Device::current())) continue;
    if (sizeof(T) * tile.depth * (tile.rows + tile.columns) * 2 > device().local_memory_bytes) continue;
    const Override only(tiles, {tile});
    const int64_t m = tile.rows, n = tile.columns, k = tile.depth;
    EXPECT_TRUE(multiplies_arranged<T>({m + 4, 2 * k + 4}, {2 * k + 4, n + 4}));
    if (sizeof(T) > 4) continue;
    EXPECT_TRUE(multiplies_arranged<T>({m, k}, {k, n}));
    EXPECT_TRUE(multiplies_arranged<T>({m + 1, k - 1}, {k - 1, n - 1}, by_columns, by_columns));
    EXPECT_TRUE(multiplies_arranged<T>({m - 1, k + 1}, {k + 1, n + 1}, by_columns, by_columns));
  }
}

TEST(MatmulSchedules, EachTileHasRightEdges) {
  if (!device().prefers_tiles) GTEST_SKIP() << "the device has no tiles";
  REQUIRE_QUICK_COMPILER();
  check_each_tile<float>(matrix_settings().tiles[0]);
  REQUIRE_FLOAT64();
  check_each_tile<double>(matrix_settings().tiles[1]);
  check_each_tile<std::complex<double>>(matrix_settings().tiles[2]);
}

TEST(MatmulSchedules, BlocksHaveRightEdges) {
  if (device().prefers_tiles) GTEST_SKIP() << "the device has no blocks";
  const int64_t height = matrix_settings().block_rows, width = matrix_settings().block_row_bytes / 4;
  const int64_t depth = matrix_settings().block_depth;
  for (const int64_t step : {-1, 0, 1}) {
    for (const Arrangement order : {dense, by_columns}) {
      EXPECT_TRUE(multiplies_arranged({height + step, 3}, {3, width + step}, order, order));
      EXPECT_TRUE(multiplies_arranged({36 + step, 2 * depth + step}, {2 * depth + step, 32 + step}, order, order));
    }
  }
}

TEST(MatmulSchedules, OperandsAndResultTakeAnyOrder) {
  EXPECT_TRUE(multiplies_arranged({36, 20}, {20, 40}, by_columns, by_columns, dense));
  REQUIRE_QUICK_TILES();
  EXPECT_TRUE(multiplies_arranged({36, 20}, {20, 40}, dense, by_columns, by_columns));
  EXPECT_TRUE(multiplies_arranged({2, 36, 20}, {2, 20, 40}, scattered, scattered, scattered));
}

TEST(MatmulSchedules, AnUnalignedViewGetsNoWideLoads) {
  REQUIRE_QUICK_TILES();
  const Arrangement shifted = [](const Array& array) {
    Array view = zeros(array.size() + 1, array.dtype()).slice({1, {}}).reshape(array.shape());
    view.assign(array);
    return view;
  };
  EXPECT_TRUE(multiplies_arranged({36, 20}, {20, 40}, shifted, shifted, shifted));
}

TEST(MatmulSchedules, ThinProductsTakeEitherOrder) {
  for (const int64_t terms : {31, 32, 33, 257, 1100}) {
    for (const Arrangement order : {dense, by_columns}) {
      EXPECT_TRUE(multiplies_arranged({9, terms}, terms, order));
      EXPECT_TRUE(multiplies_arranged({41, terms}, terms, order));
    }
    REQUIRE_QUICK_TILES();
  }
  EXPECT_TRUE(multiplies_arranged({2049, 5}, 5, by_columns));
  EXPECT_TRUE(multiplies_arranged({3, 40}, {40, 300}));
}

TEST(MatmulSchedules, LongSumsAreSplitAndReachTheSinkOnce) {
  REQUIRE_QUICK_TILES();
  const Override sooner(matrix_settings().least_chunked_stretch, 64);
  for (const auto& [side, terms] : {std::pair(17, 1001), std::pair(2, 20001)}) {
    const auto a = Host<float>::random({side, terms}, 1), b = Host<float>::random({terms, side}, 2);
    const Array left = a.array(), right = b.array(), total = zeros({side, side}, float32);
    EXPECT_GT(launches_of([&] { matmul(left, right, [&](Value i, Value sum) { total[i] += sum; }); }), 1);
    EXPECT_TRUE(equals(total, product_of(a, b)));
  }
}

TEST(MatmulSchedules, RandomShapesMatchTheReference) {
  REQUIRE_QUICK_TILES();
  std::mt19937 generator(5);
  // Odd extents share their kernels.
  const auto odd = [&](int64_t most) { return 2 * static_cast<int64_t>(generator() % (most / 2)) + 3; };
  const int64_t most = is_sim() ? 40 : 150;
  for (int round = 0; round < 12; ++round) {
    const int64_t count = odd(2), m = odd(most), n = odd(most), k = odd(most);
    EXPECT_TRUE(multiplies_arranged({count, m, k}, {count, k, n}));
  }
}

TEST(MatmulSchedules, RoundingIsSmallAndRepeats) {
  constexpr int64_t side = 21, terms = 301;
  const Host<float> a{{side, terms}, random_numbers<float>(side * terms, 0, 1, 1)};
  const Host<float> b{{terms, side}, random_numbers<float>(side * terms, 0, 1, 2)};
  const Host<double> exact = product_of(Host<double>{a.shape, {a.values.begin(), a.values.end()}}, b);
  const std::vector<float> result = matmul(a.array(), b.array()).to_vector<float>();
  for (size_t k = 0; k < result.size(); ++k) ASSERT_NEAR(result[k] / exact.values[k], 1, 2e-6);
  EXPECT_TRUE(begins(matmul(a.array(), b.array()), result));
}

TEST(MatmulSchedules, BitsDoNotDependOnTheNumberOfThreads) {
  if (Device::current().id() != "cpu") GTEST_SKIP() << "the device has no threads of ours";
  const Array values = asarray(random_numbers<float>(300 * 700, -1, 1));
  std::string bits;
  for (const int64_t side : {300, 21, 1}) {
    for (const float sum : matmul(values.reshape({side, -1}), values.reshape({-1, side})).to_vector<float>())
      bits.append(reinterpret_cast<const char*>(&sum), sizeof sum);
  }
  const std::string expected = "bits " + std::to_string(std::hash<std::string>()(bits)) + ".";
  if (is_child()) {
    std::puts(expected.c_str());
    return;
  }
  for (const char* threads : {"1", "7"})
    EXPECT_THAT(Child({{"TREADLE_THREADS", threads}}).output(), testing::HasSubstr(expected));
}

TEST(MatmulSchedules, BlocksFitNarrowVectorsAndLittleLocalMemory) {
  if (Device::current().id() != "cpu") GTEST_SKIP() << "it poses as other processors";
  auto& posed = const_cast<Capabilities&>(device());
  const Override little(posed.local_memory_bytes, 32 << 10);
  for (const int bytes : {16, 32}) {
    const Override narrow(posed.simd_bytes, std::min(bytes, posed.simd_bytes));
    EXPECT_TRUE(multiplies_arranged({151, 130}, {130, 99}));
    EXPECT_TRUE(multiplies_arranged<std::complex<double>>({71, 130}, {130, 39}));
  }
}

TEST(MatmulSchedules, NewSizesCompileNothing) {
  ASSERT_TRUE(multiplies_arranged({21, 9}, {9, 19}));
  EXPECT_EQ(new_kernels_of([] { EXPECT_TRUE(multiplies_arranged({23, 13}, {13, 27})); }), 0);
}

}  // namespace
}  // namespace treadle::test
