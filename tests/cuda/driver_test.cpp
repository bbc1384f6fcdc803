// How the cuda backend treats its driver, which here is a mock.

#include <dlfcn.h>
#include <fmt/core.h>

#include <thread>

#include "cuda/mock_driver.hpp"
#include "runtime/backends/cuda/nvrtc.hpp"
#include "runtime/backends/cuda/nvrtc_library.hpp"
#include "runtime/launch.hpp"
#include "support/data.hpp"
#include "support/process.hpp"

#define REQUIRE_NVRTC() \
  if (!detail::nvrtc_is_present()) GTEST_SKIP() << "NVRTC is missing"

namespace treadle::test {
namespace {

namespace fs = std::filesystem;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

const detail::Program& idle_kernel(Device device, const std::string& name = "idle") {
  return detail::build_program(device, {.entry = name, .source = "extern \"C\" __global__ void " + name + "() {}"},
                               name);
}

/// Three steps with temporaries between them, which makes a graph.
void add_thrice(const Array& x, const Scalar& k) { x.assign(((x + k).evaluate() + k).evaluate() + k); }

/// Makes each kind of call that needs no compiler, and checks what comes back.
void move_numbers(Device device) {
  const Use use{Queue(device)};
  const std::vector<int> numbers = random_numbers<int>(100'000, 0, 100);
  std::vector<int> copied(numbers.size());
  for (const int64_t bytes : {4, 400'000}) {
    Buffer first(bytes), second(bytes);
    first.write(numbers.data(), bytes);
    second.copy_from(first, bytes);
    first.zero();
    Queue::current().record().wait();
    second.read(copied.data(), bytes);
    EXPECT_EQ(std::memcmp(copied.data(), numbers.data(), bytes), 0);
  }
  device.release_memory();
}

class Driver : public testing::Test {
 protected:
  void SetUp() override {
    ASSERT_EQ(gpu.name(), "Mock GPU");
    gpu.release_memory();
  }

  MockDriver& mock = mock_driver();
  const Device gpu{"cuda:0"};
  const Use use{gpu};
};

TEST_F(Driver, WorksInThePrimaryContextAndPutsAnotherLibrarysBack) {
  const auto foreign = reinterpret_cast<detail::cuda::Context>(&mock);
  const Override stack(MockDriver::contexts(), {foreign});
  for (const int ordinal : {0, 1}) {
    move_numbers(Device("cuda:" + std::to_string(ordinal)));
    EXPECT_EQ(mock.last_context, MockDriver::primary_context(ordinal));
    EXPECT_THAT(MockDriver::contexts(), ElementsAre(foreign));
  }
}

TEST_F(Driver, LeavesANewThreadOnlyTheContextThatCudasRuntimeWould) {
  std::thread([&] {
    move_numbers(Device("cuda:1"));
    EXPECT_THAT(MockDriver::contexts(), IsEmpty());
    move_numbers(gpu);
    EXPECT_THAT(MockDriver::contexts(), ElementsAre(MockDriver::primary_context(0)));
  }).join();
}

TEST_F(Driver, GetsSizesAndOffsetsOf64Bits) {
  constexpr int64_t bytes = int64_t{5} << 30;
  const Override untouched(mock.free_bytes, bytes);
  {
    Buffer buffer(bytes);
    EXPECT_EQ(mock.free_bytes, 0);
    buffer.write("x", 1, bytes - 1);
    EXPECT_EQ(static_cast<const char*>(buffer.native_handle())[bytes - 1], 'x');
  }
  gpu.release_memory();
}

TEST_F(Driver, GetsACubinForEachArchitectureAndPtxForAnUnknownOne) {
  REQUIRE_NVRTC();
  if (!is_child()) {
    const TemporaryDirectory cache;
    Child({{"TREADLE_CACHE_DIR", cache.path}, {"TREADLE_CACHE", ""}}).output();
    EXPECT_EQ(cache.files().size(), 3);
    return;
  }
  for (const char* id : {"cuda:0", "cuda:1"}) {
    idle_kernel(Device(id));
    EXPECT_THAT(mock.image, testing::StartsWith("\177ELF"));
  }
  idle_kernel(Device("cuda:2"));
  EXPECT_THAT(mock.image, HasSubstr(".entry idle"));
}

TEST_F(Driver, GetsAllGroupsOnTheOneAxisThatTakesThem) {
  REQUIRE_NVRTC();
  launch(idle_kernel(gpu), {.label = "idle", .groups = detail::max_groups});
  EXPECT_THAT(mock.grid, ElementsAre(INT32_MAX, 1, 1));
}

TEST_F(Driver, GetsThePoolsMemoryBackWhenItRunsOut) {
  constexpr int64_t left = 8 << 20;
  const Override nearly_full(mock.free_bytes, left);
  Buffer(left / 2).zero();
  {
    const Buffer all(left);
    EXPECT_ERROR(MemoryError, Buffer(1), "cuda:0 is out of memory", "8.0 MiB");
    EXPECT_EQ(gpu.memory_usage().in_use, left);
    if (detail::nvrtc_is_present()) {
      EXPECT_ERROR(MemoryError, idle_kernel(gpu, "late"), "load a kernel", "free some arrays");
    }
  }
  if (detail::nvrtc_is_present()) idle_kernel(gpu, "late");
  gpu.release_memory();
  EXPECT_EQ(mock.free_bytes, left);
}

TEST_F(Driver, GetsOneGraphLaunchForAReplayWhoseMemoryStays) {
  REQUIRE_NVRTC();
  const Array x = empty(1000, int32);
  const Plan plan(add_thrice, x, 1);
  plan(x, 1);
  gpu.release_memory();
  mock.calls.clear();
  plan(x, 1);
  EXPECT_THAT(mock.calls, ElementsAre("cuGraphLaunch"));

  mock.calls.clear();
  plan(x, 2);
  const char* update = "cuGraphExecKernelNodeSetParams";
  EXPECT_THAT(mock.calls, ElementsAre(update, update, update, "cuGraphLaunch"));
}

TEST_F(Driver, MayShutDownBeforeObjectsAreDestroyed) {
  REQUIRE_NVRTC();
  if (!is_child()) {
    Child({}).output();
    EXPECT_THAT(Child({{"TREADLE_PROFILE", "1"}}).output(), HasSubstr("the profile is lost"));
    return;
  }
  static const Array x = empty(1000, int32);
  static const Plan plan(add_thrice, x, 1);
  static const Queue borrowed = borrow_stream(&mock, gpu);
  static const Event event = borrowed.record();
  static const Loan loan(x);
  static const Array foreign = borrow_memory(loan.raw(), std::make_shared<int>(), &mock);
  plan(x, 1);
  plan(foreign, 1);

  constexpr int deinitialized = 4;
  mock.failure = deinitialized;
  EXPECT_ERROR(DeviceError, synchronize(), "CUDA_ERROR_MOCK");
}

TEST_F(Driver, ReportsAKernelsFaultWithTheWayToFindIt) {
  constexpr int illegal_address = 700;
  const Override faulty(mock.failure, illegal_address);
  EXPECT_ERROR(DeviceError, synchronize(), "an earlier kernel failed", "TREADLE_DEVICE=sim");
}

TEST_F(Driver, GetsNoWorkFromAForkedChild) {
  Buffer buffer(4);
  run_forked([&] {
    mock.calls.clear();
    EXPECT_ERROR(DeviceError, buffer.zero(), "cuda:0", "fork");
    EXPECT_ERROR(DeviceError, gpu.release_memory(), "cuda:0", "fork");
    EXPECT_ERROR(DeviceError, Queue{gpu}, "cuda:0", "fork");
    EXPECT_ERROR(DeviceError, Device("cuda:2"), "cuda:2", "fork");
    EXPECT_THAT(mock.calls, IsEmpty());
  });
}

TEST(DriverStart, NamesAForkAfterAnotherLibrarysUse) {
  if (!is_child()) return void(Child({}).output());
  mock_driver().failure = static_cast<int>(detail::cuda::Result::not_initialized);
  EXPECT_ERROR(DeviceError, Device("cuda"), "cuda:0 is missing", "fork");
}

fs::path nvrtc_file() {
  Dl_info found = {};
  dladdr(reinterpret_cast<void*>(detail::cuda::nvrtc().get_version), &found);
  return found.dli_fname;
}

TEST(NvrtcSearch, PassesOverAVersionThatIsTooNewForTheDriver) {
  if (is_child()) {
    mock_driver().version = 11080;
    EXPECT_TRUE(!detail::nvrtc_is_present() || detail::cuda::nvrtc().version < 1200);
    return;
  }
  REQUIRE_NVRTC();
  Child({{"TREADLE_NVRTC", nvrtc_file().parent_path()}}).output();
}

TEST(NvrtcSearch, LoadsAWheelWithItsBuiltIns) {
  if (is_child()) {
    detail::cuda::set_package_finder([] { return std::vector<std::string>{std::getenv("PACKAGES")}; });
    EXPECT_THAT(nvrtc_file().string(), testing::StartsWith(std::getenv("PACKAGES")));
    EXPECT_THAT(read_file("/proc/self/maps"), HasSubstr("libnvrtc-builtins"));
    return;
  }
  REQUIRE_NVRTC();
  const int major = detail::cuda::nvrtc().version / 100;
  const TemporaryDirectory packages;
  const fs::path wheel = packages.path / "nvidia" / (major < 13 ? "cuda_nvrtc" : fmt::format("cu{}", major));
  fs::create_directories(wheel);
  fs::create_directory_symlink(nvrtc_file().parent_path(), wheel / "lib");
  Child({{"PACKAGES", packages.path}, {"TREADLE_NVRTC", ""}}).output();
}

}  // namespace
}  // namespace treadle::test
