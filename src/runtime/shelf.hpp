#pragma once

#include <deque>
#include <functional>
#include <memory>
#include <unordered_map>

#include "runtime/fork_safe_mutex.hpp"
#include "treadle/core/detail/key.hpp"
#include "treadle/runtime/device.hpp"

namespace treadle::detail {

/// Keeps a device's constants for later calls: all that are still in use, and those that were made last.
class Shelf {
 public:
  /// Past either limit the oldest items are let go, so that a sweep over many problems cannot fill a device.
  static constexpr int64_t most_bytes = 512 << 20, most_items = 4096;

  static Shelf& of(Device device);

  /// `make` gives a pointer to the item, and its size in bytes. Two threads may both make an item; either will do.
  template <class Item, class Make>
  std::shared_ptr<const Item> find(const Key& key, const Make& make) {
    const Pointer found = look_up(key);
    return std::static_pointer_cast<const Item>(found ? found : add(key, std::cref(make)));
  }
  /// Lets go of all that nothing else holds.
  void clear();

 private:
  using Pointer = std::shared_ptr<const void>;
  using Sized = std::pair<Pointer, int64_t>;

  Pointer look_up(const Key& key);
  Pointer add(const Key& key, const std::function<Sized()>& make);

  ForkSafeMutex mutex_;
  std::unordered_map<Key, std::weak_ptr<const void>, Key::Hash> items_;
  std::deque<Sized> recent_;
  int64_t bytes_ = 0;
};

}  // namespace treadle::detail
