#include "array/fixtures.hpp"

// The expected reals are NumPy's, to the last bit.
namespace treadle::test {
namespace {

TEST(Creation, TakesAfterAnotherArray) {
  const Device other(Device::current().id() == "cpu" ? "sim" : "cpu");
  const Array x = counting({2, 1}).transpose();
  EXPECT_TRUE(is(ones(2, int32), 2, {1, 1}));
  EXPECT_TRUE(is(zeros_like(x), {1, 2}, {0, 0}));
  EXPECT_TRUE(is(ones_like(x + 1), {1, 2}, {1, 1}));
  EXPECT_TRUE(is(full_like(empty(2, float32), 7, int32), 2, {7, 7}));
  EXPECT_EQ(empty_like(empty(1, int8, other)).device(), other);
  EXPECT_ERROR(TypeError, full_like(x, 0.5), "int32", "0.5");
}

TEST(Creation, MakesIdentities) {
  EXPECT_TRUE(is(eye(2, int32), {2, 2}, {1, 0, 0, 1}));
  EXPECT_TRUE(is(eye(2, 3, 1, int32), {2, 3}, {0, 1, 0, 0, 0, 1}));
  EXPECT_TRUE(is(eye(3, 2, -2, int32), {3, 2}, {0, 0, 0, 0, 1, 0}));
  EXPECT_TRUE(is(eye(1, 2, 5, int32), {1, 2}, {0, 0}));
  EXPECT_EQ(eye(0).dtype(), float64);
}

TEST(Creation, CountsInStepsAsNumPyDoes) {
  EXPECT_TRUE(holds<int64_t>(arange(5, 0, 1), {}));
  EXPECT_TRUE(holds<int64_t>(arange(INT64_MAX - 3, INT64_MAX, 2), {INT64_MAX - 3, INT64_MAX - 1}));
  EXPECT_TRUE(holds<double>(arange(2.5), {0, 1, 2}));
  EXPECT_TRUE(holds<double>(arange(1, 1.3, 0.1), {1, 1.1, 1.2000000000000002, 1.3000000000000003}));
  EXPECT_TRUE(holds<double>(arange(1, 0, -0.5), {1, 0.5}));
  EXPECT_TRUE(holds<double>(arange(1, 0, 0.5), {}));
  EXPECT_TRUE(holds<double>(arange(1, 2, INFINITY), {1}));
  EXPECT_TRUE(std::signbit(arange(-0.0, 0.5).item<double>()));
  EXPECT_TRUE(holds<float>(arange(0, 1, 0.1, float32).slice({7}), {0.7F, 0.8F, 0.90000004F}));
  EXPECT_ERROR(ValueError, arange(0, 1, 0.0), "steps of 0");
  EXPECT_ERROR(ValueError, arange(0, NAN), "nan");
  EXPECT_ERROR(ValueError, arange(0, 1e30), "1e+30");
  EXPECT_ERROR(TypeError, arange(0, std::complex(1.0, 1.0)), "complex128");
}

TEST(Creation, SpacesNumbersAsNumPyDoes) {
  using Complex = std::complex<double>;
  std::vector<double> expected;
  for (int k = 0; k < 20000; ++k) {
    const volatile double product = k * ((0.3 - -7.1) / 20000);
    expected.push_back(product + -7.1);
  }
  EXPECT_TRUE(holds(linspace(-7.1, 0.3, 20000, Endpoint::excluded), expected));
  expected.push_back(0.3);
  EXPECT_TRUE(holds(linspace(-7.1, 0.3, 20001), expected));
  EXPECT_TRUE(holds(linspace(-7.1, 0.3, 20001, float32), std::vector<float>(expected.begin(), expected.end())));
  EXPECT_TRUE(holds<double>(linspace(2, 3, 1), {2}));
  EXPECT_TRUE(holds<double>(linspace(2, 3, 0), {}));
  EXPECT_TRUE(holds<int32_t>(linspace(-1, 1, 5, int32), {-1, -1, 0, 0, 1}));
  EXPECT_TRUE(holds<double>(linspace(0, 5e-324, 4), {0, 0, 5e-324, 5e-324}));
  EXPECT_TRUE(holds<Complex>(linspace(1, Complex(0, 2), 3), {{1, 0}, {0.5, 1}, {0, 2}}));
  EXPECT_EQ(linspace(0, 1).device(), Device::current());
  EXPECT_ERROR(ValueError, linspace(0, 1, -1), "-1");
  EXPECT_ERROR(TypeError, linspace(0, Complex(0, 1), 3, float32), "float32");
}

TEST(Creation, MakesGrids) {
  const Array x = asarray({1, 2, 3}), y = asarray({10, 20});
  std::vector<Array> grid;
  EXPECT_EQ(peak_bytes_of([&] { grid = meshgrid({x, y}); }), 0);
  x.assign(0);
  EXPECT_TRUE(is(grid[0], {2, 3}, {1, 2, 3, 1, 2, 3}));
  EXPECT_TRUE(is(grid[1], {2, 3}, {10, 10, 10, 20, 20, 20}));
  EXPECT_TRUE(is(meshgrid({x, y}, GridIndexing::ij)[1], {3, 2}, {10, 20, 10, 20, 10, 20}));
  EXPECT_TRUE(is(indices({2, 3}, int32), {2, 2, 3}, {0, 0, 0, 1, 1, 1, 0, 1, 2, 0, 1, 2}));
}

}  // namespace
}  // namespace treadle::test
