#pragma once

#include <variant>

#include "treadle/array/source.hpp"

namespace treadle {

/// Gives each value of a Source to a Sink. The Source is broadcast to the shape of a Sink that has one.
/// Where the Sink overwrites what the Source reads, the Source sees the old elements.
void evaluate(Source values, const Sink& output);

/// A new array of a Source's values.
Array evaluate(Source values);

namespace detail {
void for_each(const Range& range, const Callable& lambda);

/// Which indices a snippet runs over: all those of its first array, a range, or a slice of that array.
using Indices = std::variant<std::monostate, Range, Slice>;
}  // namespace detail

/// Runs `lambda(i)` for each integer of a range, in any order.
template <detail::Traceable Lambda>
void for_each(const Range& range, Lambda lambda, Location where = Location()) {
  detail::for_each(range, detail::Callable(std::move(lambda), where));
}

/// OpenCL C statements that run once for each index `i`, in any order. `TREADLE_CONTINUE;` skips an element.
class Elementwise {
 public:
  /// The statements see the parameters, `i` and `n`.
  Elementwise(Declaration parameters, std::string statements, const SnippetOptions& options = {});

  /// Runs over the flat indices of the first array, whose size is `n`.
  template <class... Arguments>
  void operator()(Arguments&&... arguments) const {
    detail::call_with(*this, std::forward<Arguments>(arguments)...);
  }
  /// The same for a list of arguments, which it consumes.
  void call(std::span<Argument> arguments) const;

  /// The same statements over other indices. They see `start`, `stop` and `step` instead of `n`.
  Elementwise over(const Range& range) const { return {snippet_, range}; }
  /// The slice is resolved against the size of the first array.
  Elementwise over_slice(const Slice& slice) const { return {snippet_, slice}; }

 private:
  Elementwise(std::shared_ptr<const detail::SnippetState> snippet, detail::Indices indices)
      : snippet_(std::move(snippet)), indices_(indices) {}

  std::shared_ptr<const detail::SnippetState> snippet_;
  detail::Indices indices_;
};

}  // namespace treadle
