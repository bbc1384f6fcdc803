#pragma once

#include "treadle/algorithms/operator.hpp"
#include "treadle/array/elementwise.hpp"

// Reductions take their Source in row-major order and give an array of no axes, which stays on the device.
// The same call on the same device gives the same bits.
namespace treadle {

/// Combines all values, in the Source's type. No values give the neutral one.
Array reduce(Source values, const Operator& op);
/// Gives the result to a Sink of one element, at index 0.
void reduce(Source values, const Operator& op, const Sink& result);

/// Booleans and integers are widened to 64 bits, as NumPy does.
Array sum(Source values);
Array prod(Source values);
/// These pass NaN on, and throw ValueError if there are no values.
Array min(Source values);
Array max(Source values);
/// The sum of the products of two arrays of one axis.
Array dot(Array a, Array b);
/// The same with `a` conjugated, for arrays of any shape and equal size.
Array vdot(Array a, Array b);

/// A map-reduce in OpenCL C. All its snippets see the parameters.
class Reduction {
 public:
  struct Definition {
    DType dtype;
    Declaration parameters;
    /// The value at `i`.
    std::string map = "in[i]";
    /// The value of `a` and then `b`.
    std::string combine = "a + b";
    std::string neutral = "0";
    bool commutative = false;
    SnippetOptions options;
  };

  explicit Reduction(const Definition& definition);

  /// Reduces over the flat indices of the first array.
  template <class... Arguments>
  Array operator()(Arguments&&... arguments) const {
    return detail::call_with(*this, std::forward<Arguments>(arguments)...);
  }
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
