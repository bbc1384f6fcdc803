#pragma once

#include <atomic>
#include <thread>

namespace treadle::detail {

/// A lock for a few instructions on the warm path, where a mutex's second atomic operation would show.
class SpinLock {
 public:
  void lock() {
    while (is_held_.exchange(true, std::memory_order_acquire)) std::this_thread::yield();
  }
  void unlock() { is_held_.store(false, std::memory_order_release); }

 private:
  std::atomic<bool> is_held_ = false;
};

}  // namespace treadle::detail
