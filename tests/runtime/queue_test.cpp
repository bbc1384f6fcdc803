#include <gmock/gmock.h>

#include <optional>
#include <thread>

#include "runtime/kernels.hpp"
#include "support/errors.hpp"

namespace treadle::test {
namespace {

using testing::ElementsAre;

TEST(Queue, IsChosenByTheInnermostUseOfItsDevice) {
  const Device device = Device::current(), other("sim:wide");
  if (device == other) GTEST_SKIP() << "needs two devices";
  const Queue standard = Queue::current(), queue(device);
  {
    const Use outer(queue);
    const Use inner(other);
    EXPECT_EQ(Device::current(), other);
    EXPECT_EQ(Queue::current(device), queue);
    std::thread([&] { EXPECT_EQ(Queue::current(), standard); }).join();
    const Use innermost(device);
    EXPECT_EQ(Queue::current(), standard);
  }
  EXPECT_EQ(Queue::current(), standard);
}

TEST(Queue, SurvivesUsesThatEndOutOfOrder) {
  const Queue standard = Queue::current(), first(standard.device()), second(standard.device());
  std::optional<Use> outer(first), inner(second);
  outer.reset();
  EXPECT_EQ(Queue::current(), second);
  inner.reset();
  EXPECT_EQ(Queue::current(), standard);
}

TEST(Queue, KeepsTheHostFromRunningFarAheadOfOpenCl) {
  if (!is_opencl(detail::dialect_of(Device::current()))) GTEST_SKIP() << "other devices see to that themselves";
  Buffer buffer = buffer_of({0});
  const detail::Program& program = build("out[i] = in[i] + k;");
  run(program, buffer, buffer, 0);
  for (int k = 0; k < 50; ++k) add_one_slowly(buffer, buffer);
  const Event early = Queue::current().record();
  for (int k = 0; k < 2048; ++k) run(program, buffer, buffer, 1);
  EXPECT_TRUE(early.is_done());
  EXPECT_THAT(values_of(buffer), ElementsAre(50 + 2048));
}

TEST(Event, MarksAndTimesWork) {
  const Queue queue = Queue::current(), other(queue.device());
  Buffer buffer = buffer_of({1});
  const Event start = queue.record();
  add_one_slowly(buffer, buffer);
  const Event end = queue.record();
  other.wait(end);
  other.synchronize();
  EXPECT_TRUE(end.is_done());
  EXPECT_GT(end.seconds_since(start), 0);
}

TEST(Event, OrdersButDoesNotTimeAcrossDevices) {
  const Queue other(Device(Device::current().id() == "cpu" ? "sim" : "cpu"));
  Buffer buffer = buffer_of({1});
  add_one_slowly(buffer, buffer);
  const Event event = Queue::current().record();
  other.wait(event);
  EXPECT_TRUE(event.is_done());
  EXPECT_ERROR(ValueError, other.record().seconds_since(event), "one device");
}

TEST(Ordering, ReadsWaitForAWriteOnAnotherQueue) {
  const Queue first(Device::current()), second(Device::current());
  Buffer shared = buffer_of({1}), a(4), b(4);
  add(a, shared, 0);
  add_one_slowly(shared, shared);
  const Use on_first(first);
  add(a, shared, 10);
  const Use on_second(second);
  add(b, shared, 20);
  EXPECT_THAT(values_of(b), ElementsAre(22));
  EXPECT_THAT(values_of(a), ElementsAre(12));
}

TEST(Ordering, AWriteWaitsForAllReaders) {
  const Queue first(Device::current()), second(Device::current());
  Buffer shared = buffer_of({1}), a(4), b(4);
  for (const auto& [queue, out] : {std::pair(first, &a), std::pair(second, &b)}) {
    const Use use(queue);
    add_one_slowly(*out, shared);
  }
  shared.zero();
  EXPECT_THAT(values_of(shared), ElementsAre(0));
  EXPECT_THAT(values_of(a), ElementsAre(2));
  EXPECT_THAT(values_of(b), ElementsAre(2));
}

TEST(Ordering, OutlivesTheQueueAndItsBuffers) {
  Device::current().release_memory();
  Buffer result(4);
  {
    const Use use{Queue(Device::current())};
    add_one_slowly(result, buffer_of({41}));
  }
  const Buffer reused = buffer_of({-1});
  EXPECT_THAT(values_of(result), ElementsAre(42));
}

TEST(Ordering, HoldsForThreadsWithTheirOwnQueuesOrNone) {
  const Buffer shared = buffer_of({1, 2});
  std::vector<std::jthread> threads;
  for (const int k : {0, 1, 2, 3}) {
    threads.emplace_back([&, k] {
      const Use use(k % 2 == 0 ? Queue(shared.device()) : Queue::current());
      for (int round = 0; round < 50; ++round) {
        Buffer first(8), second(8);
        add(first, shared, k);
        add(second, first, round);
        ASSERT_THAT(values_of(second), ElementsAre(1 + k + round, 2 + k + round));
      }
    });
  }
}

}  // namespace
}  // namespace treadle::test
