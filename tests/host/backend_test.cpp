// What cpu and every profile of sim must do alike.
#include <cfenv>
#include <cstring>
#include <thread>

#include "host/rig.hpp"

namespace treadle::test {
namespace {

using testing::Each;
using testing::ElementsAre;

class HostBackend : public testing::TestWithParam<std::string> {
 protected:
  Rig rig{GetParam()};
};

INSTANTIATE_TEST_SUITE_P(, HostBackend, testing::Values("cpu", "sim", "sim:wide", "sim:minimal"),
                         [](const auto& info) { return info.param.substr(info.param.find(':') + 1); });

TEST_P(HostBackend, RunsEveryItemOnce) {
  const auto kernel = rig.build({.body = "x[i] += i + n;", .group_size = 50});
  for (const int groups : {1, 2, 41, 1000}) {
    const auto x = rig.zeros(50 * groups);
    rig.launch(*kernel, {.groups = groups, .n = 7}, x);
    EXPECT_EQ(rig.read(x), tabulate(50 * groups, [](int i) { return i + 7; }));
  }
}

TEST_P(HostBackend, PassesOffsetsAndEmptyArrays) {
  auto x = rig.array({1, 2, 3});
  x.address.offset = 8;
  rig.launch(*rig.build({.body = "x[-1] = x[0] + (y ? 0 : 10);"}), {}, x);
  EXPECT_THAT(rig.read(x), ElementsAre(1, 13, 3));
}

TEST_P(HostBackend, BarriersOrderLocalMemory) {
  const int size = rig.backend->capabilities.max_group_size;
  const TestKernel rotate = {.body = R"(
    int value = i;
    for (int step = 0; step < 3; ++step) {
      local[item] = value;
      tr_barrier();
      value = local[(item + 1) % n];
      tr_barrier();
    }
    x[i] = value;)",
                             .group_size = size,
                             .synchronizes = true};
  EXPECT_EQ(rig.run(rotate, {.groups = 45, .local_bytes = 4 * size, .n = size}, 45 * size),
            tabulate(45 * size, [&](int i) { return i / size * size + (i + 3) % size; }));
}

TEST_P(HostBackend, LocalVariablesBelongToTheGroup) {
  const std::string body = R"(
    TR_LOCAL_VARIABLE(int, values, [8], 0);
    TR_LOCAL_VARIABLE(int, first, , 1);
    values[item] = item;
    if (item == 0) first = 100 * group;
    tr_barrier();
    x[i] = first + values[n - 1 - item];)";
  for (const int size : {1, 8}) {
    EXPECT_EQ(rig.run({body, size, true}, {.groups = 99, .n = size}, 99 * size),
              tabulate(99 * size, [&](int i) { return 100 * (i / size) + size - 1 - i % size; }));
  }
}

TEST_P(HostBackend, AtomicsLoseNothing) {
  EXPECT_THAT(rig.run({"tr_atomic_add(x + i % 2, 1); tr_atomic_max(x + 2, i);", 64}, {.groups = 500}, 3),
              ElementsAre(16000, 16000, 31999));
}

TEST_P(HostBackend, ReportsStackOverflowAndRecovers) {
  const auto kernel = [](const std::string& count) {
    return TestKernel{.body = "volatile int big[" + count + "]; for (int k = 0; k < " + count + "; ++k) big[k] = k;" +
                              "tr_barrier(); x[i] = big[n];",
                      .group_size = 4,
                      .synchronizes = true};
  };
  EXPECT_ERROR(DeviceError, rig.run(kernel("100000"), {.groups = 3}, 12), "stack overflow", "probe", "private arrays");
  EXPECT_THAT(rig.run(kernel("50000"), {.groups = 3, .n = 9}, 12), Each(9));
}

TEST_P(HostBackend, IgnoresTheCallersRoundingMode) {
  const auto kernel = rig.build({.body = "x[i] = (float)n;"});
  const auto x = rig.zeros(100);
  std::fesetround(FE_UPWARD);
  rig.launch(*kernel, {.groups = 100, .n = (1 << 24) + 1}, x);
  const int mode = std::fegetround();
  std::fesetround(FE_TONEAREST);
  EXPECT_EQ(mode, FE_UPWARD);
  EXPECT_THAT(rig.read(x), Each(1 << 24));
}

TEST_P(HostBackend, LaunchesOnOneStreamNeverOverlap) {
  const auto kernel = rig.build({.body = "x[i] += 1;", .group_size = 16});
  const auto x = rig.zeros(16 * 20);
  const auto work = [&] {
    for (int k = 0; k < 200; ++k) rig.launch(*kernel, {.groups = 20}, x);
  };
  std::thread other(work);
  work();
  other.join();
  EXPECT_THAT(rig.read(x), Each(400));
}

TEST_P(HostBackend, StreamsWorkSideBySide) {
  const auto kernel = rig.build({"local[item] = n; tr_barrier(); x[i] += local[3 - item];", 4, true});
  const auto work = [&](int n) {
    Rig mine(GetParam());
    const auto x = mine.zeros(200);
    for (int k = 0; k < 50; ++k) mine.launch(*kernel, {.groups = 50, .local_bytes = 16, .n = n}, x);
    EXPECT_THAT(mine.read(x), Each(50 * n));
  };
  const std::jthread second(work, 2), third(work, 3);
  work(1);
}

TEST_P(HostBackend, CopiesAndZeroesLargeBlocks) {
  constexpr int count = 700'001;
  std::vector<int> expected = tabulate(count, [](int i) { return i; });
  const auto x = rig.array(expected), y = rig.zeros(count);
  rig.stream->copy(y.address, x.address, 4 * count);
  rig.stream->copy({y.address.memory, 4}, y.address, 4 * (count - 1));
  rig.stream->zero({y.address.memory, 12}, 4 * 300'001);
  std::memmove(&expected[1], expected.data(), 4 * (count - 1));
  std::fill_n(&expected[3], 300'001, 0);
  EXPECT_EQ(rig.read(y), expected);
}

TEST_P(HostBackend, AlignsMemoryAndRefusesTooMuch) {
  for (const int64_t bytes : {1, 1000, 2 << 20, (2 << 20) + 1}) {
    void* memory = rig.backend->allocate(bytes);
    ASSERT_NE(memory, nullptr);
    EXPECT_EQ(reinterpret_cast<uintptr_t>(memory) % 128, 0);
    rig.stream->zero({memory}, bytes);
    rig.backend->free(memory, bytes);
  }
  EXPECT_EQ(rig.backend->allocate(INT64_MAX), nullptr);
  rig.zeros(1);
  EXPECT_EQ(rig.backend->allocate(rig.backend->capabilities.memory_bytes), nullptr);
}

TEST_P(HostBackend, MarkersAreDoneAndInOrder) {
  const auto start = rig.stream->record(), end = rig.stream->record();
  EXPECT_TRUE(end->is_done());
  EXPECT_GE(end->seconds_since(*start), 0);
}

}  // namespace
}  // namespace treadle::test
