#pragma once

#include "treadle/array/source.hpp"

namespace treadle {

/// Whether a value `a` must come before a value `b`, as a bool. It must be a strict weak order, as `<` is for numbers
/// other than NaN.
class Comparison {
 public:
  /// `lambda(a, b)`.
  template <detail::Traceable Lambda>
  Comparison(Lambda lambda, Location where = Location()) : Comparison(detail::Callable(std::move(lambda), where)) {}
  explicit Comparison(detail::Callable lambda);
  /// A snippet with a value, which sees `a` and `b`.
  Comparison(const Snippet& snippet, std::vector<Argument> arguments);

  const detail::CodePointer& code() const { return code_; }

 private:
  detail::CodePointer code_;
};

/// Sorts values of any type along an axis, stably. If `less` is no strict weak order, each result is still some value
/// of its line, but values may be repeated and others lost.
[[nodiscard]] Array merge_sort(Source values, const Comparison& less, int axis = -1);
/// The Sink has the shape of the values, and may be the array that is sorted.
void merge_sort(Source values, const Comparison& less, const Sink& output, int axis = -1);

}  // namespace treadle
