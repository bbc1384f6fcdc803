#include "runtime/backends/host/thread_pool.hpp"

#include <pthread.h>

#include <algorithm>
#include <cfenv>
#include <chrono>
#include <csignal>
#include <memory>

#include "runtime/backends/host/machine.hpp"

namespace treadle::detail::host {
namespace {

/// Long enough to bridge the gap between the launches of a pipeline, as waking a thread takes about this long.
constexpr auto spin_time = std::chrono::microseconds(50);

std::atomic<ThreadPool*> shared_pool = nullptr;

}  // namespace

template <class Condition>
void ThreadPool::WaitingRoom::wait_until(const Condition& holds) {
  if (holds()) return;
  const auto deadline = std::chrono::steady_clock::now() + spin_time;
  do {
    for (int spin = 0; spin < 64; ++spin) {
      relax();
      if (holds()) return;
    }
  } while (std::chrono::steady_clock::now() < deadline);

  std::unique_lock lock(mutex_);
  ++sleepers_;
  changed_.wait(lock, holds);
  --sleepers_;
}

void ThreadPool::WaitingRoom::wake(int64_t threads) {
  const int sleepers = sleepers_;
  if (sleepers == 0) return;
  // A thread that has counted itself holds the mutex until it is really asleep.
  mutex_.lock();
  mutex_.unlock();
  if (threads >= sleepers) return changed_.notify_all();
  for (int64_t k = 0; k < threads; ++k) changed_.notify_one();
}

ThreadPool& ThreadPool::shared() {
  ThreadPool* pool = shared_pool.load(std::memory_order_acquire);
  if (pool) return *pool;
  // A child has none of the workers, so it can neither use the old pool nor destroy it.
  [[maybe_unused]] static const int registered = pthread_atfork(nullptr, nullptr, [] { shared_pool = nullptr; });
  auto fresh = std::make_unique<ThreadPool>(usable_threads());
  return shared_pool.compare_exchange_strong(pool, fresh.get()) ? *fresh.release() : *pool;
}

ThreadPool::ThreadPool(int threads) : threads_(threads) {
  workers_.reserve(threads - 1);
  // Workers inherit this mask, which leaves signals sent to the process to the program's own threads.
  sigset_t blocked, previous;
  sigfillset(&blocked);
  for (const int fault : {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGPROF}) sigdelset(&blocked, fault);
  pthread_sigmask(SIG_BLOCK, &blocked, &previous);
  try {
    while (std::ssize(workers_) < threads - 1) workers_.emplace_back([this] { serve(); });
  } catch (const std::system_error&) {
    // The system allows no more threads. Those that started share the work.
  }
  pthread_sigmask(SIG_SETMASK, &previous, nullptr);
}

ThreadPool::~ThreadPool() {
  is_closing_ = true;
  idle_workers_.wake(threads_);
  for (std::thread& worker : workers_) worker.join();
}

int64_t ThreadPool::range_length(int64_t left, int64_t longest) const {
  return std::clamp<int64_t>(left / (4 * threads_), 1, longest);
}

void ThreadPool::run_loop(int64_t count, int64_t longest, const void* body, Call call) {
  if (workers_.empty()) return call(body, 0, count);

  int64_t first = 0;
  while (is_taken_.exchange(true, std::memory_order_acquire)) {
    const int64_t end = first + range_length(count - first, longest);
    call(body, first, end);
    if (end == count) return;
    first = end;
  }
  body_ = body;
  call_ = call;
  longest_.store(longest, std::memory_order_relaxed);
  unfinished_.store(count - first, std::memory_order_relaxed);
  unclaimed_ = {static_cast<uint32_t>(first), static_cast<uint32_t>(count)};
  idle_workers_.wake(count - first - 1);
  claim_ranges();
  caller_.wait_until([&] { return unfinished_ == 0; });
  is_taken_.store(false, std::memory_order_release);
}

void ThreadPool::claim_ranges() {
  int64_t finished = 0;
  for (Unclaimed left = unclaimed_; left.first < left.end;) {
    const uint32_t end = left.first + range_length(left.end - left.first, longest_.load(std::memory_order_relaxed));
    if (!unclaimed_.compare_exchange_weak(left, {end, left.end})) continue;
    call_(body_, left.first, end);
    finished += end - left.first;
    left = unclaimed_;
  }
  if (finished > 0 && (unfinished_ -= finished) == 0) caller_.wake(1);
}

void ThreadPool::serve() {
  pthread_setname_np(pthread_self(), "treadle");
  std::fesetenv(FE_DFL_ENV);
  while (!is_closing_) {
    idle_workers_.wait_until([&] {
      const Unclaimed left = unclaimed_;
      return left.first < left.end || is_closing_;
    });
    claim_ranges();
  }
}

}  // namespace treadle::detail::host
