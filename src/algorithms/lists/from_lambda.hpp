#pragma once

#include "algorithms/lists/layout.hpp"
#include "array/bound_arguments.hpp"

// A generator is traced once for both passes, into a Routine that depends only on the names and types of the lists.
// Each pass puts its own code in the place of that routine's appends.
namespace treadle::detail {

/// An append loads whether there is a slot for it, and if so stores its item. Both addresses are parameters.
class Appends {
 public:
  /// Adds those parameters to the generator's trace, where they must follow the object's number.
  explicit Appends(const ListLayout& layout);

  void append(std::string_view name, const std::function<Value()>& value, Location where) const;

 private:
  struct Addresses {
    Value has_slot, item;
  };

  const ListLayout& layout_;
  std::vector<Addresses> lists_;
};

Lists build_lists(const ListLayout& layout, int64_t objects, const ListOptions& options, const BoundRoutine& generator);

}  // namespace treadle::detail
