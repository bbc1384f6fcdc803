// How a Call finds, compiles and launches its kernels.

#include <mutex>

#include "array/call.hpp"
#include "array/no_launch.hpp"
#include "array/recording.hpp"
#include "core/names.hpp"
#include "core/spin_lock.hpp"
#include "lang/grid.hpp"
#include "runtime/bundle.hpp"
#include "runtime/launch.hpp"

namespace treadle::detail {
namespace {

void require_features(const Needs& needs, int group_size, Device device, std::string_view label) {
  const Capabilities& capabilities = device.capabilities();
  if (needs.float64 && !capabilities.has_float64) {
    fail<DeviceError>("{}: {} has no float64; use float32 or another device", label, device.id());
  }
  if (needs.atomics64 && !capabilities.has_atomics64) {
    fail<DeviceError>("{}: {} has no 64-bit atomics; use 32 bits or another device", label, device.id());
  }
  if (needs.subgroups && group_size % capabilities.subgroup_size != 0) {
    fail<ValueError>("{}: subgroup operations on {} need a group size that is a multiple of {}, not {}", label,
                     device.id(), capabilities.subgroup_size, group_size);
  }
}

}  // namespace

const CompiledKernel* KernelTable::find(const Key& key) {
  auto& recent = recent_[key.high % recent_.size()];
  if (const auto* entry = recent.load(std::memory_order_acquire); entry != nullptr && entry->first == key)
    return &entry->second;
  const std::lock_guard lock(SpinLock::of(this));
  const auto found = kernels_.find(key);
  if (found == kernels_.end()) return nullptr;
  recent.store(&*found, std::memory_order_release);
  return &found->second;
}

const CompiledKernel& KernelTable::insert(const Key& key, CompiledKernel kernel) {
  const std::lock_guard lock(SpinLock::of(this));
  return kernels_.try_emplace(key, std::move(kernel)).first->second;
}

KernelTable& Call::shared_table() {
  // It is never destroyed, so calls work during exit.
  static auto* table = new KernelTable;
  return *table;
}

Key Call::key_for(const void* site, const Grid& grid) {
  if (!is_prepared_) prepare();
  return Key(key_)
      .add(reinterpret_cast<uintptr_t>(site))
      .add(static_cast<uint64_t>(grid.resident_groups) << 32 | grid.group_size);
}

CompiledKernel Call::compile(const Grid& grid, const std::function<void()>& body) {
  const int subgroup_size = device().capabilities().subgroup_size;
  std::shared_ptr<const Routine> routine;
  CompiledKernel kernel{};
  do {
    Trace trace(grid.name);
    Tracing tracing;
    for (const ArraySlot& slot : arrays_) {
      const std::string_view name = is_identifier(slot.access.name) ? slot.access.name
                                    : slot.access.is_read           ? "input"
                                                                    : "output";
      tracing.pointers.push_back(trace.parameter(slot.dtype, Space::device_memory, std::string(name)));
    }
    for (const ScalarSlot& slot : scalars_) {
      tracing.scalars.push_back(
          trace.parameter(slot.dtype, Space::none, tracing.scalars.size() == spaces_[0].count_position ? "count" : ""));
    }
    const Value groups = tracing.scalars[groups_position_];
    open_grid(trace, grid.group_size, subgroup_size, {groups * grid.group_size}, {groups});
    tracing_ = &tracing;
    body();
    kernel.local_bytes = trace.kernel_frame("", Location()).local_bytes;
    routine = trace.finish();
  } while (needs_retrace && needs_retrace(*routine));
  tracing_ = nullptr;
  require_features(routine->needs, grid.group_size, device(), label_);

  KernelTraits traits{grid.group_size, subgroup_size, grid.resident_groups, contracts_};
  for (const ArraySlot& slot : arrays_) traits.pointers.push_back({slot.is_exclusive, slot.is_aligned ? 16 : 0});
  for (size_t k = 0; k < routine->uses.size(); ++k) {
    const ParameterUse& use = routine->uses[k];
    const bool is_pointer = k < arrays_.size();
    if (use.is_used) {
      kernel.parameters.push_back(
          {static_cast<int>(is_pointer ? k : k - arrays_.size()), is_pointer, use.is_read, use.is_written});
    }
  }
  const auto text_in = [&](Dialect dialect) { return print_kernel(*routine, traits, dialect); };
  kernel.program = &build_program(device(), text_in(dialect_of(device())), label_);
  add_to_draft_bundle(device(), text_in, label_);
  if (observer != nullptr) observer(*routine, traits);
  return kernel;
}

void Call::run(const CompiledKernel& kernel, const Grid& grid) {
  if (grid.groups == no_launch) return;
  scalars_[groups_position_].number = grid.groups;
  SmallVector<LaunchArgument, 16> arguments;
  SmallVector<const ArraySlot*, 2> copies;
  int64_t bytes_moved = 0;
  for (const CompiledKernel::Parameter& parameter : kernel.parameters) {
    if (!parameter.is_pointer) {
      const ScalarSlot& slot = scalars_[parameter.argument];
      arguments.push_back({.scalar = slot.bytes != nullptr ? slot.bytes : &slot.number, .symbol = slot.symbol});
      continue;
    }
    const ArraySlot& slot = arrays_[parameter.argument];
    LaunchArgument& argument = arguments.emplace_back(
        LaunchArgument{.block = slot.buffer->block(), .end = slot.buffer->size(), .is_written = parameter.is_written});
    if (slot.array == nullptr) continue;
    argument.offset = slot.array->offset, argument.begin = slot.array->begin, argument.end = slot.array->end;
    bytes_moved += (parameter.is_read + parameter.is_written) * slot.array->size * slot.dtype.size();
    const Stored& target = slot.original != nullptr ? *slot.original : *slot.array;
    if (!target.is_writeable && parameter.is_written && slot.access.is_written) refuse_write(label_, target);
    ArrayRecording::note(*slot.array, parameter.is_written);
    if (parameter.is_written) slot.array->storage->evaluate_readers();
    if (parameter.is_written && slot.original != nullptr) copies.push_back(&slot);
  }
  detail::launch(*kernel.program, {label_, grid.groups, kernel.local_bytes + grid.local_bytes, bytes_moved, arguments});
  for (const ArraySlot* slot : copies) copy_back(*slot);
}

}  // namespace treadle::detail
