#pragma once

#include <array>
#include <vector>

#include "runtime/block.hpp"
#include "runtime/fork_safe_mutex.hpp"

namespace treadle::detail {

/// Keeps a device's freed memory for reuse, sorted into classes of equal size.
class Pool {
 public:
  explicit Pool(DeviceState& device);

  /// A block of at least `bytes`, which is positive, for work on `queue`. Throws MemoryError.
  Block* allocate(int64_t bytes, const QueueState& queue);
  /// Gives memory to a block that has none.
  void provide(Block& block, QueueState& queue);
  /// Called by each of its holders.
  void free(Block* block) noexcept;

  MemoryUsage usage();
  void reset_peak();
  void set_limit(int64_t bytes);
  /// Gives the longest unused blocks back to the backend until at most `bytes` are cached.
  void shrink_cache_to(int64_t bytes);

  /// Called before each allocation, so that tests can exhaust the memory at any one of them.
  static inline void (*observer)() = nullptr;

 private:
  static constexpr int classes_per_doubling = 32;

  std::vector<Block*>& class_of(int64_t capacity);
  Block* take_cached(int64_t capacity, const QueueState& queue);
  Block* allocate_fresh(int64_t bytes, int64_t capacity);
  int64_t cache_allowance() const;
  void note_peak();
  [[noreturn]] void fail_exhausted(int64_t bytes) const;

  DeviceState& device_;
  ForkSafeMutex mutex_;
  MemoryUsage usage_;
  /// The peak, which users cannot reset.
  int64_t high_water_ = 0;
  /// The most that may be held, in use and cached together.
  int64_t limit_;
  int64_t clock_ = 0;
  /// Each lists its blocks in the order in which they were freed.
  std::array<std::vector<Block*>, 64 * classes_per_doubling> classes_;
};

}  // namespace treadle::detail
