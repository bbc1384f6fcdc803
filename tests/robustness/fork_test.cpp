// Forks while another thread is inside Treadle.

#include <unistd.h>

#include <latch>
#include <thread>

#include "array/settings.hpp"
#include "runtime/pool.hpp"
#include "support/data.hpp"
#include "support/process.hpp"

namespace treadle::test {
namespace {

/// Their children work on the CPU, since drivers do not survive a fork.
class BusyFork : public testing::Test {
 protected:
  /// Stops the other thread, the first time that it comes here, until the child is done.
  static void stop_here() {
    Stop* const stop = std::exchange(next_stop, nullptr);
    if (stop == nullptr) return;
    stop->reached.count_down();
    stop->released.wait();
  }

  /// Another thread starts the work and stops. A child then does all of it, and at last the thread goes on.
  void fork_within(const std::function<void()>& work) const {
    Stop stop;
    std::thread other([&] {
      const Use use(cpu_);
      next_stop = &stop;
      work();
    });
    stop.reached.wait();
    run_forked([&] {
      alarm(most_seconds);
      work();
    });
    stop.released.count_down();
    other.join();
  }

  static constexpr int most_seconds = 60;
  const Device cpu_{"cpu"};
  const Use use_{cpu_};
  const Array x_ = asarray({1, 2, 3});

 private:
  struct Stop {
    std::latch reached{1}, released{1};
  };

  static inline thread_local Stop* next_stop = nullptr;
};

TEST_F(BusyFork, TracesAUfuncAfresh) {
  const Ufunc twice = [](Value a) {
    stop_here();
    return a + a;
  };
  fork_within([&] { EXPECT_TRUE(holds<int>(twice(x_), {2, 4, 6})); });
}

TEST_F(BusyFork, TracesASinkAfresh) {
  const Array out = empty_like(x_);
  const Sink twice = [&](Value i, Value a) {
    stop_here();
    out[i] = a + a;
  };
  fork_within([&] {
    evaluate(x_, twice);
    EXPECT_TRUE(holds<int>(out, {2, 4, 6}));
  });
}

TEST_F(BusyFork, ComputesALazyArrayAfresh) {
  const Override<bool> lazily(detail::settings().eager, false);
  const Array twice = x_ + x_;
  const Override<void (*)()> at_allocation(detail::Pool::observer, stop_here);
  fork_within([&] { EXPECT_TRUE(holds<int>(twice.evaluate(), {2, 4, 6})); });
}

// These locks are held too briefly to stop a thread within them, so it takes many forks to meet one.
TEST_F(BusyFork, FindsTheTypesAndTheReadersOfAnArrayWhole) {
  const auto work = [&] {
    const std::array readers = {x_ + x_, -x_, x_ * x_};
    EXPECT_EQ(DType::find(DType::array(int32, 7).name()).count(), 7);
  };
  work();
  std::atomic<bool> is_done = false;
  std::thread other([&] {
    while (!is_done) work();
  });
  for (int round = 0; round < 100 && !HasFailure(); ++round) {
    run_forked([&] {
      alarm(most_seconds);
      work();
    });
  }
  is_done = true;
  other.join();
}

}  // namespace
}  // namespace treadle::test
