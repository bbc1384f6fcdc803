#pragma once

#include <atomic>
#include <deque>
#include <memory>
#include <optional>

#include "runtime/block.hpp"
#include "runtime/fork_safe_mutex.hpp"

namespace treadle::detail {

/// The owners of borrowed memory that no array refers to any more, but on which queued work may remain.
class WaitingOwners {
 public:
  /// Keeps `owner` until the work on `block` so far is done, and makes the owner's stream wait for that work.
  void release(std::shared_ptr<const void> owner, const Block& block, std::optional<void*> stream) noexcept;
  /// Drops those whose work is done, without waiting. An owner's destructor may do anything, so hold no lock.
  void collect() {
    while (has_entries_.load(std::memory_order_relaxed) && take_finished()) continue;
  }

 private:
  struct Entry {
    std::shared_ptr<Marker> marker;
    std::shared_ptr<const void> owner;
  };

  std::optional<Entry> take_finished();

  ForkSafeMutex mutex_;
  /// Oldest first. An owner has an entry for each queue that it waits for.
  std::deque<Entry> entries_;
  std::atomic<bool> has_entries_ = false;
};

}  // namespace treadle::detail
