#include "runtime/owners.hpp"

#include "runtime/device_state.hpp"
#include "treadle/core/error.hpp"

namespace treadle::detail {

void WaitingOwners::release(std::shared_ptr<const void> owner, const Block& block,
                            std::optional<void*> stream) noexcept {
  // Work on the host is done when its call returns.
  if (block.device.is_lost_to_fork || block.device.default_queue.stream->as_shared() == nullptr) return;
  try {
    for (QueueState* queue : block.users()) {
      SharedStream& own = *queue->stream->as_shared();
      if (own.is_idle()) continue;
      if (stream) own.precede(*stream);
      Entry entry = {own.record(), owner};
      const std::lock_guard lock(mutex_);
      entries_.push_back(std::move(entry));
      has_entries_ = true;
    }
    collect();
  } catch (const Error&) {
    return;  // The device has failed or shut down, and runs no more work.
  }
}

std::optional<WaitingOwners::Entry> WaitingOwners::take_finished() {
  const std::lock_guard lock(mutex_);
  if (entries_.empty() || !entries_.front().marker->is_done()) return std::nullopt;
  Entry entry = std::move(entries_.front());
  entries_.pop_front();
  has_entries_ = !entries_.empty();
  return entry;
}

}  // namespace treadle::detail
