#pragma once

#include <vector>

#include "runtime/backend.hpp"
#include "runtime/backends/opencl/api.hpp"

// Which OpenCL devices there are, and what they can do.
namespace treadle::detail::opencl {

struct Census {
  /// Those of all platforms, GPUs first.
  std::vector<cl_device_id> devices;
  int gpus = 0;
  /// Why there are none.
  std::string problem = "no driver offers a device";
};
const Census& census();

template <class Value>
Value device_info(cl_device_id device, cl_device_info what) {
  return query<Value>(cl().GetDeviceInfo, device, what);
}
inline std::string device_text(cl_device_id device, cl_device_info what) {
  return query_text(cl().GetDeviceInfo, device, what);
}

Dialect dialect_of(cl_device_id device);

/// Follows TREADLE_SCHEDULE.
Capabilities capabilities_of(cl_device_id device);

}  // namespace treadle::detail::opencl
