#pragma once

#include <atomic>
#include <cstdint>
#include <thread>

namespace treadle::detail {

/// A lock for a few instructions, even on the warm path, where a mutex's second atomic operation would show.
///
/// All objects share a fixed set of them, so `fork` can wait for each, and a child finds what they guard whole. Whoever
/// holds one must take no other lock, nor destroy anything that might.
class alignas(64) SpinLock {
 public:
  static SpinLock& of(const void* object) {
    return all_[reinterpret_cast<uintptr_t>(object) * 0x9e3779b97f4a7c15 >> (64 - number_bits)];
  }

  void lock() {
    while (is_held_.exchange(true, std::memory_order_acquire)) std::this_thread::yield();
  }
  void unlock() { is_held_.store(false, std::memory_order_release); }

 private:
  static constexpr int number_bits = 6;

  SpinLock() = default;
  static void lock_all();
  static void unlock_all();

  static SpinLock all_[1 << number_bits];
  static const int registered_;
  std::atomic<bool> is_held_ = false;
};

}  // namespace treadle::detail
