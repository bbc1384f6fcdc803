#pragma once

#include <memory>
#include <string>
#include <vector>

#include "runtime/owners.hpp"
#include "runtime/pool.hpp"
#include "runtime/program.hpp"
#include "runtime/queue_state.hpp"
#include "runtime/shelf.hpp"

namespace treadle::detail {

/// What a Device refers to. It is never destroyed.
class DeviceState {
 public:
  /// `stream` becomes the default queue.
  DeviceState(std::string id, std::unique_ptr<Backend> backend, std::unique_ptr<Stream> stream);

  void require_usable() const {
    if (is_lost_to_fork) fail_after_fork(id);
  }
  [[noreturn]] static void fail_after_fork(std::string_view id);
  /// Called in the child, where locks may not be free yet.
  void after_fork();

  /// A queue to which no handle refers.
  QueueState& take_queue();
  /// Gives back all memory that only the runtime holds.
  void release_memory();

  const std::string id;
  const std::unique_ptr<Backend> backend;
  const Capabilities& capabilities;
  /// Set in a child process, which lacks the threads and connections of its parent's driver.
  bool is_lost_to_fork = false;
  QueueState default_queue;
  /// Guards the blocks' records of who shares them.
  ForkSafeMutex sharing_mutex;
  ProgramCache programs;
  Pool pool;
  WaitingOwners owners;
  Shelf shelf;

 private:
  std::vector<QueueState*> other_queues();

  ForkSafeMutex queues_mutex_;
  std::vector<QueueState*> other_queues_;
};

}  // namespace treadle::detail
