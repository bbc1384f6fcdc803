#include <utility>

#include "core/layout.hpp"
#include "runtime/backends/cpu/group_runner.hpp"
#include "runtime/backends/host/compiler.hpp"
#include "runtime/backends/host/host_stream.hpp"
#include "runtime/backends/host/machine.hpp"
#include "runtime/backends/host/memory.hpp"
#include "runtime/backends/host/thread_pool.hpp"
#include "runtime/interrupt.hpp"

namespace treadle::detail {
namespace cpu {
namespace {

/// The most groups that a thread should claim at once. A group of one item is usually a large chunk of an array, and
/// may wait for the chunk before it, so those go singly unless there are too many for that to be true.
int64_t longest_range(const Kernel& kernel, int64_t groups) {
  constexpr int64_t most_single_chunks = 4096;
  return kernel.group_size == 1 ? divide_up(groups, most_single_chunks) : groups;
}

/// One launch that the pool's threads share. A group only waits for groups that have started, and those all finish, so
/// it may stop between any two.
class SharedLaunch {
 public:
  SharedLaunch(const Kernel& kernel, const void* const* arguments, int64_t local_bytes)
      : kernel_(kernel), arguments_(arguments), local_bytes_(local_bytes) {}

  void run(int64_t groups) {
    host::ThreadPool::shared().run(groups, longest_range(kernel_, groups), [&](int64_t first, int64_t end) {
      try {
        is_interruptible_ ? run_in_pieces(first, end) : run_groups(kernel_, arguments_, first, end, local_bytes_);
      } catch (...) {
        if (!has_failed_.exchange(true)) error_ = std::current_exception();
      }
    });
    if (error_) std::rethrow_exception(error_);
  }

 private:
  /// Pieces grow until they take a tick of the coarse clock, so a short range needs few.
  void run_in_pieces(int64_t first, int64_t end) {
    constexpr int64_t brief_items = 1 << 20, growth = 8;
    const bool is_caller = std::this_thread::get_id() == caller_;
    int64_t length = kernel_.is_brief ? brief_items / kernel_.group_size : 1;
    for (auto before = coarse_time(); first < end && !has_failed_.load(std::memory_order_relaxed);) {
      const int64_t stop = std::min(first + length, end);
      run_groups(kernel_, arguments_, std::exchange(first, stop), stop, local_bytes_);
      const auto now = coarse_time();
      if (std::exchange(before, now) == now) length *= growth;
      if (is_caller && timer_.is_due(now)) check_interrupt();
    }
  }

  const Kernel& kernel_;
  const void* const* arguments_;
  const int64_t local_bytes_;
  const bool is_interruptible_ = is_interruptible();
  const std::thread::id caller_ = std::this_thread::get_id();
  InterruptTimer timer_;
  std::atomic<bool> has_failed_ = false;
  std::exception_ptr error_;
};

class CpuStream final : public host::HostStream {
  void run(Module& module, int64_t groups, int64_t local_bytes, std::span<const LaunchValue> values) override {
    const auto& kernel = static_cast<const Kernel&>(module);
    const void* const* arguments = bind(values);
    // Sharing out this little work would take longer than doing it.
    constexpr int64_t most_brief_items = 4096;
    if (groups == 1 || (kernel.is_brief && groups * kernel.group_size <= most_brief_items)) {
      return run_groups(kernel, arguments, 0, groups, local_bytes);
    }
    SharedLaunch(kernel, arguments, local_bytes).run(groups);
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
