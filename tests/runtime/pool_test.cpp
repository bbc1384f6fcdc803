#include <gmock/gmock.h>

#include "runtime/kernels.hpp"
#include "support/errors.hpp"

namespace treadle::test {
namespace {

using testing::ElementsAre;

constexpr int64_t mebibyte = 1 << 20;

class Pool : public testing::Test {
 protected:
  void SetUp() override { device.release_memory(); }
  void TearDown() override {
    device.limit_memory(-1);
    device.release_memory();
  }

  const Device device = Device::current();
};

TEST_F(Pool, ReusesReportsAndReleases) {
  device.reset_peak_memory();
  const detail::Block* first = Buffer(mebibyte).block();
  EXPECT_THAT(device.memory_usage(), testing::FieldsAre(0, mebibyte, mebibyte));
  {
    const Buffer second(mebibyte - 100);
    EXPECT_EQ(second.block(), first);
    EXPECT_THAT(device.memory_usage(), testing::FieldsAre(mebibyte, 0, mebibyte));
  }
  device.release_memory();
  device.reset_peak_memory();
  EXPECT_THAT(device.memory_usage(), testing::FieldsAre(0, 0, 0));
}

TEST_F(Pool, WastesLittle) {
  for (int64_t bytes = 1; bytes < 100 * mebibyte; bytes += bytes / 3 + 1) {
    const Buffer buffer(bytes);
    const int64_t waste = device.memory_usage().in_use - bytes;
    EXPECT_GE(waste, 0) << bytes;
    EXPECT_LE(waste, std::max<int64_t>(127, bytes / (bytes < 16 * mebibyte ? 8 : 32))) << bytes;
  }
}

TEST_F(Pool, LeavesABlockToItsQueueButNotWithoutBound) {
  const Queue other(device);
  for (int round = 0; round < 20; ++round) {
    Buffer handed_over(1024);
    const Use use(other);
    handed_over.zero();
  }
  EXPECT_GT(device.memory_usage().cached, 1024);
  EXPECT_LE(device.memory_usage().cached, 5 * 1024);
}

TEST_F(Pool, BoundsItsCacheWhileSizesChange) {
  device.limit_memory(64 * mebibyte);
  for (int64_t bytes = 1000; bytes < 20 * mebibyte; bytes += bytes / 10) {
    const Buffer buffer(bytes);
    EXPECT_LE(device.memory_usage().cached, 32 * mebibyte);
  }
  EXPECT_GT(device.memory_usage().cached, 0);
}

TEST_F(Pool, GivesUpItsCacheBeforeFailingAndThenRecovers) {
  device.limit_memory(10 * mebibyte);
  Buffer(6 * mebibyte).zero();
  const Buffer held(8 * mebibyte);
  EXPECT_EQ(device.memory_usage().cached, 0);
  EXPECT_ERROR(MemoryError, Buffer(3 * mebibyte), device.id(), "3.0 MiB", "8.0 MiB", "10.0 MiB", "limit_memory");
  EXPECT_EQ(device.memory_usage().in_use, 8 * mebibyte);
  EXPECT_THAT(values_of(buffer_of({3})), ElementsAre(3));
  device.limit_memory(-1);
  EXPECT_NO_THROW(Buffer(3 * mebibyte));
}

TEST_F(Pool, RecoversWhenTheDriverRunsOut) {
  if (detail::dialect_of(device) != detail::Dialect::cuda) GTEST_SKIP() << "other devices may overcommit";
  Buffer(mebibyte).zero();
  // The driver needs some of the memory itself.
  EXPECT_ERROR(MemoryError, Buffer(device.capabilities().memory_bytes), "out of memory");
  EXPECT_THAT(device.memory_usage(), testing::FieldsAre(0, 0, testing::_));
  EXPECT_THAT(values_of(buffer_of({3})), ElementsAre(3));
}

TEST_F(Pool, NamesTheLimitForOneBuffer) {
  const int64_t limit = device.capabilities().max_buffer_bytes;
  EXPECT_ERROR(MemoryError, Buffer(limit + 1), "one buffer", std::to_string(limit));
  EXPECT_ERROR(MemoryError, Buffer(INT64_MAX), "one buffer");
}

TEST_F(Pool, KeepsSignalMemoryForEachQueue) {
  buffer_of(std::vector<int>(1024, -1));
  const auto signals = detail::signal_memory(device, 100);
  EXPECT_THAT(values_of(*signals), testing::Each(0));
  EXPECT_EQ(detail::signal_memory(device, 200), signals);

  const auto larger = detail::signal_memory(device, 100000);
  EXPECT_GE(larger->size(), 100000);
  EXPECT_THAT(values_of(*larger), testing::Each(0));
  const Use use{Queue(device)};
  EXPECT_NE(detail::signal_memory(device, 100), larger);
}

TEST(SignalMemory, IsClearedAfterADeviceError) {
  const Use use(Device("sim"));
  const auto signals = detail::signal_memory(Device::current(), 4);
  const int index = 1;
  const detail::LaunchArgument arguments[] = {whole(*signals, true), {}, {.scalar = &index}};
  launch(build("out[0] = 7;\nout[tr_checked(k, 1, 0)] = 7;"), {.label = "faulty", .groups = 1, .arguments = arguments});
  EXPECT_THROW(synchronize(), Error);
  EXPECT_THAT(values_of(*signals), testing::Contains(7));
  EXPECT_THAT(values_of(*detail::signal_memory(Device::current(), 4)), testing::Each(0));
}

}  // namespace
}  // namespace treadle::test
