#pragma once

#include <array>
#include <optional>

#include "treadle/array/array.hpp"

// Quadtrees and octrees over particles. Boxes are numbered level by level from the root, 0, and in Morton order within
// a level. Numbers of boxes and of particles are int32. Arrays are contiguous unless their comments say otherwise.
namespace treadle::tree {

/// Which boxes are split.
enum class Mode : uint8_t {
  /// A box is split if it is too full.
  adaptive,
  /// All boxes of a level are split if one is too full.
  uniform,
  /// Boxes are also split until touching leaves, empty ones included, differ by at most one level.
  level_restricted,
};

/// How far a particle with a radius may reach from the centre of a box of half-width h, and still descend into it.
enum class StickOut : uint8_t {
  /// (1 + stick_out_factor) h along each axis.
  cube,
  /// √d (1 + stick_out_factor) h, by Euclidean distance.
  ball,
};

/// The particles besides the sources, and when boxes are split.
struct Options {
  /// Of shape (m, d). Without them, the sources serve as both sets, and count once.
  std::optional<Array> targets;
  /// One for each particle. A particle that sticks too far out of a child is owned by the parent.
  std::optional<Array> source_radii, target_radii;
  /// Integers that say how much each particle counts towards `leaf_limit`; by default 1.
  std::optional<Array> source_weights, target_weights;
  /// A box is too full if more particles than this could descend from it, unless they all coincide.
  int64_t leaf_limit = 32;
  Mode mode = Mode::adaptive;
  /// How far particles with radii may reach; see StickOut.
  double stick_out_factor = 0.25;
  StickOut stick_out = StickOut::cube;
  /// No box is deeper than this level, nor than 52 (23 for float32).
  int max_level = 52;
  /// No box but the root has a shorter side. So two points that are closer than this lie in touching leaves.
  double min_box_extent = 0;
  /// The root's side is at least this. Trees over moving points can so keep the sizes of their boxes.
  double min_root_extent = 0;
};

/// One set of particles in tree order, in which a box's range holds its own particles and then its children's ranges.
struct Particles {
  /// The number of particles.
  int64_t size() const { return user_ids.size(); }

  /// Of shape (n, d), with each axis dense: `points.transpose()` is contiguous.
  Array points;
  /// If the tree was given any for this set.
  std::optional<Array> radii;
  /// `in_tree_order[i] = in_user_order[user_ids[i]]`, and `in_user_order[j] = in_tree_order[sorted_ids[j]]`.
  Array user_ids, sorted_ids;
  /// For each box: where its range starts, how many particles it owns, and how many it and its descendants own.
  Array box_starts, own_counts, cumulative_counts;
};

/// The bits of Tree::flags. "Below" means owned by a proper descendant.
inline constexpr int owns_sources = 1, owns_targets = 2, sources_below = 4, targets_below = 8;

/// An axis-aligned box on the host. In two dimensions the last coordinates are 0.
struct BoundingBox {
  std::array<double, 3> low{}, high{};
};

/// The boxes and their particles, as `build` makes them.
struct Tree {
  /// 2 or 3.
  int ndim() const { return static_cast<int>(centers.shape(1)); }
  /// That of coordinates, radii and centres: float32 or float64.
  DType dtype() const { return centers.dtype(); }
  /// Where its arrays are.
  Device device() const { return centers.device(); }
  /// Both count the root.
  int64_t box_count() const { return level_starts.back(); }
  int level_count() const { return static_cast<int>(level_starts.size()) - 1; }
  /// Half the side of the boxes of a level.
  double half_width(int level) const { return root_extent / static_cast<double>(int64_t{2} << level); }

  /// The root's side and its cube. That side and the low corner are exact in dtype().
  double root_extent = 1;
  BoundingBox bounding_box;
  /// That of the Options.
  double stick_out_factor = 0;
  /// Level l has the boxes from `level_starts[l]` up to `level_starts[l + 1]`.
  std::vector<int64_t> level_starts;

  /// Of shape (boxes, d): `bounding_box.low + (2 * cells + 1) * half_width(level)`, rounded once.
  Array centers;
  /// Of shape (boxes, d): int64 positions in the grid of the box's level, from 0 up to 2^level.
  Array cells;
  /// int32 for each box. The root is its own parent.
  Array levels, parents, flags;
  /// Of shape (boxes, 2^d), with 0 for none. A child's number has the lowest bit of each axis of its cell, x highest.
  Array children;
  /// Of shape (boxes, 2), for depth-first walks without a stack: the next box, and the next that is no descendant.
  /// After the last box comes 0.
  Array successors;

  /// If `sources_are_targets`, these share their arrays.
  Particles sources, targets;
  bool sources_are_targets = true;
};

/// Builds the tree over sources of shape (n, 2) or (n, 3), on their device. It is float32 if all points are, and else
/// float64. It waits for the device once for each level. Throws ValueError for coordinates that are not finite, for
/// negative radii or weights, and for 2^31 - 1 or more particles or boxes.
Tree build(const Array& sources, const Options& options = {});

}  // namespace treadle::tree
