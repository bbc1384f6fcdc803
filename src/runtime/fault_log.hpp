#pragma once

#include <atomic>

#include "runtime/backend.hpp"
#include "runtime/fork_safe_mutex.hpp"
#include "treadle/runtime/buffer.hpp"

// Errors that kernels find in their data. algorithms/faults.hpp has the kernels' side.
namespace treadle::detail {

/// What the first work-item to find a fault leaves in device memory. It is all zeros until then.
struct FaultRecord {
  /// From fault_code. Work-items claim the record by swapping it in.
  uint32_t code;
  /// Whether `value` holds the bits of a uint64.
  uint32_t is_unsigned;
  int64_t value, bound;
};

/// Whether a fault is raised as an IndexError or as a ValueError.
enum class FaultKind : uint8_t { index, value };

/// The number, never 0, that stands for an error message as long as the process lasts. `problem` is a string literal
/// with one `{}` for the value and then one for the bound.
uint32_t fault_code(std::string_view operation, const char* problem, FaultKind kind = FaultKind::index);

/// The FaultRecord of this thread's current queue on `device`. It never moves, and any launch that takes it makes the
/// queue's next synchronisation look at it.
const Buffer& fault_memory(Device device);

/// One queue's FaultRecord. It has no memory, and does no work, until a kernel asks for it.
class FaultLog {
 public:
  /// The log's queue must be the thread's current one for `device`.
  const Buffer& memory(Device device);
  bool is_kept_in(const Block* block) const {
    const Buffer* memory = memory_.load(std::memory_order_acquire);
    return memory != nullptr && memory->block() == block;
  }

  /// Called once a kernel that takes the record has been enqueued.
  void note_launch() { may_hold_fault_.store(true); }
  /// Waits for such kernels. If one found a fault, this clears the record and throws its error.
  void raise(Stream& stream) {
    if (may_hold_fault_.load()) raise_recorded(stream);
  }
  /// Forgets any fault, without waiting.
  void clear(Stream& stream);

 private:
  void raise_recorded(Stream& stream);
  Address address() const;

  /// Like its queue, it is never destroyed.
  std::atomic<const Buffer*> memory_ = nullptr;
  std::atomic<bool> may_hold_fault_ = false;
  /// Keeps two threads from raising the same fault.
  ForkResetMutex raising_mutex_;
};

}  // namespace treadle::detail
