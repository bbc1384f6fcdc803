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

/// A mutex that is held for too long for `fork` to wait. A child finds it free, and its holder's work half done.
class ForkResetMutex : public std::mutex {
 public:
  ForkResetMutex();
  ForkResetMutex(const ForkResetMutex&) = delete;
  ForkResetMutex& operator=(const ForkResetMutex&) = delete;
  ~ForkResetMutex();
};

}  // namespace treadle::detail
