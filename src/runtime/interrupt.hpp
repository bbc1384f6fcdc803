#pragma once

#include <chrono>
#include <functional>
#include <mutex>

// Lets a front end, such as an interpreter with Ctrl-C, stop long compiles, waits and launches on the host.
namespace treadle::detail {

/// Returns to let the work go on, or throws something other than an Error to end the call. That call's outputs are then
/// unspecified. It is called on the thread that made the call, never under a ForkSafeMutex, and may use Treadle.
using InterruptCheck = void (*)();

/// Until one is set, threads simply block.
void set_interrupt_check(InterruptCheck check);
bool is_interruptible();
void check_interrupt();

inline constexpr std::chrono::milliseconds interrupt_period{20};

/// A time that moves every few milliseconds, and takes a few nanoseconds to read.
std::chrono::nanoseconds coarse_time();

/// Spaces out the checks of one long piece of work.
class InterruptTimer {
 public:
  /// True once in each period, counted from the first call.
  bool is_due(std::chrono::nanoseconds now = coarse_time());

 private:
  std::chrono::nanoseconds next_{};
};

/// Asks without a break for as long as `spin_time`, and then sleeps for a small share of the time that has passed.
void poll_until(const std::function<bool()>& holds, std::chrono::microseconds spin_time);

void wait_for_lock(std::mutex& mutex);

/// For a mutex that is held across checks. Within a check, its holder may be the very call that is suspended, so this
/// throws DeviceError rather than wait.
inline std::unique_lock<std::mutex> lock_interruptibly(std::mutex& mutex) {
  if (!mutex.try_lock()) wait_for_lock(mutex);
  return {mutex, std::adopt_lock};
}

}  // namespace treadle::detail
