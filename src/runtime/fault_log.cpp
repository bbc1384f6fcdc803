#include "runtime/fault_log.hpp"

#include <algorithm>

#include "core/fail.hpp"
#include "runtime/device_state.hpp"
#include "runtime/interrupt.hpp"
#include "runtime/recording.hpp"

namespace treadle::detail {
namespace {

/// The messages that codes stand for. A program has few.
class Messages {
 public:
  static Messages& shared() {
    static auto* messages = new Messages;
    return *messages;
  }

  uint32_t code_of(std::string_view operation, const char* problem, FaultKind kind) {
    const std::lock_guard lock(mutex_);
    const auto is_same = [&](const Message& known) { return known.problem == problem && known.operation == operation; };
    const size_t position = std::ranges::find_if(list_, is_same) - list_.begin();
    if (position == list_.size()) list_.push_back({std::string(operation), problem, kind});
    return position + 1;
  }

  [[noreturn]] void raise(const FaultRecord& record) {
    const std::lock_guard lock(mutex_);
    const Message& message = list_.at(record.code - 1);
    const std::string value =
        record.is_unsigned != 0 ? std::to_string(static_cast<uint64_t>(record.value)) : std::to_string(record.value);
    const std::string text =
        message.operation + ": " + fmt::vformat(message.problem, fmt::make_format_args(value, record.bound));
    if (message.kind == FaultKind::value) throw ValueError(text);
    throw IndexError(text);
  }

 private:
  struct Message {
    std::string operation;
    const char* problem;
    FaultKind kind;
  };

  ForkSafeMutex mutex_;
  std::vector<Message> list_;
};

}  // namespace

uint32_t fault_code(std::string_view operation, const char* problem, FaultKind kind) {
  return Messages::shared().code_of(operation, problem, kind);
}

const Buffer& fault_memory(Device device) {
  if (Recording* recording = Recording::current()) return recording->fault_memory(device);
  return current_queue(device.state()).faults.memory(device);
}

const Buffer& FaultLog::memory(Device device) {
  const Buffer* known = memory_.load(std::memory_order_acquire);
  if (known != nullptr) return *known;
  auto fresh = std::make_unique<Buffer>(sizeof(FaultRecord), device);
  fresh->zero();
  return memory_.compare_exchange_strong(known, fresh.get()) ? *fresh.release() : *known;
}

Address FaultLog::address() const { return {memory_.load()->native_handle(), 0}; }

void FaultLog::clear(Stream& stream) {
  if (may_hold_fault_.exchange(false)) stream.zero(address(), sizeof(FaultRecord));
}

void FaultLog::raise_recorded(Stream& stream) {
  const auto lock = lock_interruptibly(raising_mutex_);
  if (!may_hold_fault_.exchange(false)) return;
  FaultRecord record{};
  try {
    stream.download(&record, address(), sizeof record);
  } catch (...) {
    // The device's own error comes first, and the next synchronisation looks again.
    note_launch();
    throw;
  }
  if (record.code == 0) return;
  stream.zero(address(), sizeof record);
  Messages::shared().raise(record);
}

}  // namespace treadle::detail
