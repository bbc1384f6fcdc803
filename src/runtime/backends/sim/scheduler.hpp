#pragma once

#include "runtime/backends/sim/group.hpp"

namespace treadle::detail::sim {

/// Decides which groups are resident and whose turn it is.
///
/// Groups run in sweeps, in which each resident group has one turn; so a group that has started keeps running. A turn
/// ends when the group publishes something, waits or finishes. Where groups communicate they become resident in
/// increasing order, as on NVIDIA's devices. Elsewhere they run one at a time, in any order.
class Scheduler {
 public:
  /// `pool` holds groups for reuse, and grows as needed.
  Scheduler(const Launch& launch, std::vector<std::unique_ptr<Group>>& pool);

  /// The group with the next turn, or null when all have finished.
  Group* next_turn();
  int64_t sweeps() const { return sweeps_; }
  Random& random() { return random_; }

 private:
  void plan_sweep();
  void admit_group();

  const Launch& launch_;
  Random random_;
  size_t capacity_;
  /// The k-th group to become resident is (first_ + k * step_) % groups.
  int64_t first_ = 0, step_ = 1;
  int64_t admitted_ = 0, sweeps_ = 0;
  bool is_youngest_first_ = true;
  std::vector<Group*> vacant_;
  /// Oldest first.
  std::vector<Group*> resident_;
  /// The turns left in this sweep, the next one last.
  std::vector<Group*> turns_;
};

}  // namespace treadle::detail::sim
