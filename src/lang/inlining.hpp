#pragma once

#include "lang/trace.hpp"

// Tracing a finished routine again, so that what it takes for an array in memory can be any code.
namespace treadle::detail {

/// What stands behind a contiguous View that is a routine's parameter.
struct Redirection {
  struct Element {
    Value flat;
    /// One index for each axis, if the routine gave them.
    std::vector<Value> position;
  };

  /// For errors.
  std::string name;
  /// Where an element is, if it is in memory at all. Otherwise it can only be loaded, or stored as a whole.
  std::function<Value(const Element&)> address;
  std::function<Value(const Element&)> load;
  std::function<void(const Element&, const Value&)> store;
  /// Runs after each store through `address`.
  std::function<void()> note_store;
};

/// One parameter of a routine: a value, or the address of a redirected View.
struct InlinedArgument {
  Value value;
  const Redirection* array = nullptr;
};

/// Adds what a routine does to the current trace, and returns its result.
Value inline_routine(const Routine& routine, const std::vector<InlinedArgument>& arguments);

/// For an Op::offset from a View that is a parameter: the node of its flat index, or of its index along each axis.
/// Empty if the address came about in another way.
std::vector<int> index_nodes(const Routine& routine, const Node& offset);

/// Whether a routine may load, through the address that is this parameter, what it has stored there.
bool may_read_back(const Routine& routine, size_t parameter);

/// Whether a routine may end before its last statement.
bool may_leave(const Routine& routine);

}  // namespace treadle::detail
