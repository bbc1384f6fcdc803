#include "runtime/backends/opencl/devices.hpp"

#include <algorithm>

#include "core/environment.hpp"

namespace treadle::detail::opencl {
namespace {

constexpr cl_device_info compute_capability_major_nv = 0x4000;

bool has_type(cl_device_id device, cl_device_type type) {
  return (device_info<cl_device_type>(device, CL_DEVICE_TYPE) & type) != 0;
}

bool has_extension(cl_device_id device, std::string_view name) {
  return (device_text(device, CL_DEVICE_EXTENSIONS) + ' ').find(fmt::format("{} ", name)) != std::string::npos;
}

/// Calls clGetPlatformIDs or clGetDeviceIDs, which report having nothing as an error.
template <class Id, class List, class... Arguments>
std::vector<Id> list(List call, Arguments... arguments) {
  cl_uint count = 0;
  if (call(arguments..., 0, nullptr, &count) != CL_SUCCESS || count == 0) return {};
  std::vector<Id> ids(count);
  if (call(arguments..., count, ids.data(), nullptr) != CL_SUCCESS) return {};
  return ids;
}

Census take_census() {
  try {
    Census census;
    for (cl_platform_id platform : list<cl_platform_id>(cl().GetPlatformIDs)) {
      for (cl_device_id device : list<cl_device_id>(cl().GetDeviceIDs, platform, CL_DEVICE_TYPE_ALL)) {
        const bool is_gpu = has_type(device, CL_DEVICE_TYPE_GPU) && !has_type(device, CL_DEVICE_TYPE_CPU);
        census.devices.insert(is_gpu ? census.devices.begin() + census.gpus++ : census.devices.end(), device);
      }
    }
    return census;
  } catch (const Error& error) {
    return {.problem = error.what()};
  }
}

bool prefers_tiles(bool is_cpu) {
  const auto schedule = environment_text("TREADLE_SCHEDULE");
  if (!schedule) return !is_cpu;
  if (schedule != "tiled" && schedule != "chunked") {
    fail<ValueError>("TREADLE_SCHEDULE is '{}'; it must be tiled or chunked", *schedule);
  }
  return schedule == "tiled";
}

int max_group_size(cl_device_id device) {
  std::vector<size_t> extents(device_info<cl_uint>(device, CL_DEVICE_MAX_WORK_ITEM_DIMENSIONS));
  check(cl().GetDeviceInfo(device, CL_DEVICE_MAX_WORK_ITEM_SIZES, extents.size() * sizeof(size_t), extents.data(),
                           nullptr),
        "query the driver");
  return std::min(extents.at(0), device_info<size_t>(device, CL_DEVICE_MAX_WORK_GROUP_SIZE));
}

}  // namespace

const Census& census() {
  static const Census& taken = *new Census(take_census());
  return taken;
}

Dialect dialect_of(cl_device_id device) {
  const bool takes_ptx = has_extension(device, "cl_nv_device_attribute_query") &&
                         device_info<cl_uint>(device, compute_capability_major_nv) >= 7;
  return takes_ptx ? Dialect::opencl_ptx : Dialect::opencl;
}

Capabilities capabilities_of(cl_device_id device) {
  const auto bytes = [&](cl_device_info what) { return static_cast<int64_t>(device_info<cl_ulong>(device, what)); };
  const bool is_cpu = has_type(device, CL_DEVICE_TYPE_CPU);
  const bool takes_ptx = dialect_of(device) == Dialect::opencl_ptx;
  const bool tiles = prefers_tiles(is_cpu);
  return {
      .prefers_tiles = tiles,
      .compute_units = static_cast<int>(device_info<cl_uint>(device, CL_DEVICE_MAX_COMPUTE_UNITS)),
      .max_group_size = max_group_size(device),
      .subgroup_size = takes_ptx ? 32 : 1,
      .simd_bytes = std::clamp<int>(4 * device_info<cl_uint>(device, CL_DEVICE_NATIVE_VECTOR_WIDTH_FLOAT), 16, 64),
      // NVIDIA's compiler takes a little of it for each kernel.
      .local_memory_bytes = bytes(CL_DEVICE_LOCAL_MEM_SIZE) - (takes_ptx ? 256 : 0),
      .memory_bytes = bytes(CL_DEVICE_GLOBAL_MEM_SIZE),
      .max_buffer_bytes = bytes(CL_DEVICE_MAX_MEM_ALLOC_SIZE),
      .cache_bytes = bytes(CL_DEVICE_GLOBAL_MEM_CACHE_SIZE),
      .max_argument_bytes = static_cast<int64_t>(device_info<size_t>(device, CL_DEVICE_MAX_PARAMETER_SIZE)),
      .has_float64 = has_extension(device, "cl_khr_fp64"),
      .has_atomics64 =
          has_extension(device, "cl_khr_int64_base_atomics") && has_extension(device, "cl_khr_int64_extended_atomics"),
      // A CPU runs a group's items one after another, so only a group of one can wait for another group.
      .groups_communicate = takes_ptx || (is_cpu && !tiles),
  };
}

}  // namespace treadle::detail::opencl
