#pragma once

#include "treadle/tree/traversal.hpp"

// What can be found from a tree, but is not kept in it.
namespace treadle::tree {

/// The int32 number of the box that owns each particle, in tree order.
Array owning_boxes(const Particles& particles);

/// The corners of a bounding box for each box. Both have the shape (boxes, d).
struct Bounds {
  Array low, high;
};

/// The least x - r and the greatest x + r over each box's whole range, in one of the tree's sets of particles. An empty
/// range gives +∞ and -∞.
Bounds tight_bounds(const Tree& tree, const Particles& particles);

/// List 3 once for each level, with only the members of that level. All share one array of `lists`.
std::vector<Rows> list3_by_level(const Tree& tree, const Traversal& traversal);

// A ball has a centre, which may lie outside the root, and a radius in the maximum norm. It meets a leaf whose centre
// is no further away than its radius plus the leaf's half-width. `centers` has the shape (n, d), and `radii` (n,) or
// (). These three wait for the device, and throw ValueError for a centre that is not finite or a radius that is
// negative.

/// For each ball, the leaves that it meets, in depth-first order.
Rows leaves_by_ball(const Tree& tree, const Array& centers, const Array& radii);
/// For each box, the balls that meet it, ascending. Only leaves have any.
Rows balls_by_leaf(const Tree& tree, const Array& centers, const Array& radii);
/// For each box, the greatest distance from its centre to that of a ball that meets it, or 0.
Array greatest_ball_distances(const Tree& tree, const Array& centers, const Array& radii);

}  // namespace treadle::tree
