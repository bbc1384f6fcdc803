#include "runtime/interrupt.hpp"

#include <pthread.h>

#include <algorithm>
#include <atomic>
#include <ctime>
#include <thread>
#include <utility>

#include "core/fail.hpp"

namespace treadle::detail {
namespace {

using std::chrono::nanoseconds;
using namespace std::chrono_literals;

std::atomic<InterruptCheck> interrupt_check = nullptr;
thread_local bool is_within_check = false;

bool try_lock_for_a_period(std::mutex& mutex) {
  const nanoseconds end = std::chrono::system_clock::now().time_since_epoch() + interrupt_period;
  const timespec deadline = {.tv_sec = end / 1s, .tv_nsec = (end % 1s).count()};
  return pthread_mutex_timedlock(mutex.native_handle(), &deadline) == 0;
}

}  // namespace

void set_interrupt_check(InterruptCheck check) { interrupt_check = check; }

bool is_interruptible() { return interrupt_check.load(std::memory_order_relaxed) != nullptr; }

void check_interrupt() {
  const InterruptCheck check = interrupt_check;
  if (check == nullptr) return;
  const bool was_within = std::exchange(is_within_check, true);
  try {
    check();
  } catch (...) {
    is_within_check = was_within;
    throw;
  }
  is_within_check = was_within;
}

nanoseconds coarse_time() {
  timespec now{};
  clock_gettime(CLOCK_MONOTONIC_COARSE, &now);
  return std::chrono::seconds(now.tv_sec) + nanoseconds(now.tv_nsec);
}

bool InterruptTimer::is_due(nanoseconds now) {
  if (now < next_) return false;
  return std::exchange(next_, now + interrupt_period) != 0ns;
}

void poll_until(const std::function<bool()>& holds, std::chrono::microseconds spin_time) {
  const auto start = std::chrono::steady_clock::now();
  for (InterruptTimer timer; !holds();) {
    if (timer.is_due()) check_interrupt();
    const nanoseconds passed = std::chrono::steady_clock::now() - start;
    if (passed < spin_time) {
      std::this_thread::yield();
    } else {
      std::this_thread::sleep_for(std::min<nanoseconds>(passed / 128, 2ms));
    }
  }
}

void wait_for_lock(std::mutex& mutex) {
  if (!is_interruptible()) return mutex.lock();
  if (is_within_check) {
    fail<DeviceError>(
        "a signal handler cannot use a queue or an array that the interrupted call is working on; let the handler set "
        "a flag, and act on it once the call has returned");
  }
  while (!try_lock_for_a_period(mutex)) check_interrupt();
}

}  // namespace treadle::detail
