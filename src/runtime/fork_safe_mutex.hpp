#pragma once

#include <mutex>

namespace treadle::detail {

/// A mutex that `fork` waits for, so that a child finds it free and what it guards whole.
/// It must never be destroyed, and whoever holds one must neither take nor make another.
class ForkSafeMutex : public std::mutex {
 public:
  ForkSafeMutex();

 private:
  static void lock_all();
  static void unlock_all();

  ForkSafeMutex* older_;
};

}  // namespace treadle::detail
