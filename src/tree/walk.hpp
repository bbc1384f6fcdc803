#pragma once

#include "treadle/tree/traversal.hpp"

// The walks that find the interaction lists. A tree may have only some ten thousand boxes, so each box's work is shared
// by one work-item for each slot around it.
namespace treadle::tree {

/// The rows of the table of counts: the box sets, and then the lists. The close lists come last, so that they can be
/// left out.
struct Part {
  static constexpr int source_boxes = 0, target_boxes = 1, source_ancestors = 2, targets_and_ancestors = 3;
  static constexpr int list1 = 4, list2 = 5, list3 = 6, list4 = 7, list3_close = 8, list4_close = 9;
  static constexpr int first_list = list1, count = 10;
};

/// Traversal::neighbors.
Array find_neighbors(const Tree& tree);

class ListWalk {
 public:
  /// Without `has_close_lists`, their members go to list 1.
  ListWalk(const Tree& tree, const Array& neighbors, bool has_close_lists);

  /// How many items each part has for each box, as int64, part by part. A 0 follows.
  Array count() const;
  /// Stores the members of the lists, given the sums of those counts.
  void fill(const Array& offsets, const Array& items) const { walk(offsets, items); }

 private:
  /// It counts if `offsets` is empty.
  void walk(const Array& offsets, const Array& items) const;

  const Tree& tree_;
  const Array& neighbors_;
  int parts_;
  /// See least_far_gaps.
  Array far_gaps_;
  /// For each list, box and slot: first its number of members, and then how many the earlier slots have.
  Array shares_;
};

}  // namespace treadle::tree
