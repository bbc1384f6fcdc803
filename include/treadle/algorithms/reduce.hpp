#pragma once

#include <utility>

#include "treadle/algorithms/operator.hpp"
#include "treadle/array/elementwise.hpp"
#include "treadle/core/axes.hpp"

// Reductions combine values in the row-major order of the chosen axes. The result has the other axes, and stays on the
// device. The same call on the same device gives the same bits.
namespace treadle {

/// Combines values in the Source's type. No values give the neutral one.
Array reduce(Source values, const Operator& op, const Axes& axes = {});
/// Gives the results to a Sink of their shape.
void reduce(Source values, const Operator& op, const Axes& axes, const Sink& results);
/// Combines all values, and gives the result to a Sink of one element, at index 0. Being a template, this gives way
/// where the last argument could be either, so `{0}` names an axis.
template <class = void>
void reduce(Source values, const Operator& op, const Sink& result) {
  reduce(std::move(values), op, {}, result);
}

/// The sum and the product. Booleans and integers are widened to 64 bits, as NumPy does.
Array sum(Source values, const Axes& axes = {});
Array prod(Source values, const Axes& axes = {});
/// The arithmetic mean. Booleans and integers give float64. No values give NaN.
Array mean(Source values, const Axes& axes = {});

/// The extremes. They pass NaN on, and throw ValueError if there are no values. Complex numbers go by their real parts
/// first.
Array min(Source values, const Axes& axes = {});
Array max(Source values, const Axes& axes = {});
/// The int64 position of the first NaN, or else of the first extreme, along one axis or among all values.
Array argmin(Source values, const Axes& axis = {});
Array argmax(Source values, const Axes& axis = {});

/// Whether any or all values are not zero, and how many are not, as an int64.
Array any(Source values, const Axes& axes = {});
Array all(Source values, const Axes& axes = {});
Array count_nonzero(Source values, const Axes& axes = {});

/// The sums of products over the last axis of `a` and the last but one, or only, axis of `b`, as in NumPy.
Array dot(Source a, Source b);
/// The sum of the products of all values, with `a` conjugated. The sizes must be equal.
Array vdot(Source a, Source b);

namespace linalg {
/// (Σ|x|^ord)^(1/ord). An `ord` of 0 counts the values that are not zero, and the infinities give the largest and
/// smallest |x|. The result is real, and float64 for booleans and integers.
Array vector_norm(Source values, double ord = 2, const Axes& axes = {});
/// Axes come after `ord`.
Array vector_norm(Source values, std::initializer_list<int> axes) = delete;
}  // namespace linalg

/// Combines, for each k, the values from `offsets[k]` up to `offsets[k + 1]`, counted in row-major order. An empty
/// segment gives the neutral value. Offsets that fall or lie outside the values raise IndexError at the next
/// synchronisation.
Array segmented_reduce(Source values, Source offsets, const Operator& op = Operator::plus());
void segmented_reduce(Source values, Source offsets, const Operator& op, const Sink& results);

/// One key and total for each run. Both arrays have the input's length; their elements from `count` on are unspecified.
struct ReducedRuns {
  /// Waits for the count, and gives views of the runs' keys and totals.
  std::pair<Array, Array> trimmed() const;

  Array keys, totals;
  /// An int64 of no axes.
  Array count;
};

/// Combines the values of each run of equal keys, in row-major order. The values broadcast to the keys' shape.
ReducedRuns reduce_by_key(Source keys, Source values, const Operator& op = Operator::plus());
/// Gives each run's key and total to Sinks of one axis and the input's length, and returns the count.
Array reduce_by_key(Source keys, Source values, const Operator& op, const Sink& run_keys, const Sink& totals);

/// A map-reduce in OpenCL C. All its snippets see the parameters.
class Reduction {
 public:
  /// The type of the result, and the snippets.
  struct Definition {
    DType dtype;
    Declaration parameters;
    /// The value at `i`.
    std::string map = "in[i]";
    /// The value of `a` and then `b`.
    std::string combine = "a + b";
    /// An identity of `combine`.
    std::string neutral = "0";
    /// A promise that `a` and `b` may be swapped, which is faster.
    bool commutative = false;
    SnippetOptions options;
  };

  explicit Reduction(const Definition& definition);

  /// Reduces over the flat indices of the first array.
  template <class... Arguments>
  Array operator()(Arguments&&... arguments) const {
    return detail::call_with(*this, std::forward<Arguments>(arguments)...);
  }
  /// The same for a list of arguments.
  Array call(std::span<Argument> arguments) const;

  /// The same reduction over other indices, as for Elementwise.
  Reduction over(const Range& range) const { return {state_, range}; }
  Reduction over_slice(const Slice& slice) const { return {state_, slice}; }

 private:
  struct State;
  Reduction(std::shared_ptr<const State> state, detail::Indices indices)
      : state_(std::move(state)), indices_(indices) {}

  std::shared_ptr<const State> state_;
  detail::Indices indices_;
};

}  // namespace treadle
