#pragma once

#include "array/stored.hpp"
#include "lang/trace.hpp"

namespace treadle::detail {

/// A per-element lambda as a Routine, whose last parameters stand for the arrays and numbers that it captured.
struct BoundRoutine {
  /// An array, whose address is the parameter at this position, or else a number.
  struct Captured {
    StoredPointer array;
    Scalar scalar;
    size_t parameter = 0;
  };

  /// Adds what it captured to a call. `indices` are those that its own index takes, if it has one, and `role` names it
  /// in errors.
  void bind_captured(Call& call, const Binding& binding, const Range* indices, std::string_view role) const;
  /// The values of its last parameters.
  std::vector<Value> take_captured(Cursor& cursor) const;

  std::shared_ptr<const Routine> routine;
  std::vector<Captured> captured;
};

/// Lets a front end that can tell what a lambda captures keep the lambda's traces.
struct BoundArguments {
  virtual ~BoundArguments() = default;

  /// The lambda for these inputs, with what it captures now. If `is_indexed`, the first input is its own index.
  virtual BoundRoutine routine_for(const char* name, std::span<const DType> inputs, bool is_indexed) const = 0;
};

/// Traces a lambda of values of these types. If `is_indexed`, the first is its own index.
BoundRoutine trace_closure(const Callable& lambda, const char* name, std::span<const DType> types,
                           bool is_indexed = false);

/// Adds the first parameters of such a Routine.
std::vector<Traced> input_parameters(Trace& trace, std::span<const DType> inputs, bool is_indexed);

}  // namespace treadle::detail
