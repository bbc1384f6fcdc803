#include "runtime/pool.hpp"

#include <algorithm>
#include <bit>

#include "core/fail.hpp"
#include "runtime/device_state.hpp"

namespace treadle::detail {
namespace {

constexpr int64_t smallest_step = 128;
/// Rounding wastes up to an eighth of a smaller block, and a thirty-second of a larger one.
constexpr int64_t large_block_bytes = 16 << 20;
/// Taking a block from another queue makes this one wait for it, so that many are left to their own queues.
constexpr size_t blocks_left_to_others = 4;

int floor_log2(int64_t value) { return std::bit_width(static_cast<uint64_t>(value)) - 1; }

int64_t class_size(int64_t bytes) {
  const int64_t power = int64_t{1} << floor_log2(bytes);
  const int64_t step = std::max(smallest_step, bytes < large_block_bytes ? power / 8 : power / 32);
  return (bytes + step - 1) & -step;
}

std::string describe_bytes(int64_t bytes) {
  if (bytes >= 1 << 30) return fmt::format("{} bytes ({:.1f} GiB)", bytes, bytes / 0x1p30);
  if (bytes >= 1 << 20) return fmt::format("{} bytes ({:.1f} MiB)", bytes, bytes / 0x1p20);
  return fmt::format("{} bytes", bytes);
}

bool suits(const Block& block, const QueueState& queue) {
  const QueueState* owner = block.owner.load(std::memory_order_relaxed);
  return owner == &queue || owner == nullptr || owner->is_spare.load(std::memory_order_relaxed);
}

}  // namespace

Pool::Pool(DeviceState& device) : device_(device), limit_(device.capabilities.memory_bytes) {}

Block* Pool::allocate(int64_t bytes, const QueueState& queue) {
  if (observer != nullptr) observer();
  const int64_t largest = device_.capabilities.max_buffer_bytes;
  if (bytes > largest) {
    fail<MemoryError>("allocate: {} exceeds the limit for one buffer on {}, {}; work on the data in pieces",
                      describe_bytes(bytes), device_.id, describe_bytes(largest));
  }
  const int64_t capacity = std::min(class_size(bytes), largest);
  Block* cached = take_cached(capacity, queue);
  return cached != nullptr ? cached : allocate_fresh(bytes, capacity);
}

void Pool::provide(Block& block, QueueState& queue) {
  const std::unique_ptr<Block> donor(allocate(block.capacity, queue));
  donor->acquire(queue, true);
  block.memory = donor->memory, block.capacity = donor->capacity, block.owner = &queue;
}

void Pool::free(Block* block) noexcept {
  if (block->holders.load(std::memory_order_acquire) > 1) [[unlikely]] {
    if (--block->holders > 0) return;
    block->holders = 1;
  }
  if (block->memory == nullptr) [[unlikely]] {
    delete block;
    return;
  }
  const std::lock_guard lock(mutex_);
  block->freed_at = ++clock_;
  block->holds_signals = false;
  class_of(block->capacity).push_back(block);
  usage_.in_use -= block->capacity;
  usage_.cached += block->capacity;
}

MemoryUsage Pool::usage() {
  const std::lock_guard lock(mutex_);
  return usage_;
}

void Pool::reset_peak() {
  const std::lock_guard lock(mutex_);
  usage_.peak = usage_.in_use;
}

void Pool::set_limit(int64_t bytes) {
  const int64_t memory = device_.capabilities.memory_bytes;
  std::unique_lock lock(mutex_);
  limit_ = bytes < 0 ? memory : std::min(bytes, memory);
  const int64_t room = limit_ - usage_.in_use;
  lock.unlock();
  shrink_cache_to(room);
}

void Pool::shrink_cache_to(int64_t bytes) {
  std::vector<std::unique_ptr<Block>> evicted;
  {
    const std::lock_guard lock(mutex_);
    std::vector<Block*> cached;
    for (std::vector<Block*>& blocks : classes_) {
      cached.insert(cached.end(), blocks.begin(), blocks.end());
      blocks.clear();
    }
    std::ranges::sort(cached, {}, &Block::freed_at);
    for (Block* block : cached) {
      if (usage_.cached > bytes) {
        usage_.cached -= block->capacity;
        evicted.emplace_back(block);
      } else {
        class_of(block->capacity).push_back(block);
      }
    }
  }
  for (const auto& block : evicted) {
    block->wait_until_idle();
    device_.backend->free(block->memory, block->capacity);
  }
}

std::vector<Block*>& Pool::class_of(int64_t capacity) {
  // Counting from capacity - 1 gives a block that was cut to the buffer limit a class apart from the one below.
  const int doubling = floor_log2(capacity - 1);
  const int64_t leading_bits = (capacity - 1) >> (doubling - floor_log2(classes_per_doubling));
  return classes_[doubling * classes_per_doubling + leading_bits % classes_per_doubling];
}

Block* Pool::take_cached(int64_t capacity, const QueueState& queue) {
  const std::lock_guard lock(mutex_);
  std::vector<Block*>& blocks = class_of(capacity);
  if (usage_.in_use + capacity > limit_) return nullptr;

  auto found = std::find_if(blocks.rbegin(), blocks.rend(), [&](Block* block) { return suits(*block, queue); });
  if (found == blocks.rend()) {
    if (blocks.size() <= blocks_left_to_others) return nullptr;
    --found;
  }
  Block* block = *found;
  blocks.erase(std::next(found).base());
  usage_.cached -= capacity;
  usage_.in_use += capacity;
  note_peak();
  return block;
}

Block* Pool::allocate_fresh(int64_t bytes, int64_t capacity) {
  auto block = std::make_unique<Block>(device_, capacity);
  std::unique_lock lock(mutex_);
  if (usage_.in_use + capacity > limit_) fail_exhausted(bytes);
  // The bytes are counted before they are had, so that threads cannot pass the limit together.
  usage_.in_use += capacity;
  const int64_t allowance = cache_allowance();
  const bool caches_too_much = usage_.cached > allowance;
  lock.unlock();

  try {
    if (caches_too_much) shrink_cache_to(allowance - allowance / 4);
    block->memory = device_.backend->allocate(capacity);
    if (block->memory == nullptr) {
      shrink_cache_to(0);
      block->memory = device_.backend->allocate(capacity);
    }
  } catch (...) {
    lock.lock();
    usage_.in_use -= capacity;
    throw;
  }

  lock.lock();
  if (block->memory == nullptr) {
    usage_.in_use -= capacity;
    fail_exhausted(bytes);
  }
  note_peak();
  return block.release();
}

// Enough for a loop whose phases use different sizes. Half of what is left stays free, because a host that overcommits
// never reports exhaustion.
int64_t Pool::cache_allowance() const {
  const int64_t wanted = std::max(2 * high_water_, device_.capabilities.memory_bytes / 16);
  return std::min(wanted, (limit_ - usage_.in_use) / 2);
}

void Pool::note_peak() {
  usage_.peak = std::max(usage_.peak, usage_.in_use);
  high_water_ = std::max(high_water_, usage_.in_use);
}

void Pool::fail_exhausted(int64_t bytes) const {
  const bool is_limited = limit_ < device_.capabilities.memory_bytes;
  fail<MemoryError>("allocate: {} is out of memory for {}; arrays hold {} of {} {}; free some or {}", device_.id,
                    describe_bytes(bytes), describe_bytes(usage_.in_use), is_limited ? "a limit of" : "its",
                    describe_bytes(limit_), is_limited ? "raise Device::limit_memory" : "work in smaller pieces");
}

}  // namespace treadle::detail
