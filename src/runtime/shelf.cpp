#include "runtime/shelf.hpp"

#include <mutex>
#include <vector>

namespace treadle::detail {

Shelf::Pointer Shelf::look_up(const Key& key) {
  const std::lock_guard lock(lock_);
  const auto found = items_.find(key);
  return found == items_.end() ? nullptr : found->second.lock();
}

void Shelf::add(const Key& key, const Pointer& item, int64_t bytes) {
  // These are freed after the lock is released.
  std::vector<Pointer> dropped;
  const std::lock_guard lock(lock_);
  std::erase_if(items_, [](const auto& entry) { return entry.second.expired(); });
  items_[key] = item;
  recent_.emplace_back(item, bytes);
  for (bytes_ += bytes; bytes_ > most_bytes_ || recent_.size() > most_items_; recent_.pop_front()) {
    dropped.push_back(recent_.front().first);
    bytes_ -= recent_.front().second;
  }
}

}  // namespace treadle::detail
