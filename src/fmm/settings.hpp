#pragma once

#include <cstdint>

namespace treadle::detail::multipole {

/// Tuning constants. Tests and tuning runs may change them while no other thread uses the library.
struct MultipoleSettings {
  /// The targets of one group of a sum over pairs, on a GPU and on a CPU.
  int tiled_targets = 32, chunked_targets = 256;
  /// The sources that a work-item takes in one step, if a pair is cheap.
  int unrolled_sources = 4;
  /// The real numbers that one pass takes for each charge: so many real weight vectors, or half as many complex ones.
  int lanes = 4;

  /// The default leaf limit is this many times the nodes of a surface, but at least so many on a GPU and on a CPU.
  double points_per_node = 1.4;
  int64_t least_tiled_leaf = 96, least_chunked_leaf = 32;
  /// `evaluate` sums directly if that takes no more pairs for each source and target than this many leaves have points.
  double most_direct_leaves = 4;
  /// The targets at which a new plan is held against the direct sum.
  int64_t checked_targets = 256;

  /// What the two temporaries of M2L may take together for each point, and in any case.
  int64_t scratch_per_point = 200, least_scratch = 32 << 20;
};

inline MultipoleSettings& multipole_settings() {
  static MultipoleSettings settings;
  return settings;
}

}  // namespace treadle::detail::multipole
