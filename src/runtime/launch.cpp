#include "runtime/launch.hpp"

#include "core/fail.hpp"
#include "runtime/device_state.hpp"
#include "runtime/nvtx.hpp"
#include "runtime/profiler.hpp"
#include "runtime/recording.hpp"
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
  if (work.arguments.size() != program.scalar_bytes.size()) {
    fail<TypeError>("{}: the kernel takes {} arguments, but got {}", work.label, program.scalar_bytes.size(),
                    work.arguments.size());
  }
}

void confirm(std::span<const LaunchArgument> arguments, QueueState& queue) {
  for (const LaunchArgument& argument : arguments) {
    if (argument.block != nullptr) argument.block->confirm(queue, argument.is_written);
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

LaunchValue value_of(const LaunchArgument& argument) {
  const Block* block = argument.block;
  if (block == nullptr) return {.scalar = argument.scalar};
  return {nullptr, {block->memory, argument.offset}, argument.begin, argument.end, block->holds_signals};
}

void launch(const Program& program, const Launch& work) {
  check(program, work);
  QueueState& queue = current_queue(program.device);
  if (work.groups == 0) return;
  if (Recording* recording = Recording::current()) [[unlikely]]
    return recording->launch(program, work);

  SmallVector<LaunchValue, inline_launch_values> values;
  bool may_fault = false;
  for (const LaunchArgument& argument : work.arguments) {
    if (argument.block != nullptr) {
      argument.block->acquire(queue, argument.is_written);
      may_fault |= queue.faults.is_kept_in(argument.block);
    }
    values.push_back(value_of(argument));
  }

  queue.run([&](Stream& stream) {
    if (is_observed()) [[unlikely]] {
      launch_observed(program, work, stream, values);
    } else {
      stream.launch(*program.module, work.groups, work.local_bytes, values);
    }
  });
  confirm(work.arguments, queue);
  if (program.may_print) queue.has_output = true;
  if (may_fault) queue.faults.note_launch();
  counters.launches.fetch_add(1, std::memory_order_relaxed);
}

void transfer(std::span<const LaunchArgument> arguments) {
  if (Recording* recording = Recording::current()) [[unlikely]]
    return recording->transfer(arguments);
  QueueState& queue = current_queue(arguments[0].block->device);
  SmallVector<LaunchValue, 2> values;
  for (const LaunchArgument& argument : arguments) {
    argument.block->acquire(queue, argument.is_written);
    values.push_back(value_of(argument));
  }
  Command{.values = values}.run_on(*queue.stream);
  confirm(arguments, queue);
}

std::shared_ptr<const Buffer> signal_memory(Device device, int64_t bytes, int64_t uses) {
  if (Recording* recording = Recording::current()) [[unlikely]]
    return std::make_shared<const Buffer>(*recording->allocate(bytes, device, Script::Role::signals), bytes);
  return current_queue(device.state()).signal_memory(bytes, uses);
}

}  // namespace treadle::detail
