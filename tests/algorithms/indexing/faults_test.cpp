#include "algorithms/faults.hpp"

#include <thread>

#include "core/layout.hpp"
#include "support/data.hpp"

namespace treadle::test {
namespace {

/// Reports each key that is not below the bound.
void check_keys(const Array& keys, int64_t bound) {
  detail::Call call("check_keys", keys.shape());
  const detail::Port in = call.source(*keys.code());
  const detail::Faults faults(call, "the key {} is not below {}");
  const auto limit = call.integer(bound);
  call.launch({"check_keys", detail::divide_up(keys.size(), 64), 64},
              [&] { if_(index() < call.count(), [&] { faults.check(in.at(index()), limit()); }); });
}

TEST(Faults, AreRaisedOnceByEachKindOfSynchronisation) {
  const Array keys = asarray({1, 7, 2}), one = asarray({5});
  const std::function<void()> waits[] = {synchronize, [&] { keys.to_vector<int>(); }, [&] { one.item(); }};
  for (const auto& wait : waits) {
    check_keys(keys, 3);
    EXPECT_ERROR(IndexError, wait(), "check_keys: the key 7 is not below 3");
    EXPECT_NO_THROW(wait());
    check_keys(keys, 8);
    EXPECT_NO_THROW(wait());
  }
}

TEST(Faults, KeepTheFirstAcrossLaterWork) {
  check_keys(asarray({0, -4}), 3);
  check_keys(asarray({9}), 2);
  check_keys(asarray({0}), 2);
  EXPECT_ERROR(IndexError, synchronize(), "key -4 is not below 3");
  EXPECT_NO_THROW(synchronize());
}

TEST(Faults, NameOneValueWholeAmongMany) {
  constexpr uint64_t huge = ~uint64_t{0} - 1;
  check_keys(asarray(std::vector(5000, huge)), int64_t{1} << 40);
  EXPECT_ERROR(IndexError, synchronize(), "key 18446744073709551614 is not below 1099511627776");
  check_keys(asarray({-2}), 1);
  EXPECT_ERROR(IndexError, synchronize(), "key -2 ");
}

TEST(Faults, StayWithTheirQueue) {
  const Array keys = asarray({4});
  const Queue queue(Device::current());
  {
    const Use use(queue);
    check_keys(keys, 4);
    queue.record().wait();
  }
  EXPECT_NO_THROW(synchronize());
  EXPECT_ERROR(IndexError, queue.synchronize(), "key 4");
}

TEST(Faults, DieWithTheirQueue) {
  {
    const Use use{Queue(Device::current())};
    check_keys(asarray({4}), 4);
  }
  const Use use{Queue(Device::current())};
  check_keys(asarray({3}), 4);
  EXPECT_NO_THROW(synchronize());
}

TEST(Faults, ReachOneOfTheThreadsThatShareAQueue) {
  check_keys(asarray({4}), 4);
  std::atomic<int> raised = 0;
  std::vector<std::thread> threads;
  for (int k = 0; k < 4; ++k) {
    threads.emplace_back([&] { raised += static_cast<bool>(throws<IndexError>(synchronize, {"key 4"})); });
  }
  for (std::thread& thread : threads) thread.join();
  EXPECT_EQ(raised, 1);
}

TEST(Faults, OutliveReleasedMemory) {
  check_keys(asarray({4}), 4);
  Device::current().release_memory();
  EXPECT_ERROR(IndexError, synchronize(), "key 4");
}

}  // namespace
}  // namespace treadle::test
