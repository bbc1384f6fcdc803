#include "runtime/device_state.hpp"

#include "core/fail.hpp"

namespace treadle::detail {

DeviceState::DeviceState(std::string id, std::unique_ptr<Backend> backend, std::unique_ptr<Stream> stream)
    : id(std::move(id)),
      backend(std::move(backend)),
      capabilities(this->backend->capabilities),
      default_queue(*this, std::move(stream)),
      pool(*this) {}

void DeviceState::fail_after_fork(std::string_view id) {
  fail<DeviceError>(
      "{} cannot be used after a fork, because the parent process had started its driver; fork before the first use, "
      "spawn a new process, or use the cpu device",
      id);
}

void DeviceState::after_fork() {
  is_lost_to_fork = !is_host(backend->dialect);
  default_queue.distrust_signal_memory();
  for (QueueState* queue : other_queues_) queue->distrust_signal_memory();
}

QueueState& DeviceState::take_queue() {
  require_usable();
  for (QueueState* queue : other_queues()) {
    if (!queue->is_spare.exchange(false)) continue;
    queue->faults.clear(*queue->stream);
    return *queue;
  }
  auto* queue = new QueueState(*this, backend->make_stream());
  const std::lock_guard lock(queues_mutex_);
  other_queues_.push_back(queue);
  return *queue;
}

void DeviceState::release_memory() {
  require_usable();
  shelf.clear();
  default_queue.drop_signal_memory();
  for (QueueState* queue : other_queues()) queue->drop_signal_memory();
  pool.shrink_cache_to(0);
  owners.collect();
}

std::vector<QueueState*> DeviceState::other_queues() {
  const std::lock_guard lock(queues_mutex_);
  return other_queues_;
}

}  // namespace treadle::detail
