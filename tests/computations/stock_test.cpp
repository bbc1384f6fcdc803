#include <numbers>

#include "computations/support.hpp"

namespace treadle::test {
namespace {

using Complex = std::complex<float>;

/// The computation with 1 added to an input, and its output negated.
tc::Compiled wrapped(const tc::Computation& plain, const char* input = "input") {
  return plain.connect(input, standard::add(plain[input].type, 1), "output", {{"input", "x"}})
      .connect("output", standard::multiply(plain["output"].type, -1), "input", {{"output", "y"}})
      .compile();
}

template <class... More>
Array result_of(const tc::Compiled& run, const More&... more) {
  const tc::ArrayType& type = run.signature()[0].type;
  Array out = empty(type.shape, type.dtype);
  run(out, more...);
  return out;
}

/// Also checks that the work is one launch, with no temporary.
template <class... More>
Floats floats_of(const tc::Compiled& run, const More&... more) {
  EXPECT_EQ(run.launches(), 1);
  EXPECT_EQ(run.temporary_bytes(), 0);
  return result_of(run, more...).template to_vector<float>();
}

TEST(Stock, Transposes) {
  const tc::ArrayType cube({2, 1, 3}, float32);
  EXPECT_EQ(tc::transpose(cube, {1, 2, 0}).signature()[0].type.shape, Shape({1, 3, 2}));
  EXPECT_EQ(floats_of(wrapped(tc::transpose(cube)), counting(cube)), Floats({-1, -4, -2, -5, -3, -6}));
  const Array square = counting({{2, 2}, float32});
  tc::transpose(square).compile()(square, square);
  EXPECT_TRUE(holds<float>(square, {0, 2, 1, 3}));
}

TEST(Stock, ReducesInOrder) {
  const Operator last([](Value a, Value b) { return where(b == 0, a, b); }, 0);
  EXPECT_EQ(floats_of(wrapped(tc::reduce(table, last, 1)), counting(table)), Floats({-3, -6}));
  EXPECT_EQ(floats_of(wrapped(tc::reduce(table, Operator::plus())), counting(table)), Floats({-21}));
}

TEST(Stock, ReducesOneViewIntoAnother) {
  const Array inner = counting({{5, 5}, float32}).slice({1, 4}).slice({1, 4}, 1), out = counting({5, float32});
  tc::reduce(inner, Operator::plus(), 0).with_layout("output", {}, 4).compile()(out.slice({1, 4}), inner);
  EXPECT_TRUE(holds<float>(out, {0, 33, 36, 39, 4}));
}

/// Shapes on both sides of the edges of tiles. The extents are arguments, so most share their kernels.
TEST(Stock, MatchesLoopsAtAnySize) {
  const std::vector<int> extents = random_numbers<int>(6, 2, 70);
  std::vector<Shape> shapes = {{0, 3}, {1, 1}, {32, 64}, {33, 63}, {65, 129}};
  for (size_t k = 0; k < extents.size(); k += 2) shapes.push_back({extents[k], extents[k + 1]});
  for (const Shape& shape : shapes) {
    SCOPED_TRACE(testing::Message() << shape[0] << " x " << shape[1]);
    const tc::ArrayType type(shape, float32);
    const int64_t size = element_count(shape);
    const std::vector<int> whole = random_numbers<int>(size, -8, 8);
    const Floats values(whole.begin(), whole.end());
    const auto check = [&, x = asarray(values).reshape(shape)](const tc::Computation& plain, const Floats& expected) {
      const tc::Compiled run = wrapped(plain);
      EXPECT_TRUE(holds(result_of(run, x), expected));
      if (size > 5000) {
        EXPECT_EQ(run.launches(), plain.compile().launches());
      }
    };
    Floats transposed(size), running(size);
    float total = 0;
    for (int64_t k = 0; k < size; ++k) {
      running[k] = total += transposed[k % shape[1] * shape[0] + k / shape[1]] = -(values[k] + 1);
    }
    check(tc::transpose(type), transposed);
    check(tc::scan(type, Operator::plus()), running);
    check(tc::reduce(type, Operator::plus()), {total});
  }
}

TEST(Stock, ScansAxesInTheOrderGiven) {
  EXPECT_TRUE(holds<float>(result_of(wrapped(tc::scan(table, Operator::plus(), {1, 0})), counting(table)),
                           {-1, -7, -15, -5, -12, -21}));
  const Array x = counting(row);
  tc::exclusive_scan(x, Operator::plus()).compile()(x, x);
  EXPECT_TRUE(holds<float>(x, {0, 0, 1, 3, 6, 10}));
}

TEST(Stock, TakesNorms) {
  const Array x = asarray<float>({2, -5, -1, 0, -3, 1}).reshape({2, 3});
  const auto near = [](const Floats& values) { return testing::Pointwise(testing::FloatNear(1e-5F), values); };
  EXPECT_THAT(floats_of(wrapped(tc::norm(table, 2, 1)), x), near({-5, -3}));
  EXPECT_THAT(floats_of(tc::norm(table, 3, 1).compile(), x), near({std::cbrt(134.0F), std::cbrt(28.0F)}));
  EXPECT_EQ(floats_of(tc::norm(table, INFINITY).compile(), x), Floats({5}));
  EXPECT_EQ(tc::norm({4, int8}).signature()[0].type.dtype, float64);
}

TEST(Stock, MultipliesMatrices) {
  const Array b = asarray<int8_t>({1, 0, 1, 0, 2, 0});
  const tc::Computation transposed = tc::matmul(table, {{1, 2, 3}, int8}, {.transpose_b = true});
  EXPECT_EQ(floats_of(wrapped(transposed, "a"), counting(table), b.reshape({1, 2, 3})), Floats({-4, -4, -10, -10}));
  const tc::ArrayType a({2, 3, 1, 1}, float32), flat({6, 1, 1}, float32);
  EXPECT_EQ(floats_of(wrapped(tc::matmul(a, flat), "b"), counting(a), counting(flat)),
            Floats({0, -2, -6, -12, -20, -30}));
}

TEST(Stock, RollsAndShifts) {
  const tc::Compiled roll = wrapped(tc::roll(table, -1));
  for (const int64_t shift : {int64_t{1}, int64_t{-5}, INT64_MAX, INT64_MIN})
    EXPECT_EQ(floats_of(roll, counting(table), shift), Floats({-3, -1, -2, -6, -4, -5})) << shift;

  const tc::Compiled shift = tc::fftshift(table).compile();
  const Array x = counting(table);
  EXPECT_EQ(floats_of(shift, x), Floats({5, 3, 4, 2, 0, 1}));
  shift(x, x, true);
  EXPECT_TRUE(holds<float>(x, {4, 5, 3, 1, 2, 0}));
}

TEST(Stock, TransformsInTheDirectionOfEachCall) {
  const tc::ArrayType waves({2, 3}, complex64);
  const std::vector<Complex> values = {{1, 2}, {0, -1}, {3, 0}, {-2, 1}, {0.5F, 0}, {1, 1}};
  const tc::Compiled run = wrapped(tc::fft(waves));
  for (const bool is_inverse : {false, true}) {
    const Array x = asarray(values).reshape({2, 3});
    run(x, x, is_inverse);
    const std::vector<Complex> got = x.to_vector<Complex>();
    for (int k = 0; k < 6; ++k) {
      std::complex<double> sum;
      for (int j = 0; j < 6; ++j) {
        const int sixths = 3 * (j / 3) * (k / 3) + 2 * (j % 3) * (k % 3);
        sum -= std::complex<double>(values[j] + 1.0F) *
               std::polar(is_inverse ? 1.0 / 6 : 1.0, (is_inverse ? 1 : -1) * std::numbers::pi * sixths / 3);
      }
      EXPECT_LT(std::abs(std::complex<double>(got[k]) - sum), 5e-6) << k;
    }
  }
  const tc::Compiled plain = tc::fft(waves).compile();
  EXPECT_EQ(run.launches(), plain.launches());
  EXPECT_EQ(run.temporary_bytes(), plain.temporary_bytes());
}

double oscillator(int n, double x) {
  return std::hermite(n, x) * std::exp(-x * x / 2) /
         std::sqrt(std::ldexp(std::tgamma(n + 1), n) * std::sqrt(std::numbers::pi));
}

TEST(Stock, MakesGridsThatProjectPowersExactly) {
  for (const int order : {1, 2, 3}) {
    const auto [points, weights] = tc::harmonic_grid(8, order);
    ASSERT_EQ(points.size(), 7 * (order + 1) / 2 + 1);
    const auto integrand = [&](double x) {
      return std::pow(oscillator(7, x) + oscillator(2, x), order) * oscillator(7, x);
    };
    double by_grid = 0, by_trapezoids = 0;
    for (size_t k = 0; k < points.size(); ++k) by_grid += weights[k] * integrand(points[k]);
    for (int k = -300; k <= 300; ++k) by_trapezoids += 0.04 * integrand(0.04 * k);
    EXPECT_NEAR(by_grid, by_trapezoids, 1e-13) << order;
  }
  for (const int modes : {1, 2, 3, 1000}) {
    const auto [points, weights] = tc::harmonic_grid(modes);
    double one = 0;
    for (int k = 0; k < modes; ++k) one += weights[k] * std::pow(oscillator(0, points[k]), 2);
    EXPECT_NEAR(one, 1, 1e-14) << modes;
    EXPECT_TRUE(std::ranges::adjacent_find(points, std::greater_equal()) == points.end());
  }
}

TEST(Stock, TransformsToHarmonicModesAndBack) {
  const std::vector<double> x = tc::harmonic_grid(2, 3).points, y = tc::harmonic_grid(3, 3).points;
  const tc::Compiled to_grid = wrapped(tc::harmonic_transform(table, {.order = 3, .inverse = true}));
  EXPECT_EQ(to_grid.launches(), 2);
  const Array samples = result_of(to_grid, counting(table));
  ASSERT_EQ(samples.shape(), Shape({3, 5}));
  const Floats got = samples.to_vector<float>();
  for (int k = 0; k < 15; ++k) {
    double sum = 0;
    for (int mode = 0; mode < 6; ++mode)
      sum -= (mode + 1) * oscillator(mode / 3, x[k / 5]) * oscillator(mode % 3, y[k % 5]);
    EXPECT_NEAR(got[k], sum, 3e-6) << k;
  }

  const Array back = counting(table);
  tc::harmonic_transform(table, {.inverse = true})(back, back);
  tc::harmonic_transform(table)(back, back);
  EXPECT_THAT(back.to_vector<float>(), testing::Pointwise(testing::FloatNear(3e-6F), Floats{0, 1, 2, 3, 4, 5}));
}

TEST(Stock, FillsWithTheNextRandomNumbers) {
  random::Generator generator(5);
  const auto fill = [&] { return tc::random_fill(row, random::Uniform{}, generator); };
  const tc::Compiled plain = fill().compile();
  const tc::Compiled negated =
      fill().connect("output", standard::multiply(row, -1), "input", {{"output", "y"}}).compile();
  for (int call = 0; call < 2; ++call) {
    Floats expected = generator.draw(random::Uniform{}, 6, float32).to_vector<float>();
    EXPECT_EQ(floats_of(plain), expected);
    for (float& value : expected) value = -value;
    EXPECT_EQ(floats_of(negated), expected);
  }
}

TEST(Stock, RefusesBadArgumentsAtOnce) {
  EXPECT_ERROR(IndexError, tc::reduce(table, Operator::plus(), 2), "reduce", "2");
  EXPECT_ERROR(ValueError, tc::scan(table, Operator::plus(), {0, 0}), "scan");
  EXPECT_ERROR(ValueError, tc::transpose(table, {0}), "transpose");
  EXPECT_ERROR(ValueError, tc::norm(table, 0), "p is 0");
  EXPECT_ERROR(ValueError, tc::matmul(table, table), "'a' has 3 columns", "'b' has 2 rows");
  EXPECT_ERROR(ValueError, tc::matmul({{2, 1, 1}, float32}, {{3, 1, 1}, float32}), "batches");
  EXPECT_ERROR(ValueError, tc::fft({0, complex64}), "no points");
  EXPECT_ERROR(ValueError, tc::harmonic_grid(INT64_MAX, INT32_MAX), "8192");
  EXPECT_ERROR(ValueError, tc::harmonic_grid(0), "modes is 0");
  EXPECT_ERROR(TypeError, tc::harmonic_transform({4, int32}), "int32");
  EXPECT_ERROR(ValueError, tc::random_fill(row, random::Normal{0, -1}), "scale");
  EXPECT_ERROR(TypeError, standard::split_complex(row), "complex");
  EXPECT_ERROR(ValueError, standard::broadcast(row, {2, 3}), "(6,)", "(2, 3)");
}

}  // namespace
}  // namespace treadle::test
