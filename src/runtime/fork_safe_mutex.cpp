#include "runtime/fork_safe_mutex.hpp"

#include <pthread.h>

#include <utility>
#include <vector>

namespace treadle::detail {
namespace {

std::mutex list_mutex;
ForkSafeMutex* newest_mutex = nullptr;

/// Guarded by `list_mutex`.
std::vector<std::mutex*>& mutexes_to_reset() {
  static auto* const mutexes = new std::vector<std::mutex*>;
  return *mutexes;
}

void reset_all() {
  for (std::mutex* mutex : mutexes_to_reset()) new (mutex) std::mutex;
}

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

ForkResetMutex::ForkResetMutex() {
  // Any ForkSafeMutex makes `fork` wait for the list.
  [[maybe_unused]] static const auto* const guard = new ForkSafeMutex;
  [[maybe_unused]] static const int registered = pthread_atfork(nullptr, nullptr, reset_all);
  const std::lock_guard lock(list_mutex);
  mutexes_to_reset().push_back(this);
}

ForkResetMutex::~ForkResetMutex() {
  const std::lock_guard lock(list_mutex);
  std::erase(mutexes_to_reset(), this);
}

}  // namespace treadle::detail
