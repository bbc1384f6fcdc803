#pragma once

#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>

#include <memory>
#include <string>
#include <type_traits>

#include "runtime/shared_library.hpp"

namespace treadle::detail::opencl {

/// The calls of OpenCL 1.2 that Treadle uses, from the loader that dispatches them to the vendors' drivers.
struct Api {
  SharedLibrary library{"libOpenCL.so.1"};

// NOLINTNEXTLINE(bugprone-macro-parentheses): the argument is a name being declared
#define TREADLE_OPENCL_CALL(name) decltype(&::cl##name) name = library["cl" #name]
  TREADLE_OPENCL_CALL(GetPlatformIDs);
  TREADLE_OPENCL_CALL(GetPlatformInfo);
  TREADLE_OPENCL_CALL(GetDeviceIDs);
  TREADLE_OPENCL_CALL(GetDeviceInfo);
  TREADLE_OPENCL_CALL(CreateContext);
  TREADLE_OPENCL_CALL(ReleaseContext);
  TREADLE_OPENCL_CALL(CreateCommandQueue);
  TREADLE_OPENCL_CALL(ReleaseCommandQueue);
  TREADLE_OPENCL_CALL(CreateBuffer);
  TREADLE_OPENCL_CALL(ReleaseMemObject);
  TREADLE_OPENCL_CALL(CreateProgramWithSource);
  TREADLE_OPENCL_CALL(CreateProgramWithBinary);
  TREADLE_OPENCL_CALL(BuildProgram);
  TREADLE_OPENCL_CALL(GetProgramBuildInfo);
  TREADLE_OPENCL_CALL(GetProgramInfo);
  TREADLE_OPENCL_CALL(ReleaseProgram);
  TREADLE_OPENCL_CALL(CreateKernel);
  TREADLE_OPENCL_CALL(SetKernelArg);
  TREADLE_OPENCL_CALL(ReleaseKernel);
  TREADLE_OPENCL_CALL(EnqueueWriteBuffer);
  TREADLE_OPENCL_CALL(EnqueueReadBuffer);
  TREADLE_OPENCL_CALL(EnqueueCopyBuffer);
  TREADLE_OPENCL_CALL(EnqueueFillBuffer);
  TREADLE_OPENCL_CALL(EnqueueNDRangeKernel);
  TREADLE_OPENCL_CALL(EnqueueMarkerWithWaitList);
  TREADLE_OPENCL_CALL(EnqueueBarrierWithWaitList);
  TREADLE_OPENCL_CALL(Flush);
  TREADLE_OPENCL_CALL(Finish);
  TREADLE_OPENCL_CALL(WaitForEvents);
  TREADLE_OPENCL_CALL(GetEventInfo);
  TREADLE_OPENCL_CALL(GetEventProfilingInfo);
  TREADLE_OPENCL_CALL(ReleaseEvent);
#undef TREADLE_OPENCL_CALL
};

/// Throws DeviceError if the loader is missing.
const Api& cl();

[[noreturn]] void fail_call(cl_int status, const char* action);

/// `action` completes "cannot ...".
inline void check(cl_int status, const char* action) {
  if (status != CL_SUCCESS) fail_call(status, action);
}

struct Release {
  void operator()(cl_context context) const { cl().ReleaseContext(context); }
  void operator()(cl_command_queue queue) const { cl().ReleaseCommandQueue(queue); }
  void operator()(cl_mem memory) const { cl().ReleaseMemObject(memory); }
  void operator()(cl_program program) const { cl().ReleaseProgram(program); }
  void operator()(cl_kernel kernel) const { cl().ReleaseKernel(kernel); }
  void operator()(cl_event event) const { cl().ReleaseEvent(event); }
};

template <class Handle>
using Owned = std::unique_ptr<std::remove_pointer_t<Handle>, Release>;

/// Calls one of the clCreate functions, whose last parameter receives the status.
template <class Create, class... Arguments>
auto create(const char* action, Create call, Arguments... arguments) {
  cl_int status = CL_SUCCESS;
  const auto handle = call(arguments..., &status);
  check(status, action);
  return Owned<std::remove_const_t<decltype(handle)>>(handle);
}

/// Calls one of the clGet...Info functions for a value of fixed size.
template <class Value, class Query, class... Arguments>
Value query(Query call, Arguments... arguments) {
  Value value = {};
  check(call(arguments..., sizeof value, &value, nullptr), "query the driver");
  return value;
}

template <class Query, class... Arguments>
std::string query_text(Query call, Arguments... arguments) {
  size_t size = 0;
  check(call(arguments..., 0, nullptr, &size), "query the driver");
  std::string text(size, '\0');
  if (size > 0) check(call(arguments..., size, text.data(), nullptr), "query the driver");
  std::erase(text, '\0');
  return text;
}

}  // namespace treadle::detail::opencl
