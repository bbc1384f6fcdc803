#pragma once

#include "fmm/operators.hpp"

namespace treadle::detail::multipole {

/// Boxes above this level all touch each other, and have no expansions.
inline constexpr int first_far_level = 2;

/// The expansions of one level are a matrix, with a row for each box and set of weights.
///
/// Each box keeps them in a frame that is reflected so as to make it child 0. So one matrix serves all boxes of a level
/// in each translation, and the permutations that reflections make of the nodes move into gathers.
struct Level {
  int64_t first_box, box_count;
  /// The boxes, and idle ones that spare the matrix product its variants for awkward shapes.
  int64_t padded_count;
  /// Where the matrix starts in an array of all expansions, for each set.
  int64_t offset;
  double half_width;
  std::shared_ptr<const Operators> operators;
  /// From and to the level above, if that has expansions.
  std::shared_ptr<const Array> transfer;
};

/// All that the expansions of a plan need besides its tree and lists.
struct Levels {
  Levels(const Problem& problem, const Accuracy& accuracy, const tree::Tree& tree, const tree::Traversal& traversal);

  const Level& operator[](int level) const { return levels[level - first_far_level]; }

  std::vector<Level> levels;
  /// The numbers in all expansions, for each set.
  int64_t size = 0;
  /// The nodes of all boxes, with no values yet.
  Clusters inner, outer;
  /// For each box, its number as a child; and the box of its list 2 in each slot of Offsets, or -1.
  Array child_numbers, partners;
  /// Particles are cheaper than nodes where they are fewer. So in list 3 a box gives either its nodes or its sources,
  /// and in list 4 it receives at its nodes or at its targets. These counts are 0 for whichever it does not use.
  Array list3_nodes, list3_sources, list4_nodes, list4_targets;
  /// 0, 1, 2 and so on, for lists in which each box has only itself.
  Array counting;
};

}  // namespace treadle::detail::multipole
