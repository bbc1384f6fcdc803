#pragma once

#include "treadle/fmm/plan.hpp"
#include "treadle/tree/traversal.hpp"

// Sums over pairs of points. The direct sum is one, and so is each stage that involves particles.
namespace treadle::detail::multipole {

/// What is summed in one pass.
struct Batch {
  int dimensions;
  /// The real numbers for each charge, component of a dipole, potential or component of a gradient.
  int lanes;
  bool has_charges, has_dipoles, has_gradient;

  int source_channels() const { return has_charges + dimensions * has_dipoles; }
  int target_channels() const { return 1 + dimensions * has_gradient; }
};

/// Points in boxes, with their weights or results: particles, or the nodes of surfaces around the boxes.
struct Clusters {
  /// What only nodes have. Their points are in half-widths from the centre.
  struct Frames {
    /// Of shape (boxes, 3, d): the centre, what rounding took from it, and the half-width with the sign of each axis.
    Array axes;
    /// The values of a box start at `sets` times this int64, where a set is the lanes of one of the kernel's numbers.
    Array offsets;
    /// Whether the values belong to the fit of an expansion, so that a logarithm takes the box's own unit of length.
    bool is_fitted = false;
  };

  /// Of shape (d, points).
  Array points;
  /// For each box, as int32.
  Array starts, counts;
  /// No box has many more points than this. It affects only the speed.
  int64_t usual_count;
  std::optional<Frames> frames;
  /// Particles have the shape (points, channels, lanes). Nodes have a single axis, on which a box has the shape
  /// (sets, nodes, parts). Potentials there are conjugated, which makes the real form of a kernel's matrix symmetric.
  /// For a homogeneous kernel, charges there are divided by the half-width.
  Array values;
};

struct PairSum {
  const fmm::Kernel& kernel;
  Batch batch;
  /// One of them at least holds particles. The sums are added to the targets' values.
  Clusters targets, sources;
  /// The boxes that receive, and for each of them those that give.
  Array boxes;
  tree::Rows lists;
  const fmm::NearField* near = nullptr;
  /// Of shape (boxes of the tree, lanes): what is added to the potential of each target.
  std::optional<Array> constants;
  /// How far apart, in points, the values of the rows lie, if they are all for the same targets.
  int64_t row_stride = 0;
};

void add_pairs(const PairSum& sum);

}  // namespace treadle::detail::multipole
