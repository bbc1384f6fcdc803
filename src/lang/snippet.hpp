#pragma once

#include "lang/trace.hpp"
#include "treadle/lang/snippet.hpp"

namespace treadle::detail {

/// A snippet, with all that can be learnt from its text alone.
struct SnippetState {
  SnippetState(DType result, Declaration declaration, std::string code, std::shared_ptr<const CUnit> preamble,
               std::string label, std::string role);

  struct Parameter : Declared {
    bool is_mentioned;
    CArrayUse use;
  };

  /// Whether the code means the algorithm's `name`, such as `n` or `item`, rather than a parameter of its own.
  bool asks_for(std::string_view name) const;

  DType result;
  std::vector<Parameter> parameters;
  std::shared_ptr<const CBody> body;
  /// What errors call the operation, and this piece of it.
  std::string label, role;
  Key key;
};

/// One argument of a call to a snippet.
struct CArgument {
  std::string name;
  /// A value, or an address.
  Value value;
  bool is_written = false;
  /// Set if the address is that of the element `name[i]`.
  std::optional<CElement> element;
};

/// Traces a call, with the result type `result` if the code has a value.
Value call_snippet(const SnippetState& snippet, DType result, std::vector<CArgument> arguments, Location where);

/// Whether an array of `actual` may be passed for a parameter declared as `declared`.
bool is_passable(DType actual, DType declared);

/// The address of a new variable that tells C code its place in the grid. Axis 0 is the frame's last one if `reversed`.
Value grid_point(bool reversed, Location where);
inline constexpr int max_c_grid_rank = 8;

}  // namespace treadle::detail
