#pragma once

#include "treadle/algorithms/lists.hpp"

namespace treadle::detail {

/// The lists of a builder, checked. A *leader* is a list that has counts of its own.
class ListLayout {
 public:
  ListLayout(std::string label, std::vector<ListDefinition> lists);

  int size() const { return static_cast<int>(lists_.size()); }
  const ListDefinition& operator[](int list) const { return lists_[list]; }
  /// The list itself, or the one whose counts it shares.
  int leader_of(int list) const { return leader_of_[list]; }
  bool is_leader(int list) const { return leader_of(list) == list; }
  /// Throws ValueError if there is no such list.
  int find(std::string_view name) const;

  /// The operation's name in errors.
  const std::string label;

 private:
  std::vector<ListDefinition> lists_;
  std::vector<int> leader_of_;
};

}  // namespace treadle::detail
