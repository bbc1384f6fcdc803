#pragma once

#include <deque>
#include <memory>
#include <unordered_map>

#include "core/spin_lock.hpp"
#include "runtime/recording.hpp"
#include "treadle/core/detail/key.hpp"

namespace treadle::detail {

/// Keeps constants on their devices for later calls: all that are still in use, and those that were made last.
/// A shelf must never be destroyed, because a driver may shut down first.
class Shelf {
 public:
  /// Past either limit, the oldest items are let go. The first may change.
  Shelf(const int64_t& most_bytes, size_t most_items) : most_bytes_(most_bytes), most_items_(most_items) {}

  /// `make` gives a pointer to the item, and its size in bytes. Two threads may both make an item; either will do.
  template <class Item, class Make>
  std::shared_ptr<const Item> find(Key key, Device device, const Make& make) {
    key.add(reinterpret_cast<uintptr_t>(&device.state()));
    if (Pointer found = look_up(key)) return std::static_pointer_cast<const Item>(std::move(found));
    const Recording::Scope unrecorded(nullptr);
    const std::pair<std::shared_ptr<const Item>, int64_t> made = make();
    add(key, made.first, made.second);
    return made.first;
  }

 private:
  using Pointer = std::shared_ptr<const void>;

  Pointer look_up(const Key& key);
  void add(const Key& key, const Pointer& item, int64_t bytes);

  const int64_t& most_bytes_;
  size_t most_items_;
  SpinLock lock_;
  std::unordered_map<Key, std::weak_ptr<const void>, Key::Hash> items_;
  std::deque<std::pair<Pointer, int64_t>> recent_;
  int64_t bytes_ = 0;
};

}  // namespace treadle::detail
