#pragma once

#include "treadle/tree/tree.hpp"

// The interaction lists of the fast multipole method. Boxes touch if their closed cubes meet, so a box touches itself,
// its ancestors and its descendants. Colleagues are other touching boxes of the same level.
namespace treadle::tree {

/// Some of a tree's boxes.
struct BoxSet {
  /// The number of boxes.
  int64_t size() const { return level_starts.back(); }

  /// int32, ascending.
  Array boxes;
  /// Those of level l are `boxes[level_starts[l]:level_starts[l + 1]]`.
  std::vector<int64_t> level_starts;
};

/// Row k has the int32 numbers `lists[starts[k]:starts[k + 1]]`, in an order that repeats. The starts are int64.
struct Rows {
  Array starts, lists;
};

/// Between them, the lists cover each pair of a source and a target once. Their rows are the boxes that receive, and
/// their members the boxes that give.
struct Traversal {
  /// The boxes that own sources, and those that own targets.
  BoxSet source_boxes, target_boxes;
  /// The boxes with sources below them.
  BoxSet source_ancestors;
  /// The boxes that own targets or have some below them.
  BoxSet targets_and_ancestors;

  /// For each of `target_boxes`, the source boxes that touch it. Their own sources act directly.
  Rows list1;
  /// For each of `targets_and_ancestors`, the children of its parent's colleagues that do not touch it, whether or not
  /// they hold sources. Their multipoles become local expansions.
  Rows list2;
  /// For each of `target_boxes`, smaller boxes whose multipoles are evaluated at its own targets.
  Rows list3;
  /// For each of `targets_and_ancestors`, larger source boxes whose own sources go into its local expansion.
  Rows list4;
  /// For each of `target_boxes`, smaller and larger source boxes that do not touch it, but that radii bring too close
  /// for an expansion. Their own sources act directly. All rows are empty without radii, or once merged.
  Rows list3_close, list4_close;

  /// Of shape (boxes, 3^d): the box of the same level at each offset from (-1, -1, -1) to (1, 1, 1), x slowest, or -1.
  /// The middle one is the box itself, and the others are its colleagues.
  Array neighbors;
};

/// How the lists are grouped.
struct TraversalOptions {
  /// Puts the members of both close lists into list 1.
  bool merge_close_lists = false;
};

/// Finds a tree's interaction lists. It waits for the device once.
Traversal traverse(const Tree& tree, const TraversalOptions& options = {});

}  // namespace treadle::tree
