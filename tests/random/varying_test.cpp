#include "reference.hpp"

namespace treadle::test {
namespace {

using random::Distribution, random::Gamma, random::Integers, random::Normal, random::Uniform, random::VonMises;

constexpr int rows = 201;

/// Draws with a column for each pair of parameters. Each must be what those numbers would give in its place.
template <class Family, class T>
void expect_columns(const std::vector<T>& firsts, const std::vector<T>& seconds, DType dtype, double tolerance) {
  const auto columns = std::ssize(firsts);
  const auto values_of = [&](const Family& family) {
    const Array array = Generator(8).draw(family, {rows, columns}, dtype);
    return array.template to_vector<T>();
  };
  const std::vector<T> all = values_of({asarray(firsts), asarray(seconds)});
  for (int column = 0; column < columns; ++column) {
    const std::vector<T> expected = values_of({firsts[column], seconds[column]});
    for (size_t k = column; k < all.size(); k += columns) {
      ASSERT_NEAR(all[k], expected[k], tolerance * std::abs(expected[k])) << k;
    }
  }
}

TEST(VaryingParameters, GiveEachElementWhatItsNumbersWould) {
  REQUIRE_QUICK_COMPILER();
  expect_columns<Uniform, float>({4, -1, -4 - 0x1p-20}, {4 + 0x1p-20, 0, -4}, float32, 0);
  expect_columns<Integers, int32_t>({-7, INT32_MIN, -1}, {-6, INT32_MAX, INT32_MAX}, int32, 0);
  expect_columns<Gamma, float>({0.3, 0, 1, 7.5, 1e38}, {2, 1, 0, 3, 1}, float32, 2e-4);
  expect_columns<VonMises, float>({0, 0, 0, 0, 8}, {0, 0.7, 20, 3e38, 1000}, float32, 1e-5);
}

TEST(VaryingParameters, MayBeWhatIsFilledAndFuseInStreams) {
  const Array x = asarray(std::vector<float>{1, -20, 300, 4, 50});
  const std::vector<float> before = x.to_vector<float>();
  const std::vector<double> streamed = doubles_of(evaluate(Generator(8).stream(Normal{x, 2}, 5, float32)));
  Generator(8).fill(Normal{x, 2}, x);
  std::vector<double> expected = doubles_of(Generator(8).draw(Normal{0, 2}, 5, float32));
  for (int k = 0; k < 5; ++k) expected[k] += before[k];
  EXPECT_THAT(doubles_of(x), testing::Pointwise(testing::DoubleNear(1e-4), expected));
  EXPECT_THAT(streamed, testing::Pointwise(testing::DoubleNear(1e-4), expected));
}

TEST(VaryingParameters, AreCheckedByTheDevice) {
  REQUIRE_QUICK_COMPILER();
  const auto draw = [](const Distribution& distribution, DType dtype) {
    (void)Generator(1).draw(distribution, {rows, 3}, dtype);
    synchronize();
  };
  const Array good = asarray({1.0F, 2.0F, 3.0F}), bad = asarray({2.0F, NAN, 4.0F});
  EXPECT_ERROR(ValueError, draw(Gamma{bad, good}, float32), "gamma", "shape", "element");
  EXPECT_ERROR(ValueError, draw(VonMises{good, bad}, float32), "kappa");
  EXPECT_ERROR(ValueError, draw(Uniform{good, asarray({2.0F, 2 + 0x1p-22F, 4.0F})}, float32), "low and high");
  EXPECT_ERROR(ValueError, draw(Integers{asarray({0, 1, 2}), asarray({5, 1, 5})}, int32), "low to high");
  EXPECT_NO_THROW(synchronize());
}

TEST(VaryingParameters, AreCheckedByTheHostWhereItCan) {
  Generator generator(1);
  const Array three = asarray({1.0F, 2.0F, 3.0F});
  EXPECT_ERROR(ValueError, (void)generator.draw(Normal{0, three}, 4, float32), "scale", "(3,)");
  EXPECT_ERROR(ValueError, (void)generator.draw(Normal{three, -1}, 3, float32), "scale is -1");
  EXPECT_ERROR(TypeError, (void)generator.draw(Integers{0, three}, 3, int32), "high", "float32");
  EXPECT_EQ(generator.state().position, 0);
  const random::Stream stream = generator.stream(Normal{three}, 3, float32);
  EXPECT_ERROR(TypeError, Source(3, [&](Value i) { return stream(i); }), "parameters are numbers");
}

}  // namespace
}  // namespace treadle::test
