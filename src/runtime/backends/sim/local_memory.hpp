#pragma once

#include "runtime/backends/host/memory.hpp"
#include "runtime/backends/sim/arguments.hpp"
#include "runtime/backends/sim/race_detector.hpp"

namespace treadle::detail::sim {

/// The local memory of a resident group: the launch's block, then the variables of C code, with gaps between them.
class LocalMemory {
 public:
  void start_launch(const Launch& launch);
  /// Poisons the memory and forgets who touched it.
  void start_group();

  char* data() const { return space_.data() + margin; }
  /// Throws Fault if the device has too little local memory.
  void* variable(int slot, int64_t bytes, int64_t alignment);
  /// Whether an address is in this memory or a near miss.
  bool is_near(uintptr_t address) const { return address - reinterpret_cast<uintptr_t>(space_.data()) < space_bytes; }
  /// Throws Fault for an access that is out of bounds.
  void check_bounds(uintptr_t address, uintptr_t bytes, bool is_read) const;
  /// Notes an access that is in bounds. Throws Fault if it races with an earlier one.
  void touch(int item, uintptr_t address, uintptr_t bytes, Access access);

  RaceDetector& races() { return races_; }

 private:
  static constexpr int64_t margin = 1 << 20, space_bytes = 4 * margin;

  void add_region(std::string name, char* begin, int64_t bytes);
  const Region* region_holding(uintptr_t address, uintptr_t bytes) const;

  host::Reservation space_{space_bytes};
  int64_t unused_bytes_ = 0;
  std::vector<Region> regions_;
  /// The slot of each region after the first.
  std::vector<int> slots_;
  RaceDetector races_;
};

}  // namespace treadle::detail::sim
