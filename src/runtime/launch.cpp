#include "runtime/launch.hpp"

#include "core/fail.hpp"
#include "runtime/device_state.hpp"
#include "runtime/nvtx.hpp"
#include "runtime/profiler.hpp"
#include "treadle/core/detail/small_vector.hpp"

namespace treadle::detail {
namespace {

void check(const Program& program, const Launch& work) {
  const DeviceState& device = program.device;
  if (work.groups < 0 || work.groups > max_groups) {
    fail<ValueError>("{}: a launch of {} groups is outside 0 to {}; give each group more of the work", work.label,
                     work.groups, max_groups);
  }
  if (work.local_bytes < 0 || work.local_bytes > device.capabilities.local_memory_bytes) {
    fail<ValueError>("{}: a group needs {} bytes of local memory, but {} has {}; use smaller tiles", work.label,
                     work.local_bytes, device.id, device.capabilities.local_memory_bytes);
  }
  if (work.arguments.size() != program.parameter_count) {
    fail<TypeError>("{}: the kernel takes {} arguments, but got {}", work.label, program.parameter_count,
                    work.arguments.size());
  }
}

[[gnu::noinline]] void launch_observed(const Program& program, const Launch& work, Stream& stream,
                                       std::span<const LaunchValue> values) {
  const NvtxRange range(work.label);
  auto start = is_profiling() ? stream.record() : nullptr;
  stream.launch(*program.module, work.groups, work.local_bytes, values);
  if (start) add_to_profiles(program.device, work, start, stream.record());
}

}  // namespace

void launch(const Program& program, const Launch& work) {
  check(program, work);
  QueueState& queue = current_queue(program.device);
  if (work.groups == 0) return;

  SmallVector<LaunchValue, inline_launch_values> values;
  bool may_fault = false;
  for (const LaunchArgument& argument : work.arguments) {
    void* memory = nullptr;
    bool holds_signals = false;
    if (argument.block != nullptr) {
      argument.block->acquire(queue, argument.is_written);
      memory = argument.block->memory;
      holds_signals = argument.block->holds_signals;
      may_fault |= queue.faults.is_kept_in(argument.block);
    }
    values.push_back({argument.scalar, {memory, argument.offset}, argument.begin, argument.end, holds_signals});
  }

  queue.run([&](Stream& stream) {
    if (is_observed()) [[unlikely]] {
      launch_observed(program, work, stream, values);
    } else {
      stream.launch(*program.module, work.groups, work.local_bytes, values);
    }
  });
  if (program.may_print) queue.has_output = true;
  if (may_fault) queue.faults.note_launch();
  counters.launches.fetch_add(1, std::memory_order_relaxed);
}

std::shared_ptr<const Buffer> signal_memory(Device device, int64_t bytes) {
  return current_queue(device.state()).signal_memory(bytes);
}

}  // namespace treadle::detail
