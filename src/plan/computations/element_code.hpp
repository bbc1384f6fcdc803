#pragma once

#include "array/bound_arguments.hpp"
#include "plan/computations/signature.hpp"

namespace treadle::detail {

/// The lambda of a transformation or pure-parallel computation, traced over one index space as if all its arrays were
/// in memory. The routine takes the flat index, the index along each axis, the signature's parameters, and then what
/// the lambda captured.
struct ElementCode {
  /// What it does with one parameter.
  struct Use {
    /// Among the routine's parameters.
    size_t position = 0;
    bool is_read = false, is_written = false;
    /// Whether it touches only the element at its own index, and whether it always stores the whole of that.
    bool at_own_index = true, overwrites = false;
    /// Whether it needs one array in memory, as it may load what it has stored elsewhere than at its own index.
    bool reads_back = false;
  };

  /// Throws TypeError if the lambda reads an output or writes an input.
  ElementCode(Signature parameters, const Callable& lambda, Shape shape, std::string_view label);

  Signature signature;
  Shape space;
  BoundRoutine bound;
  std::vector<Use> uses;
};

/// The code with a connection for each parameter but the `connector`. If that is an output, the result is a Source of
/// what is stored there. Otherwise it is a Sink, whose value is what is loaded from there, if there is a connector.
CodePointer fuse(std::shared_ptr<const ElementCode> code, std::vector<Connection> connections,
                 std::optional<size_t> connector);

/// Adds the arrays that a Sink may write, where that is an array or comes from `fuse`. False for other Sinks.
bool find_written_arrays(const CodePointer& sink, std::vector<StoredPointer>& arrays);

}  // namespace treadle::detail
