#include "cuda/mock_driver.hpp"

#include <sys/mman.h>

#include <algorithm>
#include <cstring>
#include <map>

namespace treadle::test {

using namespace detail::cuda;

Context MockDriver::primary_context(int ordinal) {
  static char places[std::size(architectures)];
  return reinterpret_cast<Context>(places + ordinal);
}

std::vector<Context>& MockDriver::contexts() {
  static auto& stacks = *new std::map<pthread_t, std::vector<Context>>;
  return stacks[pthread_self()];
}

MockDriver& mock_driver() {
  static auto& state = *new MockDriver;
  return state;
}

namespace {

Result status() { return static_cast<Result>(mock_driver().failure); }

template <class Value>
Result answer(Value* place, std::type_identity_t<Value> value) {
  if (status() == Result::success) *place = value;
  return status();
}

/// Notes a call that needs a context.
Result serve(const char* name) {
  constexpr auto invalid_context = static_cast<Result>(201);
  MockDriver& mock = mock_driver();
  mock.calls.emplace_back(name);
  if (status() != Result::success) return status();
  if (MockDriver::contexts().empty()) return invalid_context;
  mock.last_context = MockDriver::contexts().back();
  return Result::success;
}

template <class Handle>
Result make_handle(const char* name, Handle* handle) {
  static uintptr_t last = 0x1000;
  *handle = reinterpret_cast<Handle>(++last);
  return serve(name);
}

void* address_of(DevicePointer pointer) { return reinterpret_cast<void*>(pointer); }

Result move_bytes(const char* name, void* to, const void* from, size_t bytes) {
  const Result result = serve(name);
  if (result == Result::success) std::memcpy(to, from, bytes);
  return result;
}

void* map_pages(size_t bytes) {
  return mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
}

std::map<DevicePointer, size_t>& allocations() {
  static auto& sizes = *new std::map<DevicePointer, size_t>;
  return sizes;
}

}  // namespace

extern "C" {

Result cuInit(unsigned) { return status(); }
Result cuDriverGetVersion(int* version) { return answer(version, mock_driver().version); }
Result cuGetErrorName(Result, const char** name) { return *name = "CUDA_ERROR_MOCK", Result::success; }
Result cuGetErrorString(Result, const char** text) { return *text = "a mock error", Result::success; }

Result cuDeviceGetCount(int* count) { return answer(count, std::size(MockDriver::architectures)); }
Result cuDeviceGet(int* device, int ordinal) { return answer(device, ordinal); }
Result cuDeviceGetName(char* name, int length, int) { return std::strncpy(name, "Mock GPU", length), status(); }
Result cuDeviceTotalMem_v2(size_t* bytes, int) { return answer(bytes, MockDriver::memory_bytes); }
Result cuDeviceGetAttribute(int* value, DeviceAttribute attribute, int device) {
  switch (attribute) {
    case DeviceAttribute::compute_capability_major: return answer(value, MockDriver::architectures[device] / 10);
    case DeviceAttribute::compute_capability_minor: return answer(value, MockDriver::architectures[device] % 10);
    case DeviceAttribute::max_threads_per_block: return answer(value, 1024);
    case DeviceAttribute::multiprocessor_count: return answer(value, 4);
    default: return answer(value, 64 << 10);
  }
}

Result cuDevicePrimaryCtxRetain(Context* context, int device) {
  return answer(context, MockDriver::primary_context(device));
}
Result cuCtxGetCurrent(Context* context) {
  return answer(context, MockDriver::contexts().empty() ? nullptr : MockDriver::contexts().back());
}
Result cuCtxPushCurrent_v2(Context context) {
  if (status() == Result::success) MockDriver::contexts().push_back(context);
  return status();
}
Result cuCtxPopCurrent_v2(Context*) {
  if (status() == Result::success && !MockDriver::contexts().empty()) MockDriver::contexts().pop_back();
  return status();
}
Result cuCtxSetCurrent(Context context) { return cuCtxPopCurrent_v2(nullptr), cuCtxPushCurrent_v2(context); }
Result cuCtxSynchronize() { return serve(__func__); }

Result cuMemAlloc_v2(DevicePointer* memory, size_t bytes) {
  if (const Result result = serve(__func__); result != Result::success) return result;
  if (bytes > mock_driver().free_bytes) return Result::out_of_memory;
  mock_driver().free_bytes -= bytes;
  *memory = reinterpret_cast<DevicePointer>(map_pages(bytes));
  allocations()[*memory] = bytes;
  return Result::success;
}
Result cuMemFree_v2(DevicePointer memory) {
  const size_t bytes = allocations().extract(memory).mapped();
  mock_driver().free_bytes += bytes;
  munmap(address_of(memory), bytes);
  return serve(__func__);
}
Result cuPointerGetAttribute(void*, int, DevicePointer) { return status(); }
Result cuMemHostAlloc(void** memory, size_t bytes, unsigned) { return *memory = map_pages(bytes), serve(__func__); }
Result cuMemFreeHost(void*) { return serve(__func__); }
Result cuMemcpyHtoDAsync_v2(DevicePointer to, const void* from, size_t bytes, StreamHandle) {
  return move_bytes(__func__, address_of(to), from, bytes);
}
Result cuMemcpyDtoHAsync_v2(void* to, DevicePointer from, size_t bytes, StreamHandle) {
  return move_bytes(__func__, to, address_of(from), bytes);
}
Result cuMemcpyDtoDAsync_v2(DevicePointer to, DevicePointer from, size_t bytes, StreamHandle) {
  return move_bytes(__func__, address_of(to), address_of(from), bytes);
}
Result cuMemsetD8Async(DevicePointer to, unsigned char value, size_t bytes, StreamHandle) {
  return std::memset(address_of(to), value, bytes), serve(__func__);
}

Result cuStreamCreate(StreamHandle* stream, unsigned) { return make_handle(__func__, stream); }
Result cuStreamDestroy_v2(StreamHandle) { return serve(__func__); }
Result cuStreamSynchronize(StreamHandle) { return serve(__func__); }
Result cuStreamQuery(StreamHandle) { return serve(__func__); }
Result cuStreamWaitEvent(StreamHandle, EventHandle, unsigned) { return serve(__func__); }

Result cuEventCreate(EventHandle* event, unsigned) { return make_handle(__func__, event); }
Result cuEventDestroy_v2(EventHandle) { return serve(__func__); }
Result cuEventRecord(EventHandle, StreamHandle) { return serve(__func__); }
Result cuEventQuery(EventHandle) { return serve(__func__); }
Result cuEventSynchronize(EventHandle) { return serve(__func__); }
Result cuEventElapsedTime(float* milliseconds, EventHandle, EventHandle) { return answer(milliseconds, 1); }

Result cuModuleLoadData(ModuleHandle* module, const void* image) {
  if (mock_driver().free_bytes == 0) return Result::out_of_memory;
  mock_driver().image = static_cast<const char*>(image);
  return make_handle(__func__, module);
}
Result cuModuleUnload(ModuleHandle) { return serve(__func__); }
Result cuModuleGetFunction(FunctionHandle* function, ModuleHandle, const char*) {
  return make_handle(__func__, function);
}
Result cuFuncGetAttribute(int* value, FunctionAttribute attribute, FunctionHandle) {
  return answer(value, attribute == FunctionAttribute::max_threads_per_block ? 1024 : 0);
}
Result cuFuncSetAttribute(FunctionHandle, FunctionAttribute, int) { return serve(__func__); }
Result cuLaunchKernel(FunctionHandle, unsigned x, unsigned y, unsigned z, unsigned, unsigned, unsigned, unsigned,
                      StreamHandle, void**, void**) {
  mock_driver().grid = {x, y, z};
  return serve(__func__);
}

Result cuGraphCreate(GraphHandle* graph, unsigned) { return make_handle(__func__, graph); }
Result cuGraphDestroy(GraphHandle) { return serve(__func__); }
Result cuGraphAddKernelNode(NodeHandle* node, GraphHandle, const NodeHandle*, size_t, const KernelNode*) {
  return make_handle(__func__, node);
}
Result cuGraphAddMemcpyNode(NodeHandle* node, GraphHandle, const NodeHandle*, size_t, const CopyNode*, Context) {
  return make_handle(__func__, node);
}
Result cuGraphAddMemsetNode(NodeHandle* node, GraphHandle, const NodeHandle*, size_t, const FillNode*, Context) {
  return make_handle(__func__, node);
}
Result cuGraphInstantiateWithFlags(InstanceHandle* instance, GraphHandle, unsigned long long) {
  return make_handle(__func__, instance);
}
Result cuGraphExecDestroy(InstanceHandle) { return serve(__func__); }
Result cuGraphExecKernelNodeSetParams(InstanceHandle, NodeHandle, const KernelNode*) { return serve(__func__); }
Result cuGraphExecMemcpyNodeSetParams(InstanceHandle, NodeHandle, const CopyNode*, Context) { return serve(__func__); }
Result cuGraphExecMemsetNodeSetParams(InstanceHandle, NodeHandle, const FillNode*, Context) { return serve(__func__); }
Result cuGraphLaunch(InstanceHandle, StreamHandle) { return serve(__func__); }
}

}  // namespace treadle::test
