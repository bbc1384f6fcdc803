#pragma once

#include "treadle/tree/traversal.hpp"

// Other sets of particles in the boxes of a tree. Both functions wait for the device.
namespace treadle::tree {

/// Points that sources stand for. Each belongs to the box that owns its source, and may stick out of it.
struct LinkedPoints : Particles {
  /// For each source in tree order: where its run of points starts, and its length.
  Array source_starts, source_counts;
};

/// Source j, in user order, stands for `points[starts[j]:starts[j + 1]]`. The starts are integers that rise from 0 to
/// the number of points, and runs may be empty. The sources must have radii, and each run should lie in the cube that
/// its source's radius spans.
LinkedPoints link_points(const Tree& tree, const Array& starts, const Array& points);

/// Some of the targets, numbered densely in tree order. `sorted_ids` has -1 for the others.
struct FilteredTargets : Particles {
  /// The position of each among all the targets, in tree order.
  Array unfiltered_ids;
  /// For each box, the user's numbers of those that it owns.
  Rows user_ids_by_box;
};

/// Keeps the targets whose flags, in user order, are not zero.
FilteredTargets filter_targets(const Tree& tree, const Array& flags);

}  // namespace treadle::tree
