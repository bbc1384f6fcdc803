#include "runtime/backends/sim/group.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "core/layout.hpp"

namespace treadle::detail::sim {
namespace {

using State = Item::State;

const char* operation_of(const Item& item) {
  switch (item.state) {
    case State::at_barrier: return "barrier";
    case State::at_subgroup_barrier: return "subgroup barrier";
    case State::at_shuffle: return "shuffle";
    default: return "ballot";
  }
}

/// Why `item` waits in vain for `peers`.
std::string why_stuck(const Item& item, std::span<const Item> peers, const Kernel& kernel) {
  const auto absent = std::ranges::find_if(
      peers, [&](const Item& peer) { return peer.state != item.state || peer.place != item.place; });
  if (absent == peers.end()) return fmt::format("its subgroup has only {} items", peers.size());
  if (absent->state == State::returned) return fmt::format("item {} has returned", absent->index);
  return fmt::format("item {} waits at {} {}{}", absent->index, absent->state == item.state ? "another" : "a",
                     operation_of(*absent), kernel.at(absent->site));
}

}  // namespace

bool Group::Meeting::is_completed_by(const Item& item, int expected) {
  if (arrived == 0) place = item.place;
  if (place != item.place || ++arrived < expected) return false;
  arrived = 0;
  return true;
}

void Group::start_launch(const Launch& launch) {
  size_ = launch.kernel.group_size;
  lanes_ = launch.device.subgroup_size;
  items_.resize(size_);
  barrier_ = {};
  subgroups_.assign(divide_up(size_, lanes_), {});
  local_memory_.start_launch(launch);
}

void Group::start(int64_t index, Random& random) {
  index_ = index;
  returned_ = 0;
  for (int k = 0; k < size_; ++k) items_[k] = {.index = k};
  make_all_ready(random);
  local_memory_.start_group();
}

void Group::make_all_ready(Random& random) {
  // From any item, in either direction. Neighbours stay together, so few subgroups are under way at once.
  const int first = random() % size_;
  const bool is_reversed = random() % 2;
  front_ = back_ = 0;
  for (int k = first; k < first + size_; ++k) {
    Item& item = items_[k < size_ ? k : k - size_];
    item.state = State::ready;
    is_reversed ? run_first(item) : run_last(item);
  }
}

void Group::wait_for_group(Item& item, Random& random) {
  if (!barrier_.is_completed_by(item, size_)) return;
  local_memory_.races().barrier();
  make_all_ready(random);
}

void Group::wait_for_subgroup(Item& item) {
  const int subgroup = item.index / lanes_;
  if (!subgroups_[subgroup].is_completed_by(item, lanes_)) return;
  const std::span lanes(&items_[subgroup * lanes_], lanes_);
  if (item.state == State::at_subgroup_barrier) {
    local_memory_.races().subgroup_barrier(item.index);
  } else {
    exchange_words(lanes);
  }
  // The subgroup runs as far ahead of the others as it can, which is hard on kernels and easy on the cache.
  for (Item& lane : lanes) {
    lane.state = State::ready;
    run_first(lane);
  }
}

void Group::exchange_words(std::span<Item> lanes) {
  if (lanes[0].state == State::at_shuffle) {
    for (Item& lane : lanes) lane.result = lanes[lane.from_lane & (lanes_ - 1)].word;
    return;
  }
  uint64_t votes = 0;
  for (int k = 0; k < lanes_; ++k) votes |= uint64_t{lanes[k].word != 0} << k;
  for (Item& lane : lanes) lane.result = votes;
}

std::pair<Item*, Fault> Group::find_divergence(const Kernel& kernel) {
  // A stuck subgroup also keeps the others at their barrier, so it is the one to report.
  const auto stuck = std::ranges::find_if(
      items_, [](const Item& item) { return item.state != State::at_barrier && item.state != State::returned; });
  if (stuck != items_.end()) {
    const int first = stuck->index / lanes_ * lanes_;
    const auto lanes = std::span(items_).subspan(first, std::min(lanes_, size_ - first));
    return {
        &*stuck,
        {"divergent subgroup operation", fmt::format("it waits at a {}, but {}; all {} lanes must reach the same one",
                                                     operation_of(*stuck), why_stuck(*stuck, lanes, kernel), lanes_)}};
  }
  Item& waiting = *std::ranges::find(items_, State::at_barrier, &Item::state);
  return {
      &waiting,
      {"divergent barrier", fmt::format("it waits at a barrier, but {}; all items of a group must reach the same one",
                                        why_stuck(waiting, items_, kernel))}};
}

}  // namespace treadle::detail::sim
