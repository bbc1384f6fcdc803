#pragma once

#include "runtime/backends/sim/launch.hpp"

namespace treadle::detail::sim {

/// Memory that a kernel may touch, as a fault's message describes it.
struct Region {
  std::string name;
  host::Extent extent;
  /// What the kernel's pointer to it holds.
  uintptr_t origin = 0;
};

/// Describes a bad access by the region that it came closest to.
Fault out_of_bounds(uintptr_t address, uintptr_t bytes, bool is_read, std::span<const Region> regions);

/// A launch's values in the form that tr_entry takes, and the memory to which they lead.
class Arguments {
 public:
  explicit Arguments(const Launch& launch);

  const void* const* table() const { return block_.data(); }
  host::Extent block() const { return block_extent_; }
  std::span<const Region> arrays() const { return arrays_; }

  bool is_in_array(uintptr_t address, uintptr_t bytes) const {
    for (const Region& array : arrays_) {
      if (array.extent.holds(address, bytes)) return true;
    }
    return false;
  }

 private:
  /// The table, then the values to which it points.
  std::vector<const void*> block_;
  host::Extent block_extent_;
  std::vector<Region> arrays_;
};

}  // namespace treadle::detail::sim
