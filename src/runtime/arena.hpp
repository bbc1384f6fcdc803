#pragma once

#include <memory>
#include <set>
#include <span>

#include "runtime/fork_safe_mutex.hpp"
#include "treadle/runtime/buffer.hpp"

namespace treadle::detail {

/// The memory of one queue in which all plans keep their temporaries. The queue's order keeps them apart.
class Arena {
 public:
  /// One plan's need of it.
  class Claim {
   public:
    Claim(Arena& arena, int64_t bytes);
    Claim(const Claim&) = delete;
    Claim& operator=(const Claim&) = delete;
    /// Memory that is far larger than the other claims need goes back to the pool.
    ~Claim();

    /// Enough for all claims. The arena's queue must be the current one for `device`.
    std::shared_ptr<const Buffer> memory(Device device) const;

    Arena& arena;

   private:
    int64_t bytes_;
  };

  /// Held while a replay enqueues its steps, so that those of other threads do not come between them.
  ForkResetMutex turn;

 private:
  ForkSafeMutex mutex_;
  std::multiset<int64_t> claims_;
  std::shared_ptr<const Buffer> memory_;
};

/// Something that needs `bytes` from one step to another, both included.
struct Lifetime {
  int64_t bytes;
  int first, last;
  /// Set by `pack`.
  int64_t offset = 0;
};

/// Gives each, from the largest down, the lowest aligned offset that is free for all its life. Returns the total size.
int64_t pack(std::span<Lifetime> lives);

}  // namespace treadle::detail
