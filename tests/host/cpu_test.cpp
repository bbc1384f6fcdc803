#include <sched.h>
#include <sys/wait.h>
#include <unistd.h>

#include <atomic>
#include <latch>

#include "host/rig.hpp"
#include "runtime/backends/host/machine.hpp"
#include "runtime/backends/host/thread_pool.hpp"

namespace treadle::test {
namespace {

using detail::host::ThreadPool;
using detail::host::usable_threads;
using testing::Each;

/// How often a loop visits each index.
std::vector<int> visits(ThreadPool& pool, int count, int longest) {
  std::vector<int> counts(count);
  pool.run(count, longest, [&](int64_t first, int64_t end) {
    for (int64_t k = first; k < end; ++k) ++std::atomic_ref(counts[k]);
  });
  return counts;
}

/// Returns only if `threads` threads are in the loop at once.
void meet(ThreadPool& pool, int threads) {
  std::latch all(threads);
  pool.run(threads, 1, [&](int64_t, int64_t) { all.arrive_and_wait(); });
}

TEST(ThreadPool, VisitsEveryIndexOnce) {
  for (const int threads : {1, 2, 3, 9}) {
    ThreadPool pool(threads);
    for (int count = 1; count < 200; ++count) ASSERT_THAT(visits(pool, count, 1 + count % 7), Each(1));
    EXPECT_THAT(visits(pool, 100'003, 100'003), Each(1));
  }
}

TEST(ThreadPool, WakesEveryWorker) {
  ThreadPool pool(5);
  for (int round = 0; round < 3; ++round) {
    std::this_thread::sleep_for(std::chrono::milliseconds(2));
    std::latch all(5);
    std::atomic<int> guests = 0;
    pool.run(5, 1, [&, caller = std::this_thread::get_id()](int64_t, int64_t) {
      guests += std::this_thread::get_id() != caller;
      all.arrive_and_wait();
    });
    EXPECT_EQ(guests, 4);
  }
}

TEST(ThreadPool, ServesSeveralCallers) {
  ThreadPool pool(3);
  const auto work = [&] {
    for (int count = 1; count < 500; ++count) ASSERT_THAT(visits(pool, count, 4), Each(1));
  };
  const std::jthread second(work), third(work);
  work();
}

TEST(ThreadPool, IsRebuiltInAForkedChild) {
  Rig rig("cpu");
  const auto kernel = rig.build({.body = "x[i] += 1;"});
  const auto x = rig.zeros(1000);
  rig.launch(*kernel, {.groups = 1000}, x);
  const ScopedVariable threads("TREADLE_THREADS", "3");
  const pid_t child = fork();
  if (child == 0) {
    alarm(60);
    meet(ThreadPool::shared(), 3);
    rig.launch(*kernel, {.groups = 1000}, x);
    _exit(rig.read(x) == std::vector(1000, 2) ? 0 : 1);
  }
  int status = -1;
  waitpid(child, &status, 0);
  EXPECT_EQ(status, 0);
}

TEST(ThreadCount, FollowsTheEnvironment) {
  const ScopedVariable unset("TREADLE_THREADS", nullptr), openmp("OMP_NUM_THREADS", "1,4");
  EXPECT_EQ(usable_threads(), 1);
  const ScopedVariable ours("TREADLE_THREADS", "7");
  EXPECT_EQ(detail::open_cpu()->capabilities.compute_units, 7);
  const ScopedVariable wrong("TREADLE_THREADS", "0");
  EXPECT_ERROR(ValueError, detail::open_cpu(), "TREADLE_THREADS");
}

TEST(ThreadCount, FollowsAffinity) {
  const ScopedVariable unset("TREADLE_THREADS", nullptr), openmp("OMP_NUM_THREADS", "many");
  const std::jthread pinned([] {
    cpu_set_t one;
    CPU_ZERO(&one);
    CPU_SET(sched_getcpu(), &one);
    ASSERT_EQ(sched_setaffinity(0, sizeof one, &one), 0);
    EXPECT_EQ(usable_threads(), 1);
  });
}

TEST(Cpu, AGroupMayWaitForTheOneBefore) {
  const TestKernel chain = {.body = R"(
    int before = 0;
    while (group > 0 && !(before = tr_atomic_load(x + group - 1))) tr_pause();
    tr_atomic_store(x + group, before + 1);)"};
  EXPECT_EQ(Rig("cpu").run(chain, {.groups = 300}, 300), tabulate(300, [](int i) { return i + 1; }));
}

TEST(Cpu, ItemsThatHaveReturnedDoNotHoldUpABarrier) {
  const TestKernel leave = {"for (int k = 0; k < item * 3 % 7; ++k) { tr_barrier(); ++x[i]; }", 7, true};
  EXPECT_EQ(Rig("cpu").run(leave, {.groups = 5}, 35), tabulate(35, [](int i) { return i * 3 % 7; }));
}

}  // namespace
}  // namespace treadle::test
