#pragma once

#include "algorithms/axes/lines.hpp"
#include "algorithms/axes/order.hpp"
#include "algorithms/reduce/formula.hpp"
#include "treadle/algorithms/operator.hpp"

namespace treadle::detail {

/// A reduction over axes, as passes that each shorten the lines along one run of neighbouring axes.
class ReducePlan {
 public:
  /// Whether the reduced axes may be walked in another order than their own.
  enum class Order { any, kept };

  /// Checks the axes.
  ReducePlan(std::string_view label, CodePointer values, const Axes& axes, Order order = Order::any);

  /// The values, with their axes in the order of memory. Each of the `map`s replaces them.
  const Code& values() const { return *values_; }
  void map(Formula formula);
  void convert(DType dtype);
  /// The number of values in each result.
  int64_t length() const { return length_; }
  /// The lines of the flat indices of values(), if the reduced axes are neighbours there.
  Lines lines() const;
  /// Throws ValueError if the length is 0.
  void require_values() const;

  /// The results, after `finish` if there is one.
  Array run(const Operator& op, const Formula* finish = nullptr) const;
  void run_into(const Operator& op, const CodePointer& sink) const;

 private:
  /// Gives the results' Sink, once their device is known.
  using Target = std::function<CodePointer(Device)>;

  void run_passes(const Operator& op, const Target& target) const;
  /// The extents of values(), merged so that kept and reduced ones alternate. The first and last are kept ones.
  Shape alternating_extents() const;

  std::string_view label_;
  CodePointer values_;
  Shape result_shape_;
  /// The reduced axes of values(), and the order that the results' axes have there.
  AxisList reduced_, result_order_;
  int64_t length_ = 1, results_ = 1;
};

}  // namespace treadle::detail
