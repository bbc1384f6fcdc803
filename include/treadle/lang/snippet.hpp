#pragma once

#include <memory>
#include <string>

#include "treadle/lang/declaration.hpp"
#include "treadle/lang/detail/callable.hpp"

namespace treadle {

namespace detail {
struct SnippetState;
}

/// What goes with C code besides its own text.
struct SnippetOptions {
  /// The name in errors and profiles.
  std::string name;
  /// Code at file scope: functions, types and macros.
  std::string preamble;
  /// Compiler options: -D, -U, -I and -cl-fast-relaxed-math.
  std::vector<std::string> options;
};

/// A piece of OpenCL C with declared parameters. Traced code can call it, and Sources and Sinks can be made of it.
class Snippet {
 public:
  /// Statements. The last semicolon is optional.
  Snippet(Declaration parameters, std::string statements, const SnippetOptions& options = {},
          Location where = Location())
      : Snippet(DType(), std::move(parameters), std::move(statements), options, where) {}
  /// An expression, or statements that `return`, with a value of type `result`.
  Snippet(DType result, Declaration parameters, std::string code, const SnippetOptions& options = {},
          Location where = Location());

  /// Calls it from traced code, with a value for each scalar and a contiguous View for each array.
  template <class... Arguments>
  Value operator()(Arguments&&... arguments) const {
    return call({detail::Traced(std::forward<Arguments>(arguments), where_)...});
  }
  Value call(const std::vector<detail::Traced>& arguments) const;

  const std::shared_ptr<const detail::SnippetState>& state() const { return state_; }

 private:
  std::shared_ptr<const detail::SnippetState> state_;
  Location where_;
};

}  // namespace treadle
