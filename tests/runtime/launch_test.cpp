#include <gmock/gmock.h>

#include "runtime/kernels.hpp"
#include "support/errors.hpp"
#include "support/process.hpp"

namespace treadle::test {
namespace {

using detail::LaunchArgument;
using testing::ElementsAre;
using testing::HasSubstr;

TEST(Launch, PassesOffsetsAndScalars) {
  const Buffer out = buffer_of({0, 0, 0, 0}), in = buffer_of({1, 2, 3, 4});
  const int k = 10;
  LaunchArgument arguments[] = {whole(out, true), whole(in, false), {.scalar = &k}};
  arguments[0].offset = 4;
  arguments[1].offset = 8;
  launch(build("out[i] = in[i] + k;"), {.label = "add", .groups = 2, .arguments = arguments});
  EXPECT_THAT(values_of(out), ElementsAre(0, 13, 14, 0));
}

TEST(Launch, TakesEmptyArraysAndEmptyGrids) {
  Buffer out(8), empty(0);
  const int64_t before = statistics().launches;
  run(build("out[i] = k;"), empty, empty, 1);
  run(build("out[i] = k;"), out, empty, 2);
  EXPECT_THAT(values_of(out), ElementsAre(2, 2));
  EXPECT_EQ(statistics().launches, before + 1);
}

TEST(Launch, GivesGroupsAllTheirLocalMemory) {
  const Capabilities& can = Device::current().capabilities();
  const int64_t bytes = std::min<int64_t>(can.local_memory_bytes, 256 << 10);
  const int last = bytes / 4 - 1;
  const Buffer out(32), in = buffer_of({1, 2, 3, 4, 5, 6, 7, 8});
  const LaunchArgument arguments[] = {whole(out, true), whole(in, false), {.scalar = &last}};
  const auto& reverse = build("scratch[k - i % 4] = in[i];\ntr_barrier();\nout[i] = scratch[k - 3 + i % 4];", 4, true);
  launch(reverse, {.label = "reverse", .groups = 2, .local_bytes = bytes, .arguments = arguments});
  EXPECT_THAT(values_of(out), ElementsAre(4, 3, 2, 1, 8, 7, 6, 5));
  EXPECT_ERROR(ValueError, launch(reverse, {"reverse", 2, can.local_memory_bytes + 1, 0, arguments}), "reverse",
               "local memory", std::to_string(can.local_memory_bytes));
}

TEST(Launch, RefusesWhatTheDeviceCannotTake) {
  const Device device = Device::current();
  const int most = device.capabilities().max_group_size;
  EXPECT_ERROR(ValueError, build("", most + 1), "group size", std::to_string(most));
  detail::KernelText wide = kernel_text("", detail::dialect_of(device));
  wide.parameters.back().bytes = device.capabilities().max_argument_bytes;
  EXPECT_ERROR(ValueError, build_program(device, wide, "wide"), "wide: the arguments take");

  const auto& program = build("out[i] = k;");
  EXPECT_ERROR(ValueError, launch(program, {"fill", detail::max_groups + 1}), "fill", "2147483648");
  EXPECT_ERROR(TypeError, launch(program, {"fill", 1}), "3 arguments");
  Buffer foreign(4, Device(device.id() == "cpu" ? "sim" : "cpu"));
  EXPECT_ERROR(ValueError, run(program, foreign, foreign, 0), foreign.device().id(), device.id());
}

TEST(Launch, ShowsAKernelsOutputBySynchronize) {
  if (!is_child()) {
    EXPECT_THAT(Child({}).output(), testing::ContainsRegex("item 42.*synchronised"));
    return;
  }
  Buffer buffer = buffer_of({42});
  run(build(R"(printf("item %d\n", in[i]);)"), buffer, buffer, 0);
  synchronize();
  std::puts("synchronised");
}

TEST(Profile, TotalsLaunchesByLabel) {
  Buffer buffer = buffer_of({1, 2});
  add(buffer, buffer, 1, "before");
  const Profile outer;
  add_one_slowly(buffer, buffer);
  const Profile inner;
  for (int k = 0; k < 1100; ++k) add(buffer, buffer, 1, "many");

  EXPECT_THAT(inner.rows(),
              ElementsAre(testing::FieldsAre("many", buffer.device().id(), 1100, testing::Gt(0), 1100 * 16)));
  const auto rows = outer.rows();
  ASSERT_EQ(rows.size(), 2);
  EXPECT_GE(rows[0].seconds, rows[1].seconds);
  EXPECT_THAT(outer.table(), testing::ContainsRegex("GB/s.*many +[a-z0-9:]+ +1100 "));
}

TEST(Profile, IsPrintedAtExitOnRequest) {
  if (!is_child()) {
    EXPECT_THAT(Child({{"TREADLE_PROFILE", "1"}}).output(), testing::AllOf(HasSubstr("GB/s"), HasSubstr("my_label")));
    return;
  }
  Buffer buffer = buffer_of({1});
  add(buffer, buffer, 1, "my_label");
}

}  // namespace
}  // namespace treadle::test
