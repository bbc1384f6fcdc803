#include "treadle/runtime/queue.hpp"

#include <utility>

#include "core/fail.hpp"
#include "runtime/device_state.hpp"
#include "runtime/registry.hpp"

namespace treadle {
namespace detail {

/// This thread's Use objects, linked from the innermost outwards.
struct UseStack {
  static inline thread_local Use* innermost = nullptr;

  static const Queue* top() { return innermost != nullptr ? &innermost->queue_ : nullptr; }

  static const Queue* find(const DeviceState& device) {
    for (const Use* use = innermost; use != nullptr; use = use->outer_) {
      if (&use->queue_.state().device == &device) return &use->queue_;
    }
    return nullptr;
  }

  /// Scopes in coroutines and in Python may end out of order.
  static void remove(const Use& use) {
    Use** link = &innermost;
    while (*link != nullptr && *link != &use) link = &(*link)->outer_;
    if (*link != nullptr) *link = use.outer_;
  }
};

QueueState& current_queue(DeviceState& device) {
  device.require_usable();
  const Queue* queue = UseStack::find(device);
  return queue != nullptr ? queue->state() : device.default_queue;
}

}  // namespace detail

using detail::UseStack;

void Event::wait() const {
  device_.state().require_usable();
  marker_->wait_interruptibly();
  device_.state().owners.collect();
}

bool Event::is_done() const {
  device_.state().require_usable();
  return marker_->is_done();
}

double Event::seconds_since(const Event& start) const {
  if (start.device_ != device_) {
    detail::fail<ValueError>("seconds_since: the events are from {} and {}; record both on one device",
                             start.device_.id(), device_.id());
  }
  start.wait();
  wait();
  return marker_->seconds_since(*start.marker_);
}

Queue::Queue(Device device)
    : state_(&device.state().take_queue(), [](detail::QueueState* state) { state->retire(); }) {}

// The pointer has no owner, so copying it counts no references.
Queue Queue::default_of(Device device) {
  return Queue(std::shared_ptr<detail::QueueState>(std::shared_ptr<void>(), &device.state().default_queue));
}

Queue Queue::current() { return current(Device::current()); }

Queue Queue::current(Device device) {
  const Queue* queue = UseStack::find(device.state());
  return queue != nullptr ? *queue : default_of(device);
}

Device Device::current() {
  const Queue* queue = UseStack::top();
  return queue != nullptr ? queue->device() : Device(detail::default_device());
}

Device Queue::device() const { return Device(state_->device); }

void* Queue::native_handle() const { return state_->stream->native_handle(); }

void Queue::synchronize() const {
  state_->device.require_usable();
  state_->synchronize([](detail::Stream& stream) { stream.synchronize(); });
  state_->device.owners.collect();
}

Event Queue::record() const {
  state_->device.require_usable();
  return {device(), state_->stream->record()};
}

void Queue::wait(const Event& event) const {
  state_->device.require_usable();
  if (event.device_ == device()) {
    state_->stream->wait(*event.marker_);
  } else {
    event.wait();
  }
}

Use::Use(Queue queue) : queue_(std::move(queue)), outer_(std::exchange(UseStack::innermost, this)) {}
Use::Use(Device device) : Use(Queue::default_of(device)) {}
Use::~Use() { UseStack::remove(*this); }

void synchronize() { Queue::current().synchronize(); }

}  // namespace treadle
