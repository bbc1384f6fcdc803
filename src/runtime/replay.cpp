#include "runtime/replay.hpp"

#include "runtime/device_state.hpp"
#include "runtime/interrupt.hpp"
#include "runtime/profiler.hpp"

namespace treadle::detail {
namespace {

/// Fewer steps are enqueued sooner one by one.
constexpr size_t fewest_graph_steps = 3;

}  // namespace

Replay::Replay(Script script)
    : script_(std::move(script)),
      device_(script_.device ? *script_.device : Device::current()),
      region_uses_(script_.regions.size()),
      places_(script_.regions.size()),
      is_stale_(script_.steps.size()),
      wants_graph_(script_.steps.size() >= fewest_graph_steps) {
  pack_temporaries();
  list_arguments();
  for (int region = 0; region < script_.regions.size(); ++region) {
    if (script_.regions[region].role == Script::Role::kept) move(region, script_.regions[region].buffer.block(), 0);
  }
  if (Recording::current() == nullptr) find_own_memory(current_queue(device_.state()));
}

void Replay::pack_temporaries() {
  std::vector<Lifetime> lives;
  for (const Script::Region& region : script_.regions) {
    const bool is_packed = region.role == Script::Role::temporary && region.first_step >= 0;
    lives.push_back(is_packed ? Lifetime{region.buffer.size(), region.first_step, region.last_step}
                              : Lifetime{0, -1, -1});
  }
  temporary_bytes_ = pack(lives);
  for (const Lifetime& life : lives) arena_offsets_.push_back(life.offset);
}

void Replay::list_arguments() {
  for (Script::Step& step : script_.steps) {
    starts_.push_back(static_cast<int>(arguments_.size()));
    launches_ += step.program != nullptr;
    may_print_ |= step.program != nullptr && step.program->may_print;
    for (Script::Operand& operand : step.operands) {
      const Use use{static_cast<int>(starts_.size()) - 1, static_cast<int>(arguments_.size()), &operand};
      arguments_.push_back(
          {.scalar = operand.words.empty() ? nullptr : operand.words.data(), .is_written = operand.is_written});
      if (operand.symbol >= 0) symbol_uses_.push_back(use);
      if (operand.region < 0) continue;
      region_uses_[operand.region].push_back(use);
      const Script::Region& region = script_.regions[operand.region];
      may_fault_ |= region.role == Script::Role::faults;
      if (region.role == Script::Role::signals) signal_bytes_ = std::max(signal_bytes_, operand.end), ++signal_uses_;
    }
  }
  starts_.push_back(static_cast<int>(arguments_.size()));
}

std::shared_ptr<const Buffer> Replay::arena_memory(QueueState& queue) {
  for (const Arena::Claim& claim : claims_) {
    if (&claim.arena == &queue.arena) return claim.memory(device_);
  }
  // A claim that cannot be met must not stay, or it would fail the queue's other plans too.
  std::list<Arena::Claim> fresh;
  auto memory = fresh.emplace_back(queue.arena, temporary_bytes_).memory(device_);
  claims_.splice(claims_.end(), fresh);
  return memory;
}

void Replay::move(int region, Block* block, int64_t offset) {
  const Place place{block, block->memory, offset};
  if (std::exchange(places_[region], place) == place) return;
  for (const Use& use : region_uses_[region]) {
    LaunchArgument& argument = arguments_[use.argument];
    argument.block = block;
    argument.offset = offset + use.operand->offset;
    argument.begin = offset + use.operand->begin, argument.end = offset + use.operand->end;
    is_stale_[use.step] = true;
  }
}

Replay::Held Replay::find_own_memory(QueueState& queue) {
  const bool is_nested = Recording::current() != nullptr;
  const auto arena = temporary_bytes_ > 0 && !is_nested ? arena_memory(queue) : nullptr;
  const auto signals = signal_bytes_ > 0 ? signal_memory(device_, signal_bytes_, signal_uses_) : nullptr;
  for (int k = 0; k < script_.regions.size(); ++k) {
    const Script::Region& region = script_.regions[k];
    if (region.first_step < 0) continue;
    if (region.role == Script::Role::signals) move(k, signals->block(), 0);
    if (region.role == Script::Role::faults) move(k, fault_memory(device_).block(), 0);
    if (region.role != Script::Role::temporary) continue;
    // The outer recording keeps such a block, and packs it among its own.
    is_nested ? move(k, Buffer(region.buffer.size(), device_).block(), 0) : move(k, arena->block(), arena_offsets_[k]);
  }
  return {arena, signals};
}

void Replay::pass_scalars() {
  for (const Use& use : symbol_uses_) {
    const Scalar& value = values_[use.operand->symbol];
    arguments_[use.argument].symbol = Symbols::symbol_of(value);
    if (value.is_stand_in()) continue;
    void* words = use.operand->words.data();
    if (std::memcmp(words, value.data(), value.dtype().size()) == 0) continue;
    std::memcpy(words, value.data(), value.dtype().size());
    is_stale_[use.step] = true;
  }
}

void Replay::run(std::span<const Given> given, std::span<const Scalar> scalars) {
  QueueState& queue = current_queue(device_.state());
  const auto lock = lock_interruptibly(mutex_);
  const Held held = find_own_memory(queue);
  for (const Given& memory : given) move(memory.region, memory.block, memory.offset);
  const bool is_nested = Recording::current() != nullptr;
  // This refuses blocks without memory, before anything has changed.
  for (int k = 0; k < places_.size() && !is_nested; ++k) {
    if (script_.regions[k].first_step >= 0) places_[k].block->acquire(queue, script_.regions[k].is_written);
  }
  script_.symbols.evaluate(scalars, values_);
  pass_scalars();
  if (is_nested) return run_steps();

  std::unique_lock<std::mutex> turn;
  if (temporary_bytes_ > 0) turn = lock_interruptibly(queue.arena.turn);
  wants_graph_ && !is_observed() ? run_graph(queue) : run_steps();
}

std::span<const LaunchArgument> Replay::arguments_of(int step) const {
  return std::span(arguments_).subspan(starts_[step], starts_[step + 1] - starts_[step]);
}

void Replay::run_steps() const {
  InterruptTimer timer;
  for (int k = 0; k < script_.steps.size(); ++k) {
    const Script::Step& step = script_.steps[k];
    if (step.program != nullptr) {
      launch(*step.program, {step.label, step.groups, step.local_bytes, step.bytes_moved, arguments_of(k)});
    } else {
      transfer(arguments_of(k));
    }
    if (k % 16 == 15 && timer.is_due()) check_interrupt();
  }
}

Command Replay::command_for(int step, std::vector<LaunchValue>& values) const {
  values.clear();
  for (const LaunchArgument& argument : arguments_of(step)) values.push_back(value_of(argument));
  const Script::Step& work = script_.steps[step];
  if (work.program == nullptr) return {.values = values};
  return {work.program->module.get(), work.groups, work.local_bytes, values, work.program->scalar_bytes};
}

void Replay::run_graph(QueueState& queue) {
  for (int step = 0; graph_ && step < is_stale_.size(); ++step) {
    if (is_stale_[step] && !graph_->update(step, command_for(step, scratch_))) graph_.reset();
  }
  if (!graph_) {
    const auto command_at = [&](int step) { return command_for(step, scratch_); };
    graph_ = queue.device.backend->make_graph(static_cast<int>(script_.steps.size()), command_at);
    wants_graph_ = graph_ != nullptr;
    if (!wants_graph_) return run_steps();
  }
  is_stale_.assign(is_stale_.size(), false);
  queue.run([&](Stream& stream) { graph_->launch(stream); });
  for (int k = 0; k < places_.size(); ++k) {
    if (script_.regions[k].first_step >= 0) places_[k].block->confirm(queue, script_.regions[k].is_written);
  }
  if (may_print_) queue.has_output = true;
  if (may_fault_) queue.faults.note_launch();
  counters.launches.fetch_add(launches_, std::memory_order_relaxed);
}

}  // namespace treadle::detail
