#pragma once

#include <atomic>
#include <condition_variable>
#include <cstdint>
#include <mutex>
#include <thread>
#include <vector>

namespace treadle::detail::host {

/// Threads that help their caller through a loop. The caller never waits for one that has claimed nothing, so a
/// worker that is asleep or has lost its core delays nobody.
class ThreadPool {
 public:
  /// The process's pool of usable_threads. A forked child gets a new one.
  static ThreadPool& shared();

  /// `threads` counts the caller.
  explicit ThreadPool(int threads);
  ~ThreadPool();

  /// Calls `body(first, end)` on ranges that make up [0, count), and returns when all are done. Ranges are claimed in
  /// increasing order; they hold at most `longest` indices and shrink toward the end. `count` is below 2^32, and
  /// `body` must not throw. While the pool serves one caller, others work alone.
  template <class Body>
  void run(int64_t count, int64_t longest, const Body& body) {
    run_loop(count, longest, &body,
             [](const void* erased, int64_t first, int64_t end) { (*static_cast<const Body*>(erased))(first, end); });
  }

 private:
  using Call = void (*)(const void* body, int64_t first, int64_t end);

  /// Where threads wait for a change in atomic variables: they spin briefly, then sleep.
  class WaitingRoom {
   public:
    template <class Condition>
    void wait_until(const Condition& holds);
    void wake(int64_t threads);

   private:
    std::atomic<int> sleepers_ = 0;
    std::mutex mutex_;
    std::condition_variable changed_;
  };

  /// Indices that nobody has claimed. One word holds both ends, so a late worker needs nothing else to find none.
  struct alignas(8) Unclaimed {
    uint32_t first, end;
  };

  void run_loop(int64_t count, int64_t longest, const void* body, Call call);
  int64_t range_length(int64_t left, int64_t longest) const;
  void claim_ranges();
  void serve();

  const int threads_;
  std::vector<std::thread> workers_;
  WaitingRoom idle_workers_, caller_;
  alignas(128) std::atomic<bool> is_taken_ = false;

  alignas(128) std::atomic<Unclaimed> unclaimed_ = Unclaimed{0, 0};
  std::atomic<int64_t> longest_ = 1;
  std::atomic<int64_t> unfinished_ = 0;
  std::atomic<bool> is_closing_ = false;
  // A worker reads these only while it holds a range, which keeps the loop from ending.
  const void* body_ = nullptr;
  Call call_ = nullptr;
};

}  // namespace treadle::detail::host
