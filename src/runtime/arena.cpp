#include "runtime/arena.hpp"

#include <algorithm>
#include <vector>

#include "core/fail.hpp"
#include "core/layout.hpp"

namespace treadle::detail {

Arena::Claim::Claim(Arena& arena, int64_t bytes) : arena(arena), bytes_(bytes) {
  const std::lock_guard lock(arena.mutex_);
  arena.claims_.insert(bytes);
}

// Here and below, a buffer that is dropped outlives the lock, since freeing it takes another.
Arena::Claim::~Claim() {
  std::shared_ptr<const Buffer> dropped;
  const std::lock_guard lock(arena.mutex_);
  arena.claims_.erase(arena.claims_.find(bytes_));
  const int64_t needed = arena.claims_.empty() ? 0 : *arena.claims_.rbegin();
  if (arena.memory_ && arena.memory_->size() / 2 > needed) dropped.swap(arena.memory_);
}

std::shared_ptr<const Buffer> Arena::Claim::memory(Device device) const {
  std::shared_ptr<const Buffer> dropped;
  std::unique_lock lock(arena.mutex_);
  if (arena.memory_ && arena.memory_->size() >= bytes_) return arena.memory_;
  const int64_t needed = *arena.claims_.rbegin();
  dropped.swap(arena.memory_);
  lock.unlock();
  dropped.reset();
  auto fresh = std::make_shared<const Buffer>(needed, device);
  lock.lock();
  dropped = std::exchange(arena.memory_, fresh);
  return fresh;
}

int64_t pack(std::span<Lifetime> lives) {
  constexpr int64_t alignment = 256, most_bytes = int64_t{1} << 61;
  std::vector<Lifetime*> largest_first, by_offset;
  for (Lifetime& life : lives) largest_first.push_back(&life);
  std::ranges::stable_sort(largest_first, std::greater(), &Lifetime::bytes);

  int64_t total = 0;
  for (Lifetime* life : largest_first) {
    if (std::max(total, life->bytes) > most_bytes) fail<MemoryError>("Plan: its temporaries take over 2^61 bytes");
    life->offset = 0;
    for (const Lifetime* other : by_offset) {
      if (other->offset >= life->offset + life->bytes) break;
      if (other->first <= life->last && life->first <= other->last)
        life->offset = std::max(life->offset, round_up(other->offset + other->bytes, alignment));
    }
    by_offset.insert(std::ranges::upper_bound(by_offset, life->offset, {}, &Lifetime::offset), life);
    total = std::max(total, life->offset + life->bytes);
  }
  return total;
}

}  // namespace treadle::detail
