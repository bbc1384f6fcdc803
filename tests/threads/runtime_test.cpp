#include "race.hpp"
#include "support/process.hpp"

namespace treadle::test {
namespace {

TEST(Threads, OpenADeviceAndCompileOneKernelIntoAnEmptyCache) {
  if (is_child()) {
    on_threads([](int thread) {
      const Array x = asarray(Integers(100, thread));
      Elementwise("int *x, int k", "x[i] = 3 * x[i] + k")(x, 1);
      EXPECT_TRUE(holds(x, Integers(100, 3 * thread + 1)));
    });
    return static_cast<void>(std::printf("compiles: %ld\n", statistics().compiles));
  }
  const TemporaryDirectory cache;
  const Environment settings = {{"TREADLE_CACHE_DIR", cache.path}, {"TREADLE_TEST_NVRTC", "0"}};
  EXPECT_THAT(Child(settings).output(), testing::ContainsRegex("compiles: [1-8]\n"));
  EXPECT_THAT(cache.files(), testing::SizeIs(1));
  EXPECT_THAT(Child(settings).output(), testing::HasSubstr("compiles: 0\n"));
}

TEST(Threads, NeverGetTheSameMemoryFromThePool) {
  const Device device = Device::current();
  device.release_memory();
  const int64_t before = device.memory_usage().in_use;
  on_threads([&](int thread) {
    std::vector<std::pair<Array, Integers>> held(4);
    int round = 0;
    for (const int size : random_numbers<int>(60, 1, 400, thread)) {
      auto& [array, values] = held[round++ % held.size()];
      if (!values.empty()) {
        ASSERT_TRUE(holds(array, values));
      }
      values = Integers(size, 1000 * thread + round);
      array = asarray(values);
      if (round % 16 == thread) device.release_memory();
      EXPECT_GE(device.memory_usage().in_use, before + 4 * size);
    }
  });
  EXPECT_EQ(device.memory_usage().in_use, before);
}

TEST(Threads, StayWithinAMemoryLimitTogether) {
  const Device device = Device::current();
  constexpr int64_t bytes = 1 << 16;
  device.limit_memory(device.memory_usage().in_use + 5 * bytes);
  std::vector<std::optional<Buffer>> buffers(thread_count);
  on_threads([&](int thread) { throws<MemoryError>([&] { buffers[thread].emplace(bytes, device); }, {}); });
  device.limit_memory(-1);
  EXPECT_EQ(std::ranges::count_if(buffers, [](const auto& buffer) { return buffer.has_value(); }), 5);
}

TEST(Threads, AreAllCountedInAProfile) {
  const Elementwise add("int *x", "x[i] += 1");
  add(asarray(Integers(10)));
  const Profile profile;
  const int64_t launches = launches_of([&] {
    on_threads([&](int /*thread*/) {
      const Array x = asarray(Integers(10));
      const Profile own;
      for (int round = 1; round <= 20; ++round) {
        add(x);
        EXPECT_GE(own.rows().at(0).launches, round);
      }
      EXPECT_TRUE(holds(x, Integers(10, 20)));
    });
  });
  EXPECT_EQ(launches, 20 * thread_count);
  EXPECT_EQ(profile.rows().at(0).launches, launches);
}

TEST(Threads, GetOnlyTheErrorsOfTheirOwnQueues) {
  const Array values = asarray({10, 11, 12});
  race([&](int thread) {
    for (int round = 0; round < 10; ++round) {
      if (thread % 2 == 1) {
        EXPECT_ERROR(IndexError, take(values, asarray({0, 100 + thread})).to_vector<int32_t>(),
                     std::to_string(100 + thread));
      }
      EXPECT_TRUE(holds(take(values, asarray({2, thread % 3})), Integers{12, 10 + thread % 3}));
    }
  });
}

TEST(Threads, AgreeOnTheTypesThatTheyMake) {
  std::vector<std::vector<DType>> made(thread_count);
  on_threads([&](int thread) {
    for (int count = 1; count <= 50; ++count) {
      made[thread].push_back(DType::record("Shared" + std::to_string(count), {{"items", DType::array(int16, count)}}));
      EXPECT_EQ(made[thread].back().size(), 2 * count);
    }
  });
  EXPECT_THAT(made, testing::Each(made[0]));
}

}  // namespace
}  // namespace treadle::test
