#include "core/spin_lock.hpp"

#include <pthread.h>

namespace treadle::detail {

constinit SpinLock SpinLock::all_[1 << number_bits];

// Handlers that are registered later run earlier, so `fork` takes these after every ForkSafeMutex.
const int SpinLock::registered_ = pthread_atfork(lock_all, unlock_all, unlock_all);

void SpinLock::lock_all() {
  for (SpinLock& lock : all_) lock.lock();
}

void SpinLock::unlock_all() {
  for (SpinLock& lock : all_) lock.unlock();
}

}  // namespace treadle::detail
