#pragma once

#include <atomic>

#include "runtime/launch.hpp"

// The side of Profile and statistics() that the runtime feeds.
namespace treadle::detail {

struct Counters {
  std::atomic<int64_t> launches, compiles, disk_hits;
  /// Live profiles, plus one for an attached NVTX tool. It is read at each launch, so it keeps off their cache line.
  alignas(64) std::atomic<int> observers;
};
extern Counters counters;

inline bool is_observed() { return counters.observers.load(std::memory_order_relaxed) > 0; }
bool is_profiling();

/// Acts, once, on TREADLE_PROFILE and on an attached tool. Call it after a driver has started: exit handlers run
/// newest first, and the table must be printed before the driver shuts down.
void start_observers();

void add_to_profiles(const DeviceState& device, const Launch& work, const std::shared_ptr<Marker>& start,
                     const std::shared_ptr<Marker>& end);

}  // namespace treadle::detail
