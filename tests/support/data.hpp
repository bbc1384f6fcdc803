#pragma once

#include <gmock/gmock.h>

#include <cstdlib>
#include <cstring>
#include <random>
#include <vector>

#include "core/environment.hpp"
#include "support/errors.hpp"
#include "treadle/treadle.hpp"

namespace tr = treadle;

namespace treadle::test {

inline constexpr float not_a_number = std::numeric_limits<float>::quiet_NaN();

inline const Capabilities& device() { return Device::current().capabilities(); }

inline DType widest_real() { return device().has_float64 ? float64 : float32; }

/// Whether the wider sweeps are asked for.
inline bool is_thorough() { return detail::environment_flag("TREADLE_TEST_ALL"); }

/// Sim runs some thousand times slower than a GPU, so tests give it less.
inline bool is_sim() { return Device::current().id().starts_with("sim"); }

/// Whether a CPU is made to run the schedules of a GPU.
inline bool emulates_gpu() { return is_sim() || std::getenv("TREADLE_SCHEDULE") != nullptr; }

/// OpenCL on a CPU takes up to seconds for a kernel, so tests give it fewer types.
inline bool compiles_slowly() {
  return Device::current().id().starts_with("opencl") && (emulates_gpu() || !device().prefers_tiles);
}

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

/// Whether an array has the bytes of the first elements of `expected`. `T` must have no padding.
template <class T>
testing::AssertionResult begins(const Array& array, const std::vector<T>& expected) {
  const std::vector<T> actual = array.to_vector<T>();
  if (actual.size() > expected.size()) return testing::AssertionFailure() << "too many elements: " << actual.size();
  // NOLINTNEXTLINE(bugprone-suspicious-memory-comparison): the bits of reals must match too
  if (actual.empty() || std::memcmp(actual.data(), expected.data(), actual.size() * sizeof(T)) == 0) {
    return testing::AssertionSuccess();
  }
  size_t k = 0;
  // NOLINTNEXTLINE(bugprone-suspicious-memory-comparison): the bits of reals must match too
  while (std::memcmp(&actual[k], &expected[k], sizeof(T)) == 0) ++k;
  return testing::AssertionFailure() << "element " << k << " of " << actual.size() << " is "
                                     << to_string(Scalar::of(actual[k])) << ", not "
                                     << to_string(Scalar::of(expected[k]));
}

/// The most device memory that `action` takes at once, beyond what was in use before.
inline int64_t peak_bytes_of(const std::function<void()>& action) {
  const Device current = Device::current();
  current.reset_peak_memory();
  const int64_t before = current.memory_usage().in_use;
  action();
  return current.memory_usage().peak - before;
}

inline int64_t launches_of(const std::function<void()>& action) {
  const int64_t before = statistics().launches;
  action();
  return statistics().launches - before;
}

/// The kernels that `action` is the first in this process to need.
inline int64_t new_kernels_of(const std::function<void()>& action) {
  const Statistics before = statistics();
  action();
  const Statistics after = statistics();
  return after.compiles + after.disk_hits - before.compiles - before.disk_hits;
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

#define REQUIRE_QUICK_COMPILER() \
  if (treadle::test::compiles_slowly()) GTEST_SKIP() << "the device gets a subset of the types"
