// A program that runs for days must neither grow nor go on compiling.

#include <malloc.h>
#include <unistd.h>

#include <fstream>

#include "support/inputs.hpp"

namespace treadle::test {
namespace {

/// Calls of ten kinds, on arrays whose first elements make operands of any size.
class Workload {
 public:
  static constexpr int calls_per_round = 10;

  explicit Workload(int longest) : numbers_(random_numbers<int>(longest, 0, 50)), totals_(running(numbers_)) {}

  /// No two rounds have the same scalars.
  void run_round(int size) {
    const int k = ++rounds_;
    const Array x = x_.slice({0, size}), y = asarray(numbers_.data(), size, int32), z = empty(size, int32);
    y.assign(y + k);
    subtract_.over(size)(y, k);
    axpy_(k, x, y);
    z.assign(Source(size, [&](Value i) { return y[i] - k * x[i]; }));
    ASSERT_EQ(sum(z).item<int64_t>(), totals_[size - 1]);
    plan_(state_, k);
    (void)cumsum(x);
    (void)generator_.draw(random::Uniform{0, k}, size, float32);
    // Short lines have a network for each power of two, which takes long to compile.
    (void)sort(x_.slice({0, 600 + size % 400}));
  }

 private:
  static void add_thrice(const Array& x, const Scalar& k) {
    for (int step = 0; step < 3; ++step) x.assign(x + k);
  }

  const std::vector<int> numbers_, totals_;
  const Array x_ = asarray(numbers_), state_ = zeros(100, int32);
  const Plan plan_{add_thrice, state_, 0};
  const Kernel subtract_ = [](View y, Value k) { y[index()] -= k; };
  const Elementwise axpy_{"int a, const int *x, int *y", "y[i] += a * x[i]"};
  random::Generator generator_{1};
  int rounds_ = 0;
};

/// The process's memory once the pool and malloc have given back what they can. On sim only the heap counts: kernels
/// take stacks from a fixed set in changing orders, and go on touching new pages of them for a long time.
int64_t process_bytes() {
  synchronize();
  Device::current().release_memory();
  if (is_sim()) return mallinfo2().uordblks;
  malloc_trim(0);
  int64_t all = 0, resident = 0;
  std::ifstream("/proc/self/statm") >> all >> resident;
  return resident * sysconf(_SC_PAGESIZE);
}

/// A sanitizer's allocator keeps what is freed, and finds leaks by itself.
bool has_plain_malloc() { return mallinfo2().arena > 0; }

int calls_to_make() {
  if (is_sim()) return is_thorough() ? 10'000 : 500;
  return compiles_slowly() || !has_plain_malloc() ? 20'000 : 1'000'000;
}

/// The least leak in each call would take 32 MB in a million. A GPU's driver touches its own buffers bit by bit.
int64_t allowed_growth() { return device().prefers_tiles && !is_sim() ? 8 << 20 : 1 << 20; }

TEST(LongRun, KeepsMemoryFlatAndCompilesNothing) {
  const Device current = Device::current();
  const int rounds = calls_to_make() / Workload::calls_per_round, longest = is_sim() ? 5'000 : 20'000;
  Workload workload(longest);
  // Sizes choose among a few kernels, and these need them all.
  for (int size = longest; size > 1; size = size * 2 / 3) workload.run_round(size);
  for (int round = 0; round < rounds / 100; ++round) workload.run_round(100);

  const std::vector<double> exponents = random_numbers<double>(rounds, std::log(2), std::log(longest));
  const int64_t before = process_bytes(), held = current.memory_usage().in_use;
  int64_t most_pooled = 0;
  const int64_t new_kernels = new_kernels_of([&] {
    for (int round = 0; round < rounds && !HasFailure(); ++round) {
      workload.run_round(static_cast<int>(std::exp(exponents[round])));
      const MemoryUsage usage = current.memory_usage();
      most_pooled = std::max(most_pooled, usage.in_use + usage.cached - held);
    }
  });
  const int64_t growth = process_bytes() - before;
  EXPECT_EQ(new_kernels, 0);
  EXPECT_EQ(current.memory_usage().in_use, held);
  // The pool keeps a round's blocks for each class of sizes, and the classes add up to twelve times the largest.
  constexpr int bytes_per_element = 4 + 4 + 8 + 4;
  EXPECT_LE(most_pooled, 12 * bytes_per_element * longest);
  if (has_plain_malloc()) {
    EXPECT_LE(growth, allowed_growth());
  }
}

}  // namespace
}  // namespace treadle::test
