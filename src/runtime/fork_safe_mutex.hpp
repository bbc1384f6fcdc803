#pragma once

#include <atomic>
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

/// A mutex that is held for too long for `fork` to wait. A child finds it free, and its holder's work half done.
/// It costs nothing to make: the first use after a fork frees it.
class ForkResetMutex {
 public:
  operator std::mutex&() {
    if (generation_.load(std::memory_order_acquire) != process_generation_) [[unlikely]]
      reset();
    return mutex_;
  }

 private:
  void reset();

  /// How many forks lie between the first process and this one.
  static int process_generation_;
  static const int registered_;
  std::atomic<int> generation_ = process_generation_;
  std::mutex mutex_;
};

}  // namespace treadle::detail
