#pragma once

#include <mutex>

#include "runtime/backend.hpp"
#include "runtime/backends/opencl/api.hpp"

namespace treadle::detail::opencl {

struct OpenClModule final : Module {
  Owned<cl_program> program;
  Owned<cl_kernel> kernel;
  std::vector<KernelText::Parameter> parameters;
  size_t group_size = 1;
  bool uses_local_memory = false;
  /// A kernel object holds its arguments, so this is held from the first of them through the launch.
  std::mutex mutex;
};

/// A stream that launches such modules.
/// A driver that `starts_kernels_at_once`, as NVIDIA's does, is spared a flush after each launch.
std::unique_ptr<Stream> make_stream(cl_context context, cl_device_id device, bool starts_kernels_at_once);

}  // namespace treadle::detail::opencl
