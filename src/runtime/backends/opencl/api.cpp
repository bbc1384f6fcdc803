#include "runtime/backends/opencl/api.hpp"

namespace treadle::detail::opencl {
namespace {

std::string describe(cl_int status) {
  switch (status) {
    case CL_DEVICE_NOT_AVAILABLE: return "the device is not available";
    case CL_COMPILER_NOT_AVAILABLE: return "the driver has no compiler";
    case CL_OUT_OF_RESOURCES:
      return "a kernel has faulted, or needs too many registers or too much local memory (CL_OUT_OF_RESOURCES); "
             "TREADLE_DEVICE=sim finds faults";
    case CL_INVALID_COMMAND_QUEUE:
    case CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST:
      return "an earlier kernel failed; run with TREADLE_DEVICE=sim to find the faulty line";
    case CL_INVALID_BINARY: return "the driver rejects the binary";
    case CL_INVALID_BUILD_OPTIONS: return "the driver rejects the options; it must support OpenCL 1.2";
    case CL_INVALID_KERNEL_NAME: return "the program has no kernel of that name";
    case CL_INVALID_ARG_SIZE: return "an argument's size differs from its parameter's";
    case CL_INVALID_WORK_GROUP_SIZE:
    case CL_INVALID_WORK_ITEM_SIZE: return "the group size is too large for this kernel; use smaller groups";
    case CL_INVALID_GLOBAL_WORK_SIZE: return "the device cannot count that many work-items";
    default: return fmt::format("error {} (see CL/cl.h)", status);
  }
}

}  // namespace

const Api& cl() {
  static const Api& loaded = *new Api;
  return loaded;
}

void fail_call(cl_int status, const char* action) {
  if (status == CL_MEM_OBJECT_ALLOCATION_FAILURE || status == CL_OUT_OF_HOST_MEMORY) {
    fail<MemoryError>("opencl: cannot {}: out of memory; free some arrays and call Device::release_memory", action);
  }
  fail<DeviceError>("opencl: cannot {}: {}", action, describe(status));
}

}  // namespace treadle::detail::opencl
