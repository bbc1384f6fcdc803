// Items are freed only after the lock is released, since freeing takes other locks.

#include "runtime/shelf.hpp"

#include <mutex>
#include <vector>

#include "runtime/device_state.hpp"
#include "runtime/recording.hpp"

namespace treadle::detail {

Shelf& Shelf::of(Device device) { return device.state().shelf; }

Shelf::Pointer Shelf::look_up(const Key& key) {
  const std::lock_guard lock(mutex_);
  const auto found = items_.find(key);
  return found == items_.end() ? nullptr : found->second.lock();
}

Shelf::Pointer Shelf::add(const Key& key, const std::function<Sized()>& make) {
  const Recording::Scope unrecorded(nullptr);
  const Sized made = make();
  std::vector<Pointer> dropped;
  const std::lock_guard lock(mutex_);
  std::erase_if(items_, [](const auto& entry) { return entry.second.expired(); });
  items_[key] = made.first;
  // An item that is too large by itself must not push out the others of its own call.
  bytes_ += recent_.emplace_back(made.first, std::min(made.second, most_bytes / 4)).second;
  for (; bytes_ > most_bytes || std::ssize(recent_) > most_items; recent_.pop_front()) {
    dropped.push_back(recent_.front().first);
    bytes_ -= recent_.front().second;
  }
  return made.first;
}

void Shelf::clear() {
  std::deque<Sized> dropped;
  const std::lock_guard lock(mutex_);
  dropped.swap(recent_);
  bytes_ = 0;
}

}  // namespace treadle::detail
