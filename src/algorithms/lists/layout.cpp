#include "algorithms/lists/layout.hpp"

#include "core/fail.hpp"
#include "core/names.hpp"

namespace treadle::detail {

ListLayout::ListLayout(std::string label, std::vector<ListDefinition> lists)
    : label(std::move(label)), lists_(std::move(lists)) {
  if (lists_.empty()) fail<ValueError>("{}: there are no lists; define at least one", this->label);
  for (int k = 0; k < size(); ++k) {
    const ListDefinition& list = lists_[k];
    if (!is_identifier(list.name) || find(list.name) != k) {
      fail<ValueError>("{}: the name '{}' is no identifier, or is used twice; rename the list", this->label, list.name);
    }
    if (!list.dtype || list.dtype.kind() == Kind::array) {
      fail<TypeError>("{}: the list '{}' has {}; give it a number, a vector or a struct", this->label, list.name,
                      list.dtype);
    }
    leader_of_.push_back(list.shares_counts_with.empty() ? k : find(list.shares_counts_with));
    const ListDefinition& leader = lists_[leader_of(k)];
    if (!leader.shares_counts_with.empty()) {
      fail<ValueError>("{}: '{}' cannot share the counts of '{}', which has none of its own; name a list that has",
                       this->label, list.name, leader.name);
    }
    if (list.eliminate_empty && !leader.eliminate_empty) {
      fail<ValueError>("{}: '{}' has the starts of '{}', so set eliminate_empty there", this->label, list.name,
                       leader.name);
    }
  }
}

int ListLayout::find(std::string_view name) const {
  std::string names;
  for (int k = 0; k < size(); ++k) {
    if (lists_[k].name == name) return k;
    names += fmt::format("{}'{}'", k == 0 ? "" : ", ", lists_[k].name);
  }
  fail<ValueError>("{}: there is no list '{}'; the lists are {}", label, name, names);
}

}  // namespace treadle::detail
