#pragma once

#include <cstddef>

#include "runtime/shared_library.hpp"

// The part of CUDA's driver API that Treadle uses, declared here so that it builds without the toolkit.
namespace treadle::detail::cuda {

using Context = struct OpaqueContext*;
using EventHandle = struct OpaqueEvent*;
using FunctionHandle = struct OpaqueFunction*;
using GraphHandle = struct OpaqueGraph*;
using InstanceHandle = struct OpaqueGraphInstance*;
using NodeHandle = struct OpaqueGraphNode*;
using ModuleHandle = struct OpaqueModule*;
using StreamHandle = struct OpaqueStream*;
using DevicePointer = unsigned long long;

enum class Result { success = 0, out_of_memory = 2, not_initialized = 3, not_ready = 600 };

enum class DeviceAttribute {
  max_threads_per_block = 1,
  multiprocessor_count = 16,
  l2_cache_size = 38,
  compute_capability_major = 75,
  compute_capability_minor = 76,
  max_shared_memory_per_block_optin = 97,
};

enum class FunctionAttribute { max_threads_per_block = 0, shared_size_bytes = 1, max_dynamic_shared_size_bytes = 8 };

inline constexpr unsigned stream_non_blocking = 1, event_without_timing = 2;
inline constexpr int pointer_device_ordinal = 9;

/// CUDA_KERNEL_NODE_PARAMS_v1.
struct KernelNode {
  FunctionHandle function;
  unsigned grid[3], block[3], shared_bytes;
  void **parameters, **extra = nullptr;
};

/// CUDA_MEMCPY3D_v2, set for one row of device memory.
struct CopyNode {
  struct Side {
    size_t origin[4] = {};
    int memory_type = 2;
    void* host = nullptr;
    DevicePointer pointer;
    void *array = nullptr, *reserved = nullptr;
    size_t pitch = 0, height = 0;
  };

  Side from, to;
  size_t width, height = 1, depth = 1;
};

/// CUDA_MEMSET_NODE_PARAMS_v1, set for one row of zeros.
struct FillNode {
  DevicePointer to;
  size_t pitch = 0;
  unsigned value = 0, element_bytes;
  size_t width, height = 1;
};

/// The names with "_v2" matter: without it, they are the old calls with 32-bit sizes.
struct Driver {
  SharedLibrary library{"libcuda.so.1"};

  Result (*init)(unsigned flags) = library["cuInit"];
  Result (*version)(int* version) = library["cuDriverGetVersion"];
  Result (*error_name)(Result error, const char** name) = library["cuGetErrorName"];
  Result (*error_text)(Result error, const char** text) = library["cuGetErrorString"];

  Result (*device_count)(int* count) = library["cuDeviceGetCount"];
  Result (*device_at)(int* device, int ordinal) = library["cuDeviceGet"];
  Result (*device_name)(char* name, int length, int device) = library["cuDeviceGetName"];
  Result (*device_memory)(size_t* bytes, int device) = library["cuDeviceTotalMem_v2"];
  Result (*device_attribute)(int* value, DeviceAttribute attribute, int device) = library["cuDeviceGetAttribute"];

  Result (*retain_primary_context)(Context* context, int device) = library["cuDevicePrimaryCtxRetain"];
  Result (*get_context)(Context* context) = library["cuCtxGetCurrent"];
  Result (*set_context)(Context context) = library["cuCtxSetCurrent"];
  Result (*push_context)(Context context) = library["cuCtxPushCurrent_v2"];
  Result (*pop_context)(Context* context) = library["cuCtxPopCurrent_v2"];
  Result (*synchronize_context)() = library["cuCtxSynchronize"];
  /// Null before CUDA 12.5.
  Result (*record_context_event)(Context context, EventHandle event) = library.find("cuCtxRecordEvent");

  Result (*allocate)(DevicePointer* memory, size_t bytes) = library["cuMemAlloc_v2"];
  Result (*free)(DevicePointer memory) = library["cuMemFree_v2"];
  Result (*pointer_attribute)(void* value, int attribute, DevicePointer pointer) = library["cuPointerGetAttribute"];
  Result (*allocate_pinned)(void** memory, size_t bytes, unsigned flags) = library["cuMemHostAlloc"];
  Result (*free_pinned)(void* memory) = library["cuMemFreeHost"];
  Result (*upload)(DevicePointer to, const void* from, size_t bytes, StreamHandle) = library["cuMemcpyHtoDAsync_v2"];
  Result (*download)(void* to, DevicePointer from, size_t bytes, StreamHandle) = library["cuMemcpyDtoHAsync_v2"];
  Result (*copy)(DevicePointer to, DevicePointer from, size_t bytes, StreamHandle) = library["cuMemcpyDtoDAsync_v2"];
  Result (*fill)(DevicePointer to, unsigned char value, size_t bytes, StreamHandle) = library["cuMemsetD8Async"];

  Result (*create_stream)(StreamHandle* stream, unsigned flags) = library["cuStreamCreate"];
  Result (*destroy_stream)(StreamHandle stream) = library["cuStreamDestroy_v2"];
  Result (*synchronize_stream)(StreamHandle stream) = library["cuStreamSynchronize"];
  Result (*query_stream)(StreamHandle stream) = library["cuStreamQuery"];
  Result (*make_stream_wait)(StreamHandle stream, EventHandle event, unsigned flags) = library["cuStreamWaitEvent"];

  Result (*create_event)(EventHandle* event, unsigned flags) = library["cuEventCreate"];
  Result (*destroy_event)(EventHandle event) = library["cuEventDestroy_v2"];
  Result (*record_event)(EventHandle event, StreamHandle stream) = library["cuEventRecord"];
  Result (*query_event)(EventHandle event) = library["cuEventQuery"];
  Result (*synchronize_event)(EventHandle event) = library["cuEventSynchronize"];
  Result (*elapsed_time)(float* milliseconds, EventHandle start, EventHandle end) = library["cuEventElapsedTime"];

  Result (*load_module)(ModuleHandle* module, const void* image) = library["cuModuleLoadData"];
  Result (*unload_module)(ModuleHandle module) = library["cuModuleUnload"];
  Result (*find_function)(FunctionHandle* function, ModuleHandle, const char* name) = library["cuModuleGetFunction"];
  Result (*function_attribute)(int* value, FunctionAttribute, FunctionHandle) = library["cuFuncGetAttribute"];
  Result (*set_function_attribute)(FunctionHandle, FunctionAttribute, int value) = library["cuFuncSetAttribute"];
  Result (*launch)(FunctionHandle function, unsigned grid_x, unsigned grid_y, unsigned grid_z, unsigned block_x,
                   unsigned block_y, unsigned block_z, unsigned shared_bytes, StreamHandle stream, void** parameters,
                   void** extra) = library["cuLaunchKernel"];

  Result (*create_graph)(GraphHandle* graph, unsigned flags) = library["cuGraphCreate"];
  Result (*destroy_graph)(GraphHandle graph) = library["cuGraphDestroy"];
  Result (*add_kernel_node)(NodeHandle* node, GraphHandle, const NodeHandle* before, size_t count,
                            const KernelNode*) = library["cuGraphAddKernelNode"];
  Result (*add_copy_node)(NodeHandle* node, GraphHandle, const NodeHandle* before, size_t count, const CopyNode*,
                          Context) = library["cuGraphAddMemcpyNode"];
  Result (*add_fill_node)(NodeHandle* node, GraphHandle, const NodeHandle* before, size_t count, const FillNode*,
                          Context) = library["cuGraphAddMemsetNode"];
  /// Null before CUDA 11.4.
  Result (*instantiate)(InstanceHandle* instance, GraphHandle,
                        unsigned long long flags) = library.find("cuGraphInstantiateWithFlags");
  Result (*destroy_instance)(InstanceHandle instance) = library["cuGraphExecDestroy"];
  Result (*set_kernel_node)(InstanceHandle, NodeHandle, const KernelNode*) = library["cuGraphExecKernelNodeSetParams"];
  Result (*set_copy_node)(InstanceHandle, NodeHandle, const CopyNode*,
                          Context) = library["cuGraphExecMemcpyNodeSetParams"];
  Result (*set_fill_node)(InstanceHandle, NodeHandle, const FillNode*,
                          Context) = library["cuGraphExecMemsetNodeSetParams"];
  Result (*launch_graph)(InstanceHandle, StreamHandle) = library["cuGraphLaunch"];
};

/// Loads the driver without initialising it. Throws DeviceError if it is missing.
const Driver& driver();

[[noreturn]] void fail_call(Result result, const char* action);

/// `action` completes "cannot ...".
inline void check(Result result, const char* action) {
  if (result != Result::success) fail_call(result, action);
}

/// A GPU's primary context, which other libraries in the process share.
struct PrimaryContext {
  const Driver& driver;
  Context handle;
  /// True of GPU 0, whose context CUDA's runtime would give to a thread that has none.
  bool is_default;
};

/// Makes a context current, and then puts the thread's own back. A thread that had none keeps the default one, which
/// spares its later calls the switch. If the switch fails, so does the call that follows, which reports it.
class ContextScope {
 public:
  explicit ContextScope(const PrimaryContext& context) noexcept : driver_(context.driver) {
    Context current = nullptr;
    driver_.get_context(&current);
    if (current == context.handle) return;
    if (current == nullptr && context.is_default) {
      driver_.set_context(context.handle);
    } else {
      has_pushed_ = driver_.push_context(context.handle) == Result::success;
    }
  }
  ContextScope(const ContextScope&) = delete;
  ContextScope& operator=(const ContextScope&) = delete;
  ~ContextScope() {
    Context popped = nullptr;
    if (has_pushed_) driver_.pop_context(&popped);
  }

  const Driver* operator->() const { return &driver_; }

 private:
  const Driver& driver_;
  bool has_pushed_ = false;
};

}  // namespace treadle::detail::cuda
