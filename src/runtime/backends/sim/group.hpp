#pragma once

#include <array>

#include "runtime/backends/host/fiber.hpp"
#include "runtime/backends/sim/local_memory.hpp"

namespace treadle::detail::sim {

struct Item {
  enum class State : uint8_t { ready, at_barrier, at_subgroup_barrier, at_shuffle, at_ballot, returned };

  host::Fiber fiber;
  /// Null until the item first runs.
  host::Stack stack;
  /// Tells apart the barriers and subgroup operations at which it may wait.
  uintptr_t place = 0;
  /// What it brings to a shuffle or ballot, and what it takes away.
  uint32_t word = 0;
  int from_lane = 0;
  uint64_t result = 0;
  int index = 0;
  int site = 0;
  /// Grows with each atomic operation, until it lets other items run.
  int impatience = 0;
  State state = State::ready;
};

/// A resident group: which of its items can run, and what the others wait for.
class Group {
 public:
  void start_launch(const Launch& launch);
  void start(int64_t index, Random& random);

  int64_t index() const { return index_; }
  LocalMemory& local_memory() { return local_memory_; }
  bool is_finished() const { return returned_ == size_; }

  int ready_count() const { return back_ - front_; }
  /// Takes the next item that can run. Null if there is none.
  Item* take_ready() { return front_ == back_ ? nullptr : ready_[front_++ % capacity]; }
  void run_first(Item& item) { ready_[--front_ % capacity] = &item; }
  void run_last(Item& item) { ready_[back_++ % capacity] = &item; }

  // The running item stops. It becomes ready again once all that it waits for have reached the same place.
  void wait_for_group(Item& item, Random& random);
  void wait_for_subgroup(Item& item);
  void finish(Item& item) {
    item.state = Item::State::returned;
    ++returned_;
  }

  /// In an unfinished group with no ready item: one that waits in vain, and why.
  std::pair<Item*, Fault> find_divergence(const Kernel& kernel);

 private:
  static constexpr unsigned capacity = RaceDetector::max_items;

  /// The items that have reached a barrier or subgroup operation.
  struct Meeting {
    uintptr_t place = 0;
    int arrived = 0;

    /// Whether `item` is the last of `expected`. One at another place is not counted, so none will be the last.
    bool is_completed_by(const Item& item, int expected);
  };

  void make_all_ready(Random& random);
  void exchange_words(std::span<Item> lanes);

  int64_t index_ = 0;
  int size_ = 0, lanes_ = 1, returned_ = 0;
  std::vector<Item> items_;
  std::array<Item*, capacity> ready_;
  unsigned front_ = 0, back_ = 0;
  Meeting barrier_;
  std::vector<Meeting> subgroups_;
  LocalMemory local_memory_;
};

}  // namespace treadle::detail::sim
