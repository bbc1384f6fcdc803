#include "algorithms/indexing/tuning.hpp"
#include "support/inputs.hpp"

namespace treadle::test {
namespace {

template <class T>
T add(T a, T b) {
  if constexpr (std::is_integral_v<T>) {
    return static_cast<T>(static_cast<uint64_t>(a) + static_cast<uint64_t>(b));
  } else {
    return a + b;
  }
}

/// The terms must add up exactly, in any order.
template <class T>
void check_sums(int64_t bins, const std::vector<int>& indices, const std::vector<T>& terms) {
  std::vector<T> expected(bins, T(1));
  const Array totals = asarray(expected);
  for (size_t k = 0; k < indices.size(); ++k) {
    T& total = expected[indices[k] < 0 ? indices[k] + bins : indices[k]];
    total = add(total, terms[k]);
  }
  add_at(totals, asarray(indices), asarray(terms));
  EXPECT_TRUE(holds(totals, expected)) << indices.size() << " terms in " << bins << " bins";
}

std::vector<int> random_indices(int64_t count, int64_t bins) {
  return random_numbers<int>(count, static_cast<double>(-bins), static_cast<double>(bins), bins);
}

TEST(AddAt, AddsEveryRepeatAtEverySize) {
  for_each_size(usual_limit(), [](int64_t size) {
    for (const int64_t bins : {int64_t{7}, size + 1}) {
      check_sums(bins, random_indices(size, bins), random_numbers<int>(size, -2e9, 2e9));
    }
  });
}

TEST(AddAt, HandlesEachNumberOfBinsAndCrowdedOnes) {
  REQUIRE_QUICK_TILES();
  constexpr int64_t size = 150001;
  const auto terms = random_numbers<int>(size, -2e9, 2e9);
  for (const int64_t bins : {1, 256, 257, 1025, 8192, 8193, 100000}) {
    check_sums(bins, random_indices(size, bins), terms);
    check_sums(bins, std::vector(size, -1), terms);
  }
}

TEST(AddAt, CarriesBetweenTheHalvesOfWideIntegers) {
  REQUIRE_QUICK_TILES();
  for (const int64_t bins : {3, 4000})
    check_sums(bins, random_indices(5000, bins), random_numbers<int64_t>(5000, -9e15, 9e15));
}

TEST(AddAt, AddsComplexNumbers) {
  REQUIRE_QUICK_TILES();
  std::vector<std::complex<float>> terms;
  for (const int k : random_numbers<int>(70000, -50, 50)) terms.emplace_back(k, k % 7);
  for (const int64_t bins : {5, 20000}) check_sums(bins, random_indices(70000, bins), terms);
}

TEST(AddAt, WrapsNarrowIntegersAndJoinsBooleans) {
  REQUIRE_QUICK_COMPILER();
  check_sums(501, random_indices(3000, 501), random_numbers<int8_t>(3000, -128, 128));
  const Array flags = asarray({false, true, false, false});
  add_at(flags, asarray(std::vector(256, 2)), true);
  EXPECT_TRUE(holds<bool>(flags, {false, true, true, false}));
}

TEST(AddAt, AddsRowsToAView) {
  REQUIRE_QUICK_TILES();
  const Array a = asarray(std::vector(9, 1.F)).reshape({3, 3});
  add_at(a.slice({1, {}}, 1), asarray({2, 0, 2}), asarray({0.5F, 4.F}));
  EXPECT_TRUE(holds<float>(a, {1, 1.5, 5, 1, 1, 1, 1, 2, 9}));
}

TEST(AddAt, SeesOldElementsWhereArgumentsOverlap) {
  const Array a = asarray({1, 2, 2});
  add_at(a, a, a);
  EXPECT_TRUE(holds<int>(a, {1, 3, 6}));
}

TEST(AddAt, GivesTheSameBitsForAnyNumberOfThreads) {
  if (device().prefers_tiles) GTEST_SKIP() << "floating-point atomics have no fixed order";
  const auto indices = random_numbers<int>(300000, 0, 70000);
  const auto terms = random_numbers<float>(300000, -1, 1);
  // With this many bins, each gets its terms in their order.
  for (const int owners : {1, 8}) {
    const Override fewer(detail::indexing_tuning().most_owners, owners);
    check_sums(70000, indices, terms);
  }
}

TEST(AddAt, RefusesBadIndicesAndArguments) {
  const Array a = asarray({0, 0, 0, 0}), middle = a.slice({1, 3});
  for (const int size : {3, 70000}) {
    std::vector<int> indices(size, 2);
    add_at(middle, asarray(indices), asarray(indices));
    EXPECT_ERROR(IndexError, synchronize(), "add_at: the index 2 ", "length of 2");
  }
  EXPECT_ERROR(TypeError, add_at(a, asarray({0}), 0.5), "add_at", "0.5");
  EXPECT_ERROR(ValueError, add_at(a, asarray({0, 1}), a), "add_at", "(4,)", "(2,)");
  EXPECT_ERROR(TypeError, add_at(zeros(1, matrix_type()), asarray({0}), 1), "add_at", "numbers");
  EXPECT_ERROR(ValueError, add_at(a.imag(), asarray({0}), 1), "add_at", "read-only");
  EXPECT_TRUE(holds<int>(a, {0, 0, 0, 0}));
}

}  // namespace
}  // namespace treadle::test
