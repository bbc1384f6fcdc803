// Memory runs out at each allocation of a call in turn. Only the pool's limit is lowered, so no device really fills up.

#include <numeric>

#include "runtime/device_state.hpp"
#include "support/data.hpp"

namespace treadle::test {
namespace {

using Arrays = std::vector<Array>;

/// A call, and the arrays that it must leave as they are if it fails.
struct Attempt {
  Arrays inputs;
  std::function<Arrays()> call;
};

std::vector<std::string> contents_of(const Arrays& arrays) {
  std::vector<std::string> contents;
  for (const Array& array : arrays) array.read(contents.emplace_back(array.size() * array.dtype().size(), 0).data());
  return contents;
}

/// What arrays, plans and caches hold.
int64_t held_bytes() {
  Device::current().release_memory();
  return Device::current().memory_usage().in_use;
}

/// While it lives, only so many more allocations succeed.
class Rationing {
 public:
  explicit Rationing(int allocations) { left_ = allocations; }
  Rationing(const Rationing&) = delete;
  ~Rationing() { Device::current().limit_memory(-1); }

 private:
  static void count_down() {
    if (left_-- == 0) Device::current().limit_memory(0);
  }

  static inline int left_ = 0;
  const Override<void (*)()> observer_{detail::Pool::observer, count_down};
};

/// The message of the MemoryError that a call throws with so few allocations, or nothing if they are enough.
std::optional<std::string> error_with(int allocations, const Attempt& attempt) {
  // The queue's own memory and the device's constants are then among the allocations.
  Device::current().release_memory();
  const Rationing rationing(allocations);
  try {
    attempt.call();
    return std::nullopt;
  } catch (const MemoryError& error) {
    return error.what();
  }
}

/// Lets the first allocation of a fresh attempt fail, then the second, and so on. After each failure the inputs must be
/// intact, the same call must give what it does undisturbed, and no memory may be lost. Returns that result.
Arrays exhaust_each_allocation(const std::function<Attempt()>& prepare) {
  const Arrays results = prepare().call();
  const std::vector<std::string> expected = contents_of(results);
  const int64_t held = held_bytes();
  int allocations = 0;
  for (; !testing::Test::HasFailure(); ++allocations) {
    SCOPED_TRACE("after " + std::to_string(allocations) + " allocations");
    {
      const Attempt attempt = prepare();
      const std::vector<std::string> inputs = contents_of(attempt.inputs);
      const auto error = error_with(allocations, attempt);
      if (!error) break;
      EXPECT_THAT(*error, testing::HasSubstr(Device::current().id() + " is out of memory"));
      EXPECT_TRUE(contents_of(attempt.inputs) == inputs) << "the inputs have changed";
      EXPECT_TRUE(contents_of(attempt.call()) == expected) << "the next call gives other results";
    }
    EXPECT_EQ(held_bytes(), held);
  }
  EXPECT_GT(allocations, 0);
  return results;
}

/// The parameter is the length of a line.
class ExhaustedSort : public testing::TestWithParam<int> {
 protected:
  void SetUp() override {
    std::iota(order.begin(), order.end(), 0);
    std::ranges::stable_sort(order, {}, [&](int64_t position) { return keys[position]; });
  }

  std::vector<int> in_order(const std::vector<int>& column) const {
    std::vector<int> sorted;
    for (const int64_t position : order) sorted.push_back(column[position]);
    return sorted;
  }

  const int size = is_sim() ? std::min(GetParam(), 20'011) : GetParam();
  const std::vector<int> keys = random_numbers<int>(size, -1e9, 1e9), values = random_numbers<int>(size, 0, 1e6, 2);
  std::vector<int64_t> order = std::vector<int64_t>(size);
};

INSTANTIATE_TEST_SUITE_P(, ExhaustedSort, testing::Values(100, 70'001), testing::PrintToStringParamName());

TEST_P(ExhaustedSort, IntoANewArray) {
  const Arrays results = exhaust_each_allocation([&] {
    const Array k = asarray(keys);
    return Attempt{{k}, [=] { return Arrays{argsort(k)}; }};
  });
  EXPECT_TRUE(holds(results[0], order));
}

TEST_P(ExhaustedSort, InPlaceUnderALazyReader) {
  const Arrays results = exhaust_each_allocation([&] {
    const Array k = asarray(keys), v = asarray(values), reader = v + 1;
    return Attempt{{k, v}, [=] {
                     sort_by_key(k, {k, v}, {k, v});
                     return Arrays{k, v, reader};
                   }};
  });
  EXPECT_TRUE(holds(results[0], in_order(keys)));
  EXPECT_TRUE(holds(results[1], in_order(values)));
  EXPECT_EQ(results[2].to_vector<int>()[0], values[0] + 1);
}

TEST_P(ExhaustedSort, InPlaceWithMoreColumnsThanTravel) {
  if (is_sim() && size > 100) GTEST_SKIP() << "the columns are gathered in the same way at any length";
  const Arrays results = exhaust_each_allocation([&] {
    Arrays columns = {asarray(keys)};
    for (int k = 0; k < 7; ++k) columns.push_back(asarray(values));
    const Array reader = columns.back() + 1;
    return Attempt{
        columns, [columns, reader] {
          sort_by_key(columns[0], {columns.begin(), columns.end()}, std::vector<Sink>(columns.begin(), columns.end()));
          return columns;
        }};
  });
  EXPECT_TRUE(holds(results.front(), in_order(keys)));
  EXPECT_TRUE(holds(results.back(), in_order(values)));
}

/// Its body takes each kind of memory that a plan has: uploads, temporaries, signals and results.
class ExhaustedPlan : public testing::Test {
 protected:
  static Arrays add_sums(const Array& x) {
    const Array sums = cumsum(x), uploaded = asarray(std::vector<int>(x.size(), 1));
    x.assign(sums.astype(int32));
    x.assign(x + uploaded);
    return {sum(x), x};
  }

  void check(const Arrays& results) const {
    std::vector<int> expected(size);
    std::inclusive_scan(numbers.begin(), numbers.end(), expected.begin(), std::plus(), 1);
    EXPECT_EQ(results[0].item<int64_t>(), std::accumulate(expected.begin(), expected.end(), int64_t{0}));
    EXPECT_TRUE(holds(results[1], expected));
  }

  static constexpr int size = 20'000;
  const std::vector<int> numbers = random_numbers<int>(size, -50, 50);
};

TEST_F(ExhaustedPlan, WhileItIsRecordedAndBuilt) {
  check(exhaust_each_allocation([&] {
    const Array x = asarray(numbers);
    return Attempt{{x}, [=] { return Plan(add_sums, x)(x); }};
  }));
}

TEST_F(ExhaustedPlan, InItsFirstReplayOnAQueueWithAMisalignedArgument) {
  std::vector<int> padded = numbers;
  padded.insert(padded.begin(), 0);
  const Queue other(Device::current());
  check(exhaust_each_allocation([&] {
    const Plan plan(add_sums, empty(size, int32));
    const Array whole = asarray(padded);
    return Attempt{{whole}, [=] {
                     const Use use(other);
                     return plan(whole.slice({1}));
                   }};
  }));
}

TEST_F(ExhaustedPlan, LeavesItsGeneratorWhereItWas) {
  random::Generator generator(1);
  const auto draw = [&] { return generator.draw(random::Uniform{}, 5, float32); };
  const Plan plan(draw);
  const Arrays results = exhaust_each_allocation([&] {
    generator = random::Generator(7);
    return Attempt{{}, [&] { return plan(); }};
  });
  generator = random::Generator(7);
  EXPECT_TRUE(holds(results[0], draw().to_vector<float>()));
}

TEST_F(ExhaustedPlan, DoesNotFailTheSmallerPlansOfItsQueue) {
  const Array x = asarray(numbers), wide = empty(100 * size, int32);
  const Plan large(add_sums, wide);
  const Use use{Queue(Device::current())};
  const Plan small(add_sums, x);
  // That is room for the results of either, but not for the temporaries of the large one.
  Device::current().limit_memory(held_bytes() + 5 * wide.size());
  EXPECT_ERROR(MemoryError, large(wide), "out of memory");
  EXPECT_NO_THROW(check(small(x)));
  Device::current().limit_memory(-1);
}

class ExhaustedMultipoles : public testing::Test {
 protected:
  void SetUp() override {
    if ((is_sim() || compiles_slowly()) && !is_thorough()) GTEST_SKIP() << "hundreds of plans take long here";
  }

  static Array array_of(const std::vector<double>& numbers) {
    return device().has_float64 ? asarray(numbers) : asarray(std::vector<float>(numbers.begin(), numbers.end()));
  }

  /// Half of them lie in a corner, so that boxes differ in size and every stage has work.
  static Array clustered_points() {
    std::vector<double> coordinates = random_numbers<double>(3 * count, 0, 1);
    for (int k = 0; k < 3 * count / 2; ++k) coordinates[k] /= 4;
    return array_of(coordinates).reshape({count, 3});
  }

  void check(const Arrays& results) const {
    const Array exact = fmm::direct(fmm::Laplace(), points, {charges}).potential;
    const std::vector<float> actual = results[0].astype(float32).to_vector<float>();
    const std::vector<float> expected = exact.astype(float32).to_vector<float>();
    double error = 0, norm = 0;
    for (int k = 0; k < count; ++k)
      error = std::hypot(error, actual[k] - expected[k]), norm = std::hypot(norm, expected[k]);
    EXPECT_LE(error, *options.tol * norm);
  }

  static constexpr int count = 200;
  const Array points = clustered_points(), charges = array_of(random_numbers<double>(count, -1, 1, 2));
  const fmm::Options options{.tol = 1e-2, .leaf_limit = 20};
};

TEST_F(ExhaustedMultipoles, DuringTheSetUp) {
  check(exhaust_each_allocation([&] {
    return Attempt{{points, charges},
                   [&] { return Arrays{fmm::evaluate(fmm::Laplace(), points, {charges}, options).potential}; }};
  }));
}

TEST_F(ExhaustedMultipoles, DuringACallOfAPlan) {
  const fmm::Plan plan(fmm::Laplace(), points, options);
  EXPECT_GT(plan.orders().size(), 3);
  check(exhaust_each_allocation([&] {
    return Attempt{{points, charges}, [&] { return Arrays{plan({charges}).potential}; }};
  }));
}

}  // namespace
}  // namespace treadle::test
