#pragma once

#include <gmock/gmock.h>

#include <random>
#include <vector>

#include "support/errors.hpp"
#include "treadle/treadle.hpp"

namespace tr = treadle;

namespace treadle::test {

inline const Capabilities& device() { return Device::current().capabilities(); }

/// Sim runs some thousand times slower than a GPU, so tests give it less.
inline bool is_sim() { return Device::current().id().starts_with("sim"); }

/// Seeded numbers from `low` up to, but not including, `high`.
template <class T>
std::vector<T> random_numbers(int64_t count, double low, double high, unsigned seed = 1) {
  std::mt19937_64 generator(seed);
  std::vector<T> numbers(count);
  for (T& number : numbers) {
    const double real = low + (high - low) * 0x1p-53 * static_cast<double>(generator() >> 11);
    number = static_cast<T>(std::is_integral_v<T> ? std::floor(real) : real);
  }
  return numbers;
}

/// Names the first difference, where a matcher would print a million elements.
template <class T>
testing::AssertionResult holds(const Array& array, const std::vector<T>& expected) {
  const std::vector<T> actual = array.to_vector<T>();
  if (actual.size() != expected.size()) {
    return testing::AssertionFailure() << actual.size() << " elements, not " << expected.size();
  }
  if (actual == expected) return testing::AssertionSuccess();
  const auto [got, wanted] = std::mismatch(actual.begin(), actual.end(), expected.begin());
  return testing::AssertionFailure() << "element " << got - actual.begin() << " of " << actual.size() << " is "
                                     << testing::PrintToString(T(*got)) << ", not "
                                     << testing::PrintToString(T(*wanted));
}

/// Changes a setting until the end of the scope.
template <class T>
class [[nodiscard]] Override {
 public:
  Override(T& setting, std::type_identity_t<T> value) : setting_(setting), old_(std::exchange(setting, value)) {}
  Override(const Override&) = delete;
  Override& operator=(const Override&) = delete;
  ~Override() { setting_ = old_; }

 private:
  T& setting_;
  T old_;
};

}  // namespace treadle::test

#define REQUIRE_FLOAT64() \
  if (!treadle::test::device().has_float64) GTEST_SKIP() << "the device has no float64"
