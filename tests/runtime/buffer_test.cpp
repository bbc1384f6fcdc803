#include <gmock/gmock.h>

#include <numeric>

#include "runtime/kernels.hpp"
#include "support/errors.hpp"

namespace treadle::test {
namespace {

using testing::ElementsAre;

std::vector<int> count_from(int first, size_t count) {
  std::vector<int> values(count);
  std::iota(values.begin(), values.end(), first);
  return values;
}

TEST(Buffer, KeepsWhatWasWritten) {
  for (const size_t count : {0, 1, 33, 16384, 16385, 1000003}) {
    const std::vector<int> values = count_from(7, count);
    EXPECT_TRUE(values_of(buffer_of(values)) == values) << count;
  }
}

TEST(Buffer, LetsTheHostReuseItsMemoryAtOnce) {
  constexpr int pieces = 100, piece = 5000;
  Buffer buffer(pieces * piece * 4);
  std::vector<int> values(piece);
  for (int k = 0; k < pieces; ++k) {
    std::iota(values.begin(), values.end(), k * piece);
    buffer.write(values.data(), piece * 4, k * piece * 4);
  }
  EXPECT_TRUE(values_of(buffer) == count_from(0, pieces * piece));
}

TEST(Buffer, ReadsAndCopiesRanges) {
  Buffer buffer = buffer_of({0, 0, 0, 0, 0});
  buffer.copy_from(buffer_of({1, 2, 3}), 8, 4, 12);
  buffer.copy_from(buffer, 8, 12, 0);
  EXPECT_THAT(values_of(buffer), ElementsAre(2, 3, 0, 2, 3));
  int last = 0;
  buffer.read(&last, 4, 16);
  EXPECT_EQ(last, 3);
}

TEST(Buffer, ZeroesAnySize) {
  for (const size_t size : {1, 7, 64, 4098}) {
    std::string bytes(size, 'x');
    Buffer buffer(size);
    buffer.write(bytes.data(), size);
    buffer.zero();
    buffer.read(bytes.data(), size);
    EXPECT_EQ(bytes, std::string(size, '\0'));
  }
}

TEST(Buffer, CopiesBetweenDevices) {
  const std::vector<int> values = count_from(0, 5 << 20);
  Buffer other(values.size() * 4 - 8, Device("sim:wide"));
  other.copy_from(buffer_of(values), other.size(), 8);
  Buffer back(other.size());
  back.copy_from(other, other.size());
  EXPECT_TRUE(values_of(back) == count_from(2, values.size() - 2));
}

TEST(Buffer, RefusesBadRanges) {
  Buffer buffer = buffer_of({1, 2, 3});
  int values[4] = {};
  EXPECT_ERROR(ValueError, Buffer(-1), "-1");
  EXPECT_ERROR(ValueError, buffer.write(values, 16), "write", "16 bytes", "12 bytes");
  EXPECT_ERROR(ValueError, buffer.read(values, 4, -4), "read", "offset -4");
  EXPECT_ERROR(ValueError, buffer.read(values, INT64_MAX, INT64_MAX), "read");
  EXPECT_ERROR(ValueError, buffer.copy_from(buffer, 8, 0, 4), "overlap");
  EXPECT_THAT(values_of(buffer), ElementsAre(1, 2, 3));
}

TEST(Buffer, MovesItsMemory) {
  const int64_t before = Device::current().memory_usage().in_use;
  Buffer buffer = buffer_of({1});
  buffer = buffer_of({2, 3});
  EXPECT_THAT(values_of(buffer), ElementsAre(2, 3));
  buffer = Buffer(0);
  EXPECT_EQ(buffer.native_handle(), nullptr);
  EXPECT_EQ(Device::current().memory_usage().in_use, before);
}

}  // namespace
}  // namespace treadle::test
