#include "runtime/backend.hpp"

#include "runtime/backends/cuda/graph.hpp"
#include "runtime/backends/cuda/interop.hpp"
#include "runtime/backends/cuda/module.hpp"
#include "runtime/backends/cuda/nvrtc.hpp"
#include "runtime/backends/cuda/stream.hpp"
#include "runtime/device_state.hpp"

namespace treadle::detail {
namespace cuda {
namespace {

struct Census {
  int devices = 0;
  /// Why there are none.
  std::string problem = "the driver reports no GPU";
};

Census take_census() {
  Census census;
  try {
    const Result started = driver().init(0);
    if (started == Result::not_initialized)
      return {0, "the driver does not start, as after a fork from a process in which any library had started it"};
    check(started, "start the driver");
    check(driver().device_count(&census.devices), "count the GPUs");
  } catch (const Error& error) {
    return {0, error.what()};
  }
  return census;
}

const Census& census() {
  static const Census& taken = *new Census(take_census());
  return taken;
}

int device_at(int ordinal) {
  int device = 0;
  check(driver().device_at(&device, ordinal), "open the GPU");
  return device;
}

int architecture_of(int ordinal) {
  int major = 0, minor = 0;
  check(driver().device_attribute(&major, DeviceAttribute::compute_capability_major, device_at(ordinal)),
        "query the GPU");
  check(driver().device_attribute(&minor, DeviceAttribute::compute_capability_minor, device_at(ordinal)),
        "query the GPU");
  return 10 * major + minor;
}

PrimaryContext retain_context(int ordinal) {
  Context handle = nullptr;
  check(driver().retain_primary_context(&handle, device_at(ordinal)), "open the GPU's context");
  return {driver(), handle, ordinal == 0};
}

class CudaBackend final : public Backend {
 public:
  explicit CudaBackend(int ordinal) : context_(retain_context(ordinal)), architecture_(architecture_of(ordinal)) {
    const int device = device_at(ordinal);
    const auto attribute = [&](DeviceAttribute which) {
      int value = 0;
      check(driver().device_attribute(&value, which, device), "query the GPU");
      return value;
    };
    char product[256] = {};
    check(driver().device_name(product, sizeof product - 1, device), "query the GPU");
    size_t memory = 0;
    check(driver().device_memory(&memory, device), "query the GPU");

    name = product;
    dialect = Dialect::cuda;
    has_matrix_units = architecture_ >= 80;
    capabilities = {
        .prefers_tiles = true,
        .compute_units = attribute(DeviceAttribute::multiprocessor_count),
        .max_group_size = attribute(DeviceAttribute::max_threads_per_block),
        .subgroup_size = 32,
        .local_memory_bytes = attribute(DeviceAttribute::max_shared_memory_per_block_optin),
        .memory_bytes = static_cast<int64_t>(memory),
        .max_buffer_bytes = static_cast<int64_t>(memory),
        .cache_bytes = attribute(DeviceAttribute::l2_cache_size),
        .max_argument_bytes = 4096,
        .has_float64 = true,
        .has_atomics64 = true,
        .groups_communicate = true,
    };
  }

  void* allocate(int64_t bytes) override {
    DevicePointer memory = 0;
    const Result result = ContextScope(context_)->allocate(&memory, bytes);
    if (result == Result::out_of_memory) return nullptr;
    check(result, "allocate memory");
    return reinterpret_cast<void*>(memory);
  }

  void free(void* memory, int64_t) noexcept override {
    ContextScope(context_)->free(reinterpret_cast<DevicePointer>(memory));
  }

  std::unique_ptr<Stream> make_stream() override { return cuda::make_stream(context_, false); }
  std::unique_ptr<Stream> make_default_stream() override { return cuda::make_stream(context_, true); }
  std::unique_ptr<Graph> make_graph(int steps, const CommandList& command_at) override {
    return cuda::make_graph(context_, steps, command_at);
  }

  std::string compiler_identity() override { return nvrtc_identity(architecture_); }
  std::string compile(const KernelText& kernel) override { return compile_cuda(kernel, architecture_); }

  std::unique_ptr<Module> load(const KernelText& kernel, std::string_view binary) override {
    return load_module(context_, kernel, binary, capabilities.local_memory_bytes);
  }

  /// Null for a device of another kind.
  static const PrimaryContext* context_of(Device device) {
    const auto* backend = dynamic_cast<const CudaBackend*>(device.state().backend.get());
    return backend != nullptr ? &backend->context_ : nullptr;
  }

 private:
  PrimaryContext context_;
  int architecture_;
};

}  // namespace
}  // namespace cuda

int count_cuda_devices() { return cuda::census().devices; }

int cuda_architecture(std::string_view id) {
  return cuda::architecture_of(std::stoi(std::string(id.substr(id.find(':') + 1))));
}

std::shared_ptr<void> allocate_staging(Device device, int64_t bytes) {
  const cuda::PrimaryContext* context = cuda::CudaBackend::context_of(device);
  if (context == nullptr) return {::operator new(bytes), [](void* memory) { ::operator delete(memory); }};
  constexpr unsigned for_all_contexts = 1;
  void* pinned = nullptr;
  cuda::check(cuda::ContextScope(*context)->allocate_pinned(&pinned, bytes, for_all_contexts), "pin host memory");
  return {pinned, [context](void* memory) {
            const cuda::ContextScope scope(*context);
            scope->free_pinned(memory);
          }};
}

void with_driver_context(Device device, const std::function<void()>& action) {
  std::optional<cuda::ContextScope> scope;
  if (const cuda::PrimaryContext* context = cuda::CudaBackend::context_of(device)) scope.emplace(*context);
  action();
}

std::optional<int> cuda_device_holding(const void* address) {
  int ordinal = -1;
  if (count_cuda_devices() == 0) return std::nullopt;
  cuda::driver().pointer_attribute(&ordinal, cuda::pointer_device_ordinal,
                                   reinterpret_cast<cuda::DevicePointer>(address));
  return ordinal >= 0 ? std::optional(ordinal) : std::nullopt;
}

std::unique_ptr<Backend> open_cuda(int ordinal) {
  const auto& [devices, problem] = cuda::census();
  if (devices == 0) {
    fail<DeviceError>("cuda:{} is missing: {}; install NVIDIA's driver, or choose another device, such as cpu", ordinal,
                      problem);
  }
  if (ordinal >= devices) {
    fail<DeviceError>("cuda:{} is missing: the last GPU here is cuda:{}; choose another device", ordinal, devices - 1);
  }
  return std::make_unique<cuda::CudaBackend>(ordinal);
}

}  // namespace treadle::detail
