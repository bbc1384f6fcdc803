#pragma once

#include "lang/trace.hpp"
#include "treadle/lang/snippet.hpp"

namespace treadle::detail {

/// A snippet, with all that can be learnt from its text alone.
struct SnippetState {
  /// Parameters with `hidden` names take their arguments, but the code means the algorithm's values by those names.
  SnippetState(DType result, Declaration declaration, std::string code, std::shared_ptr<const CUnit> preamble,
               std::string label, std::string role, std::initializer_list<std::string_view> hidden = {});

  struct Parameter : Declared {
    bool is_mentioned;
    CArrayUse use;
  };

  /// What algorithms offer to snippets, unless a parameter has the name.
  enum Offer : uint8_t { i, n, N, start, stop, step, item, prev_item, last_item, a, b, across_seg_boundary };
  static constexpr std::string_view offer_names[] = {
      "i", "n", "N", "start", "stop", "step", "item", "prev_item", "last_item", "a", "b", "across_seg_boundary"};
  bool asks_for(Offer offer) const { return (offers_taken >> offer & 1) != 0; }

  DType result;
  std::vector<Parameter> parameters;
  std::shared_ptr<const CBody> body;
  /// What errors call the operation, and this piece of it.
  std::string label, role;
  Key key;
  uint32_t offers_taken = 0;
  /// Whether one run may take long.
  bool loops;
};

inline std::shared_ptr<const CUnit> preamble_of(const SnippetOptions& options) {
  return std::make_shared<const CUnit>(options.preamble, options.options);
}
inline std::string label_of(const SnippetOptions& options, const char* otherwise) {
  return options.name.empty() ? otherwise : options.name;
}

/// One argument of a call to a snippet.
struct CArgument {
  std::string name;
  /// A value, or an address.
  Value value;
  bool is_written = false;
  /// Set if the address is that of the element `name[i]`.
  std::optional<CElement> element;
  bool is_read = true;
};

/// Traces a call, with the result type `result` if the code has a value.
Value call_snippet(const SnippetState& snippet, DType result, std::vector<CArgument> arguments, Location where);

/// Whether an array of `actual` may be passed for a parameter declared as `declared`.
bool is_passable(DType actual, DType declared);

/// The address of a new variable that tells C code its place in the grid. Axis 0 is the frame's last one if `reversed`.
Value grid_point(bool reversed, Location where, const std::vector<Value>& offset = {});
DType grid_point_type();
inline constexpr int max_c_grid_rank = 8;

}  // namespace treadle::detail
