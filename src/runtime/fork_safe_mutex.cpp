#include "runtime/fork_safe_mutex.hpp"

#include <pthread.h>

#include <utility>

#include "core/spin_lock.hpp"

namespace treadle::detail {
namespace {

std::mutex list_mutex;
ForkSafeMutex* newest_mutex = nullptr;

}  // namespace

ForkSafeMutex::ForkSafeMutex() {
  [[maybe_unused]] static const int registered = pthread_atfork(lock_all, unlock_all, unlock_all);
  const std::lock_guard lock(list_mutex);
  older_ = std::exchange(newest_mutex, this);
}

void ForkSafeMutex::lock_all() {
  list_mutex.lock();
  for (ForkSafeMutex* mutex = newest_mutex; mutex != nullptr; mutex = mutex->older_) mutex->lock();
}

void ForkSafeMutex::unlock_all() {
  for (ForkSafeMutex* mutex = newest_mutex; mutex != nullptr; mutex = mutex->older_) mutex->unlock();
  list_mutex.unlock();
}

int ForkResetMutex::process_generation_ = 0;
const int ForkResetMutex::registered_ = pthread_atfork(nullptr, nullptr, [] { ++process_generation_; });

void ForkResetMutex::reset() {
  const std::lock_guard lock(SpinLock::of(this));
  if (generation_ == process_generation_) return;
  new (&mutex_) std::mutex;
  generation_ = process_generation_;
}

}  // namespace treadle::detail
