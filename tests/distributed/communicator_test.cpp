#include "distributed/link.hpp"
#include "distributed/settings.hpp"
#include "world.hpp"

namespace treadle::test {
namespace {

TEST(Ranks, BlocksAreEven) {
  for (const int64_t count : {0, 1, 5, 12}) {
    const Range block = world().block(count), expected = own_rows(count).resolve(count);
    EXPECT_EQ(std::pair(block.start, block.stop), std::pair(expected.start, expected.stop));
  }
  EXPECT_ERROR(ValueError, world().block(-1), "block", "-1");
}

TEST(Ranks, TakeTurnsAtTheGpusOfTheirNode) {
  const auto none = [] { return 0; };
  const auto four = [] { return 4; };
  EXPECT_EQ(detail::device_for_rank(6, "", four, four), "cuda:2");
  EXPECT_EQ(detail::device_for_rank(1, "", none, four), "opencl:1");
  EXPECT_EQ(detail::device_for_rank(3, "opencl", four, four), "opencl:3");
  for (const char* named : {"cuda:0", "cpu", "sim"}) EXPECT_EQ(detail::device_for_rank(1, named, four, four), "");
  EXPECT_EQ(detail::device_for_rank(1, "cuda", none, four), "");
  EXPECT_EQ(world().link().rank_on_node, world().rank());
}

TEST(Ranks, GatherRowsInManyRounds) {
  const Override round(detail::distributed_settings().round_bytes, 1);
  const Override least(detail::distributed_settings().least_message_bytes, 1001);
  const std::vector<int32_t> whole = random_numbers<int32_t>(3000, -1e9, 1e9);
  for (const Cut cut : cuts) {
    const Array block = own_block(asarray(whole).reshape({1000, 3}), cut);
    const int64_t before = world().bytes_sent();
    const Array all = across::gather(block, world());
    EXPECT_EQ(all.shape(), Shape({1000, 3}));
    EXPECT_TRUE(holds(all, whole));
    EXPECT_EQ(world().bytes_sent() - before, 4 * block.size() * (world().size() - 1));
  }
}

TEST(Ranks, SendMoreItemsThanAnIntCounts) {
  if (!is_thorough() || world().size() != 2 || is_sim() || compiles_slowly()) GTEST_SKIP() << "it takes 6 GiB";
  constexpr int64_t count = (int64_t{1} << 31) + 1001;
  const auto pattern = [](int64_t length) { return Source(length, [](Value i) { return cast(i % 251, uint8); }); };
  const Array all = across::gather(pattern(is_last_rank() ? count : 0), world());
  EXPECT_EQ(all.size(), count);
  EXPECT_TRUE(tr::all(map([](Value a, Value b) { return a == b; }, {all, pattern(count)})).item<bool>());
}

TEST(Ranks, AnErrorOnOneIsThrownOnAll) {
  const auto fail_on_last = [] {
    if (is_last_rank()) throw FileError("no such input");
  };
  EXPECT_ERROR(FileError, world().together(fail_on_last), "no such input",
               is_last_rank() ? "" : "rank " + std::to_string(world().size() - 1));
  EXPECT_ERROR(TypeError, world().together([] { throw TypeError("each its own"); }), "each its own");

  // The others have gone on to an inner call by then.
  const Array block = asarray({1, 2});
  const auto fail_early = [&] {
    fail_on_last();
    (void)across::gather(block, world());
  };
  EXPECT_ERROR(FileError, world().together(fail_early), "no such input");
  EXPECT_ERROR(ValueError, (void)across::gather(is_last_rank() ? block.select(0) : block, world()), "gather",
               "no axes");
  EXPECT_EQ(across::gather(block, world()).size(), 2 * world().size());
}

TEST(Ranks, LackOfMemoryOnOneIsThrownOnAll) {
  const Array block = asarray(std::vector<int32_t>(1 << 16));
  Device::current().release_memory();
  if (is_last_rank()) Device::current().limit_memory(Device::current().memory_usage().in_use);
  EXPECT_ERROR(MemoryError, (void)across::gather(block, world()), "");
  Device::current().limit_memory(-1);
}

TEST(Ranks, MustAgree) {
  if (world().size() == 1) GTEST_SKIP();
  const Array block = is_last_rank() ? asarray({1.0F}) : asarray({1});
  EXPECT_ERROR(ValueError, (void)across::gather(block, world()), "rank 0 calls gather with rows of int32", "float32");
  EXPECT_ERROR(ValueError, (void)(is_last_rank() ? across::sort(block, world()) : across::gather(block, world())),
               "calls gather", "calls sort");
}

TEST(Ranks, RefuseWhatIsNoCommunicator) { EXPECT_ERROR(ValueError, across::connect(MPI_COMM_NULL), "MPI_COMM_NULL"); }

}  // namespace
}  // namespace treadle::test
