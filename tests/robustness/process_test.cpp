// Forks and exits, after the layers above the runtime have filled their caches.

#include <latch>
#include <thread>

#include "runtime/launch.hpp"
#include "support/data.hpp"
#include "support/process.hpp"

namespace treadle::test {
namespace {

bool runs_on_host() { return is_host(detail::dialect_of(Device::current())); }

/// Objects of each kind that holds something of a device, with work queued on them.
struct Holdings {
  static constexpr int size = 20'011;

  static void add_three(const Array& x) {
    for (int step = 0; step < 3; ++step) x.assign(x + 1);
  }

  Holdings() {
    const Use use(queue);
    plan(x);
    order = argsort(x);
    event = queue.record();
  }

  /// Goes on from where the last call stopped.
  void advance_and_check() {
    plan(x);
    for (int& number : numbers) number += 3;
    std::vector<int> expected = numbers;
    for (int& number : expected) number += 3;
    EXPECT_TRUE(holds(x, expected));
    EXPECT_TRUE(holds(argsort(x), order.to_vector<int64_t>()));
  }

  std::vector<int> numbers = random_numbers<int>(size, 0, 1e6);
  const Array x = asarray(numbers), lazy = x + x;
  const Plan plan{add_three, x};
  const Queue queue{Device::current()};
  const Profile profile;
  Array order;
  std::optional<Event> event;
};

TEST(Fork, LeavesBothProcessesTheirObjects) {
  const bool is_usable = runs_on_host();
  std::optional<Holdings> holdings(std::in_place);
  run_forked([&] {
    if (is_usable) {
      holdings->advance_and_check();
      run_forked([&] { holdings->advance_and_check(); });
    } else {
      EXPECT_ERROR(DeviceError, holdings->plan(holdings->x), "fork");
      EXPECT_ERROR(DeviceError, (void)sort(holdings->x), "fork");
      EXPECT_ERROR(DeviceError, holdings->event->wait(), "fork");
    }
    holdings.reset();
    const Use cpu(Device("cpu"));
    Holdings().advance_and_check();
  });
  holdings->advance_and_check();
}

TEST(Exit, DestroysStaticObjectsWithWorkInFlight) {
  if (!is_child()) return void(Child({}).output());
  // This is older than all that Treadle and the driver set up, so it is destroyed after them.
  static std::optional<Holdings> early;
  early.emplace();
  static const Holdings late;
  for (int round = 0; round < 10; ++round) early->plan(early->x);
}

TEST(Exit, LetsAStaticDestructorWorkOnTheHost) {
  if (!runs_on_host()) GTEST_SKIP() << "a driver may have shut down by then";
  if (!is_child()) {
    EXPECT_THAT(Child({}).output(), testing::HasSubstr("at exit: 6"));
    return;
  }
  struct Reporter {
    // NOLINTNEXTLINE(bugprone-exception-escape): an error should end the child
    ~Reporter() { std::printf("at exit: %d\n", sum(asarray({1, 2, 3})).item<int>()); }
  };
  static const Reporter reporter;
  Holdings().advance_and_check();
}

TEST(Exit, DoesNotWaitForThreadsAtWorkOnTheHost) {
  if (!runs_on_host()) GTEST_SKIP() << "a driver may shut down under them";
  // LeakSanitizer misses the stack of a thread that is on a fiber at exit, and so takes what it holds for lost.
  if (!is_child()) return void(Child({{"LSAN_OPTIONS", "detect_leaks=0"}}).output());
  static std::latch started(2);
  for (int thread = 0; thread < 2; ++thread) {
    std::thread([] {
      const Holdings holdings;
      started.count_down();
      for (;;) holdings.plan(holdings.x), (void)argsort(holdings.x);
    }).detach();
  }
  started.wait();
}

}  // namespace
}  // namespace treadle::test
