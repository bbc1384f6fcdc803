#include "core/layout.hpp"
#include "runtime/backends/cpu/group_runner.hpp"
#include "runtime/backends/host/compiler.hpp"
#include "runtime/backends/host/host_stream.hpp"
#include "runtime/backends/host/machine.hpp"
#include "runtime/backends/host/memory.hpp"
#include "runtime/backends/host/thread_pool.hpp"

namespace treadle::detail {
namespace cpu {
namespace {

/// The most groups that a thread should claim at once. A group of one item is usually a large chunk of an array, and
/// may wait for the chunk before it, so those go singly unless there are too many for that to be true.
int64_t longest_range(const Kernel& kernel, int64_t groups) {
  constexpr int64_t most_single_chunks = 4096;
  return kernel.group_size == 1 ? divide_up(groups, most_single_chunks) : groups;
}

class CpuStream final : public host::HostStream {
  void run(Module& module, int64_t groups, int64_t local_bytes, std::span<const LaunchValue> values) override {
    const auto& kernel = static_cast<const Kernel&>(module);
    const void* const* arguments = bind(values);
    // Sharing out this little work would take longer than doing it.
    constexpr int64_t most_brief_items = 4096;
    if (groups == 1 || (kernel.is_brief && groups * kernel.group_size <= most_brief_items)) {
      return run_groups(kernel, arguments, 0, groups, local_bytes);
    }

    std::atomic_flag has_failed;
    std::exception_ptr error;
    host::ThreadPool::shared().run(groups, longest_range(kernel, groups), [&](int64_t first, int64_t end) {
      try {
        run_groups(kernel, arguments, first, end, local_bytes);
      } catch (...) {
        if (!has_failed.test_and_set()) error = std::current_exception();
      }
    });
    if (error) std::rethrow_exception(error);
  }

  const void* const* bind(std::span<const LaunchValue> values) {
    if (arguments_.size() < values.size()) {
      pointers_.resize(values.size());
      arguments_.resize(values.size());
    }
    for (size_t k = 0; k < values.size(); ++k) {
      pointers_[k] = host::pointer_to(values[k].address);
      arguments_[k] = values[k].scalar ? values[k].scalar : &pointers_[k];
    }
    return arguments_.data();
  }

  std::vector<char*> pointers_;
  std::vector<const void*> arguments_;
};

class CpuBackend final : public Backend {
 public:
  CpuBackend() {
    name = host::processor_name();
    dialect = Dialect::cpu;
    capabilities = {.prefers_tiles = false,
                    .compute_units = host::usable_threads(),
                    .max_group_size = max_group_size,
                    .subgroup_size = 1,
                    .simd_bytes = host::simd_bytes(),
                    .local_memory_bytes = local_memory_bytes,
                    .memory_bytes = host::usable_memory_bytes(),
                    .max_buffer_bytes = host::usable_memory_bytes(),
                    .cache_bytes = host::last_level_cache_bytes(),
                    .max_argument_bytes = 64 << 10,
                    .has_float64 = true,
                    .has_atomics64 = true,
                    .has_streaming_stores = true,
                    .groups_communicate = true};
  }

  void* allocate(int64_t bytes) override { return host::allocate_memory(bytes); }
  void free(void* memory, int64_t bytes) noexcept override { host::free_memory(memory, bytes); }
  std::unique_ptr<Stream> make_stream() override { return std::make_unique<CpuStream>(); }

  std::string compiler_identity() override { return host::compiler_identity(dialect); }
  std::string compile(const KernelText& kernel) override { return host::compile(kernel, dialect); }
  std::unique_ptr<Module> load(const KernelText& kernel, std::string_view binary) override {
    return std::make_unique<Kernel>(kernel, binary);
  }
};

}  // namespace
}  // namespace cpu

std::unique_ptr<Backend> open_cpu() { return std::make_unique<cpu::CpuBackend>(); }

}  // namespace treadle::detail
