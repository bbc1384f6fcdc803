#include "runtime/recording.hpp"

#include <utility>

#include "core/fail.hpp"
#include "core/layout.hpp"
#include "runtime/device_state.hpp"

namespace treadle::detail {
namespace {

using Role = Script::Role;

uint64_t next_serial() {
  static std::atomic<uint64_t> last = 0;
  return ++last;
}

Buffer another_holder(Block& block, int64_t bytes) {
  ++block.holders;
  return {block, bytes};
}

}  // namespace

Recording::Scope::Scope(Recording* recording) : outer_(std::exchange(current_, recording)) {
  Symbols::current = recording != nullptr ? &recording->script.symbols : nullptr;
}

Recording::Scope::~Scope() {
  current_ = outer_;
  Symbols::current = outer_ != nullptr ? &outer_->script.symbols : nullptr;
}

Recording::Recording() : outer_(std::exchange(innermost_, this)), serial_(next_serial()), scope_(this) {}

Recording::~Recording() { innermost_ = outer_; }

Recording* Recording::with_serial(uint64_t serial) {
  Recording* recording = innermost_;
  while (recording != nullptr && recording->serial_ != serial) recording = recording->outer_;
  return recording;
}

void Recording::require_device(Device device) {
  if (!script.device) script.device = device;
  if (*script.device == device) return;
  fail<ValueError>("Plan: it has work on both {} and {}; record one plan for each device", script.device->id(),
                   device.id());
}

int Recording::add_region(Buffer buffer, Role role) {
  require_device(buffer.device());
  script.regions.push_back({std::move(buffer), role});
  return static_cast<int>(script.regions.size()) - 1;
}

Block* Recording::allocate(int64_t bytes, Device device, Role role) {
  Buffer buffer = stand_in_buffer(bytes, device);
  Block* block = buffer.block();
  blocks_.emplace(block, Known{add_region(std::move(buffer), role), true});
  ++block->holders;
  return block;
}

const Buffer& Recording::fault_memory(Device device) {
  if (!faults_) faults_.emplace(*allocate(sizeof(FaultRecord), device, Role::faults), sizeof(FaultRecord));
  return *faults_;
}

bool Recording::has_made(const Block* block) const {
  const auto found = blocks_.find(block);
  return found != blocks_.end() && found->second.is_made_here;
}

bool Recording::is_stand_in(const Block* block) const { return has_made(block) && !blocks_.at(block).is_uploaded; }

int Recording::leave_to_caller(const Block* block) {
  const int region = blocks_.at(block).region;
  script.regions[region].role = Role::given;
  return region;
}

Script::Operand Recording::pointer(const LaunchArgument& argument) {
  Script::Operand operand{
      .offset = argument.offset, .begin = argument.begin, .end = argument.end, .is_written = argument.is_written};
  Block* block = argument.block;
  if (block == nullptr) return operand;
  if (!blocks_.contains(block))
    blocks_.emplace(block, Known{add_region(another_holder(*block, block->capacity), Role::kept), false});
  Known& known = blocks_.at(block);
  if (known.is_uploaded && argument.is_written) {
    // Each replay must start from what was uploaded, so from here on it works on a copy.
    const int uploaded = known.region;
    const int64_t bytes = script.regions[uploaded].buffer.size();
    known = {add_region(stand_in_buffer(bytes, *script.device), Role::temporary), true};
    add({.operands = {{.region = known.region, .end = bytes, .is_written = true}, {.region = uploaded, .end = bytes}}});
  }
  operand.region = known.region;
  return operand;
}

void Recording::add(Script::Step step) {
  const auto position = static_cast<int>(script.steps.size());
  for (const Script::Operand& operand : step.operands) {
    if (operand.region < 0) continue;
    Script::Region& region = script.regions[operand.region];
    if (region.first_step < 0) region.first_step = position;
    region.last_step = position;
    region.is_written |= operand.is_written;
  }
  script.steps.push_back(std::move(step));
}

void Recording::launch(const Program& program, const Launch& work) {
  require_device(Device(program.device));
  Script::Step step{&program, std::string(work.label), work.groups, work.local_bytes, work.bytes_moved};
  // A kernel that reads and writes an uploaded array through two pointers must find the copy in both.
  for (const LaunchArgument& argument : work.arguments) {
    if (argument.is_written && argument.scalar == nullptr) pointer(argument);
  }
  for (const LaunchArgument& argument : work.arguments) {
    if (argument.scalar == nullptr) {
      step.operands.push_back(pointer(argument));
      continue;
    }
    const int64_t bytes = program.scalar_bytes[step.operands.size()];
    Script::Operand& operand = step.operands.emplace_back();
    operand.words.resize(divide_up(bytes, 8));
    if (argument.symbol != 0) {
      operand.symbol = script.symbols.position_of(argument.symbol);
    } else {
      std::memcpy(operand.words.data(), argument.scalar, bytes);
    }
  }
  add(std::move(step));
}

void Recording::transfer(std::span<const LaunchArgument> arguments) {
  Script::Step step;
  for (const LaunchArgument& argument : arguments) step.operands.push_back(pointer(argument));
  add(std::move(step));
}

void Recording::upload(Buffer& to, const void* from, int64_t bytes, int64_t offset) {
  Known* known = has_made(to.block()) ? &blocks_.at(to.block()) : nullptr;
  Script::Region* region = known != nullptr ? &script.regions[known->region] : nullptr;
  if (region == nullptr || region->first_step >= 0 || (region->role != Role::temporary && !known->is_uploaded)) {
    Buffer staged(bytes, to.device());
    staged.write(from, bytes);
    return to.copy_from(staged, bytes, 0, offset);
  }
  const Scope unrecorded(nullptr);
  DeviceState& device = to.device().state();
  if (!known->is_uploaded) device.pool.provide(*to.block(), current_queue(device));
  known->is_uploaded = true;
  region->role = Role::kept;
  to.write(from, bytes, offset);
}

void Recording::require_constant(const Block* block) const {
  if (has_made(block) && !is_stand_in(block)) return;
  fail<ValueError>(
      "the values of arrays cannot be read while a plan is recorded, since each replay has others. Keep results on the "
      "device, and give a capacity to calls whose result's size depends on the data");
}

size_t Recording::digest() const {
  std::string bytes;
  const auto note = [&](const auto&... parts) {
    (bytes.append(reinterpret_cast<const char*>(&parts), sizeof(parts)), ...);
  };
  const Scope unrecorded(nullptr);
  for (const Script::Region& region : script.regions) {
    if (region.role != Role::kept) continue;
    if (!has_made(region.buffer.block())) {
      note(reinterpret_cast<uintptr_t>(region.buffer.block()));
      continue;
    }
    std::string uploaded(region.buffer.size(), 0);
    region.buffer.read(uploaded.data(), region.buffer.size());
    note(std::hash<std::string>()(uploaded));
  }
  for (const Script::Step& step : script.steps) {
    note(reinterpret_cast<uintptr_t>(step.program), step.groups);
    for (const Script::Operand& operand : step.operands) {
      note(operand.region, operand.symbol, operand.offset, operand.end);
      for (const uint64_t word : operand.words) note(word);
    }
  }
  for (const Scalar& example : script.symbols.steady_examples())
    bytes.append(static_cast<const char*>(example.data()), example.dtype().size());
  return std::hash<std::string>()(bytes);
}

Buffer stand_in_buffer(int64_t bytes, Device device) {
  return bytes > 0 ? Buffer(*new Block(device.state(), bytes), bytes) : Buffer(bytes, device);
}

void refuse_stand_in_buffer() {
  fail<ValueError>(
      "this array has no memory, since it was made while a plan was recorded, or stands for a parameter; let the plan "
      "return it, or make it beforehand");
}

}  // namespace treadle::detail
