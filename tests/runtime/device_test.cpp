#include <gmock/gmock.h>

#include <thread>

#include "runtime/kernels.hpp"
#include "support/errors.hpp"
#include "support/process.hpp"

namespace treadle::test {
namespace {

using testing::ContainsRegex;
using testing::ElementsAre;
using testing::Not;

TEST(Device, IsOpenedOnce) {
  const Device device = Device::current();
  EXPECT_EQ(Device(device.id()), device);
  if (device.id().ends_with(":0")) {
    EXPECT_EQ(Device(device.id().substr(0, device.id().size() - 2)), device);
  }
  EXPECT_NE(device.name(), "");
  EXPECT_GE(device.capabilities().memory_bytes, device.capabilities().max_buffer_bytes);
}

TEST(Device, NeverFallsBackFromAMissingOne) {
  EXPECT_ERROR(DeviceError, Device("cuda:99"), "cuda:99 is missing");
  EXPECT_ERROR(DeviceError, Device("opencl:99"), "opencl:99 is missing");
  for (const std::string id : {"", "gpu", "cuda:", "cuda:-1", "cuda:1x", "cudax", "cpu:1", "sim:tall"}) {
    EXPECT_ERROR(DeviceError, Device{id}, "'" + id + "'", "sim:wide");
  }
}

TEST(Device, NamesTheVariableThatAsksForAMissingOne) {
  if (!is_child()) return void(Child({{"TREADLE_DEVICE", "cuda:99"}}).output());
  EXPECT_ERROR(DeviceError, Device::current(), "TREADLE_DEVICE=cuda:99", "missing");
  const Use cpu(Device("cpu"));
  EXPECT_THAT(values_of(buffer_of({5})), ElementsAre(5));
}

TEST(Device, DefaultsToTheBest) {
  if (!is_child()) return void(Child({{"TREADLE_DEVICE", ""}}).output());
  const std::vector<Device> all = Device::all();
  EXPECT_THAT(all, testing::Contains(Device("cpu")));
  EXPECT_EQ(Device::current(), all.at(0));
  EXPECT_TRUE(all[0].id() == "cpu" || all[0].capabilities().prefers_tiles);
}

TEST(Device, LoadsNoDriverForTheHost) {
  if (!is_child()) return void(Child({{"TREADLE_DEVICE", "cpu"}}).output());
  values_of(buffer_of({1}));
  Queue(Device("sim")).synchronize();
  EXPECT_THAT(read_file("/proc/self/maps"), Not(ContainsRegex("libcuda|libnvrtc|libOpenCL")));
}

TEST(Device, TakesAForcedScheduleOnOpenCl) {
  if (!is_opencl(detail::dialect_of(Device::current()))) GTEST_SKIP() << "not an OpenCL device";
  if (is_child()) {
    const Capabilities& can = Device::current().capabilities();
    EXPECT_EQ(can.prefers_tiles, std::getenv("TREADLE_SCHEDULE") == std::string("tiled"));
    EXPECT_FALSE(can.prefers_tiles && can.subgroup_size == 1 && can.groups_communicate);
    return;
  }
  for (const char* schedule : {"tiled", "chunked"}) Child({{"TREADLE_SCHEDULE", schedule}}).output();
}

TEST(Device, WorksOrRefusesClearlyAfterAFork) {
  const Device device = Device::current();
  Buffer buffer = buffer_of({1, 2});
  add(buffer, buffer, 1);
  synchronize();
  run_forked([&] {
    if (is_host(detail::dialect_of(device))) {
      add(buffer, buffer, 1);
      EXPECT_THAT(values_of(buffer), ElementsAre(3, 4));
    } else {
      EXPECT_ERROR(DeviceError, values_of(buffer), device.id(), "fork");
      EXPECT_ERROR(DeviceError, Buffer(4), "fork");
      EXPECT_ERROR(DeviceError, Device{device.id()}, "fork");
      EXPECT_ERROR(DeviceError, synchronize(), "fork");
      const Use cpu(Device("cpu"));
      EXPECT_THAT(values_of(buffer_of({5})), ElementsAre(5));
    }
  });
  EXPECT_THAT(values_of(buffer), ElementsAre(2, 3));
}

TEST(Device, LetsTheProcessExitWithWorkInFlight) {
  if (!is_child()) return void(Child({}).output());
  static Buffer buffer = buffer_of({1});
  add_one_slowly(buffer, buffer);
}

TEST(Device, LetsAnotherThreadExitWithWorkInFlight) {
  if (!is_child()) return void(Child({}).output());
  std::thread([] {
    Buffer buffer = buffer_of({1});
    add_one_slowly(buffer, buffer);
    std::exit(HasFailure());
  }).join();
}

TEST(Device, DoesNotWaitForItsParentsWorkAtExit) {
  if (!is_opencl(detail::dialect_of(Device::current()))) GTEST_SKIP() << "only OpenCL's queues are finished at exit";
  Buffer buffer = buffer_of({1});
  add_one_slowly(buffer, buffer);
  run_forked([] { std::exit(0); });
  EXPECT_THAT(values_of(buffer), ElementsAre(2));
}

}  // namespace
}  // namespace treadle::test
