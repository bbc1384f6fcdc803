#include "runtime/backends/sim/scheduler.hpp"

#include <algorithm>
#include <numeric>

namespace treadle::detail::sim {
namespace {

/// More than a subgroup of 32 lanes can look back over at once, and as much more for wider ones.
size_t resident_groups(const Launch& launch) {
  if (!launch.device.groups_communicate) return 1;
  return std::min<int64_t>(launch.groups, launch.device.subgroup_size + 8);
}

/// Neighbouring seeds would give a linear generator similar first draws. This is SplitMix64's finaliser.
uint64_t scramble(uint64_t seed) {
  seed = (seed ^ seed >> 30) * 0xbf58476d1ce4e5b9;
  seed = (seed ^ seed >> 27) * 0x94d049bb133111eb;
  return seed ^ seed >> 31;
}

}  // namespace

Scheduler::Scheduler(const Launch& launch, std::vector<std::unique_ptr<Group>>& pool)
    : launch_(launch), random_(scramble(launch.seed)), capacity_(resident_groups(launch)) {
  while (pool.size() < capacity_) pool.push_back(std::make_unique<Group>());
  for (size_t k = 0; k < capacity_; ++k) {
    pool[k]->start_launch(launch);
    vacant_.push_back(pool[k].get());
  }
  if (!launch.device.groups_communicate) {
    first_ = random_() % launch.groups;
    step_ = 1 + random_() % launch.groups;
    while (std::gcd(step_, launch.groups) != 1) ++step_;
  }
}

Group* Scheduler::next_turn() {
  if (turns_.empty()) plan_sweep();
  if (turns_.empty()) return nullptr;
  Group* group = turns_.back();
  turns_.pop_back();
  return group;
}

void Scheduler::admit_group() {
  // Youngest first makes a group look back over predecessors that have all published once and none twice, which a
  // random order almost never does. So every launch that fills the device begins that way.
  if (admitted_ % capacity_ == 0) {
    const bool fills_device = std::ssize(vacant_) > launch_.device.subgroup_size;
    is_youngest_first_ = (admitted_ == 0 && fills_device) || random_() % 3 == 0;
  }
  resident_.push_back(vacant_.back());
  vacant_.pop_back();
  resident_.back()->start((first_ + admitted_++ * step_) % launch_.groups, random_);
}

void Scheduler::plan_sweep() {
  ++sweeps_;
  std::ranges::copy_if(resident_, std::back_inserter(vacant_), &Group::is_finished);
  std::erase_if(resident_, [](const Group* group) { return group->is_finished(); });
  const size_t running = resident_.size();
  while (!vacant_.empty() && admitted_ < launch_.groups) admit_group();

  turns_ = resident_;
  if (is_youngest_first_) {
    // Newcomers start oldest first, so that any tickets that they draw follow their age.
    std::reverse(turns_.begin() + running, turns_.end());
    return;
  }
  // std::shuffle differs between libraries.
  for (size_t k = turns_.size(); k > 1; --k) std::swap(turns_[k - 1], turns_[random_() % k]);
}

}  // namespace treadle::detail::sim
