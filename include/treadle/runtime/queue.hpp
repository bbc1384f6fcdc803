#pragma once

#include <memory>

#include "treadle/runtime/device.hpp"

namespace treadle {

namespace detail {
class QueueState;
class Marker;
struct UseStack;
}  // namespace detail

/// A point in a queue's work.
class Event {
 public:
  /// Blocks until the work before this point is done.
  void wait() const;
  /// Whether that work is done, without waiting.
  bool is_done() const;
  /// The device's time from an earlier event of the same device to this one. Waits for both.
  double seconds_since(const Event& start) const;

 private:
  friend class Queue;
  Event(Device device, std::shared_ptr<detail::Marker> marker) : device_(device), marker_(std::move(marker)) {}

  Device device_;
  std::shared_ptr<detail::Marker> marker_;
};

/// Runs transfers and kernels in order, usually after the call that asked for them has returned.
/// Different queues may overlap; where they share a buffer and one writes it, Treadle orders them.
class Queue {
 public:
  /// A new queue. Its handles may die while it has work in flight, which then still runs.
  explicit Queue(Device device);

  /// The queue of this thread's innermost Use, else the default queue of the current device.
  static Queue current();
  /// The queue that this thread's work on `device` goes to: that of the innermost Use on it, else its default queue.
  static Queue current(Device device);

  /// Where its work runs.
  Device device() const;
  /// Blocks until all work so far is done, and raises any error that the device found in it.
  void synchronize() const;
  /// An event after all work so far.
  Event record() const;
  /// Makes later work on this queue wait for an event. For an event of another device, this thread waits instead.
  void wait(const Event& event) const;

  /// A CUstream or cl_command_queue; null on the host's devices.
  void* native_handle() const;

  bool operator==(const Queue&) const = default;
  detail::QueueState& state() const { return *state_; }

 private:
  friend class Use;
  explicit Queue(std::shared_ptr<detail::QueueState> state) : state_(std::move(state)) {}
  static Queue default_of(Device device);

  std::shared_ptr<detail::QueueState> state_;
};

/// Makes a queue, or a device's default queue, current on this thread for as long as it lives.
class [[nodiscard]] Use {
 public:
  explicit Use(Queue queue);
  explicit Use(Device device);
  Use(const Use&) = delete;
  Use& operator=(const Use&) = delete;
  ~Use();

 private:
  friend struct detail::UseStack;

  Queue queue_;
  Use* outer_;
};

/// Synchronises the current queue.
void synchronize();

}  // namespace treadle
