#include "runtime/block.hpp"

#include <algorithm>

#include "core/fail.hpp"
#include "runtime/device_state.hpp"
#include "runtime/recording.hpp"

namespace treadle::detail {

// Markers are recorded only now, when a second queue turns up. They may cover more work than needed, but a block that
// stays on one queue never pays for one.
void Block::acquire_from_others(QueueState& queue, bool is_written) {
  if (memory == nullptr) refuse_stand_in_buffer();
  if (&queue.device != &device) {
    fail<ValueError>("launch: an argument is on {}, but the kernel runs on {}; copy it there first", device.id,
                     queue.device.id);
  }
  const std::lock_guard lock(device.sharing_mutex);
  if (has_outside_work_) {
    queue.stream->as_shared()->follow_all();
    has_outside_work_ = false;
    readers_.clear();
  }
  if (QueueState* last = owner.load(std::memory_order_relaxed)) {
    if (last == &queue) return;
    // In this order, work that comes too late for the marker finds the owner changed when it is confirmed.
    owner = nullptr;
    try {
      written_ = last->stream->record();
      readers_ = {last};
    } catch (...) {
      owner = last;
      throw;
    }
  }
  if (!readers_.empty() && std::ranges::find(readers_, &queue) == readers_.end()) {
    queue.stream->wait(*written_);
    readers_.push_back(&queue);
  }
  if (is_written || readers_.empty()) {
    for (QueueState* reader : readers_) {
      if (reader != &queue) queue.stream->wait(*reader->stream->record());
    }
    readers_.clear();
    written_.reset();
    owner.store(&queue, std::memory_order_release);
  }
}

// Waiting on markers, unlike synchronising, leaves a queue's errors for its user.
void Block::wait_until_idle() {
  if (has_outside_work_) acquire(device.default_queue, true);
  for (QueueState* queue : users()) queue->stream->record()->wait();
}

void Block::expect_outside_work() {
  if (device.default_queue.stream->as_shared() == nullptr) return;
  const std::lock_guard lock(device.sharing_mutex);
  if (QueueState* last = owner.exchange(nullptr)) readers_ = {last};
  has_outside_work_ = true;
}

SmallVector<QueueState*, 4> Block::users() const {
  SmallVector<QueueState*, 4> queues;
  const std::lock_guard lock(device.sharing_mutex);
  if (QueueState* last = owner.load()) queues.push_back(last);
  for (QueueState* reader : readers_) queues.push_back(reader);
  return queues;
}

}  // namespace treadle::detail
