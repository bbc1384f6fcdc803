#pragma once

#include "treadle/array/source.hpp"

namespace treadle {

namespace detail {
class BoundOperator;
}

/// An associative way to combine two values, the earlier `a` and the later `b`, with a neutral value.
/// A reduction needs that to be an identity. A scan only hands it out, as the `prev_item` of a first element.
class Operator {
 public:
  /// `lambda(a, b)`. The neutral value is a number, a Scalar, or a Source of one element.
  template <detail::Traceable Lambda>
  Operator(Lambda lambda, Source neutral, Location where = Location())
      : Operator(detail::Callable(std::move(lambda), where), std::move(neutral)) {}
  Operator(detail::Callable lambda, Source neutral);
  /// A snippet with a value, which sees `a` and `b`.
  Operator(const Snippet& snippet, std::vector<Argument> arguments, Source neutral);
  Operator(detail::CodePointer combine, detail::CodePointer neutral)
      : combine_(std::move(combine)), neutral_(std::move(neutral)) {}

  /// These four are commutative, and take numbers and vectors. Minimum and maximum pass NaN on.
  /// They work in the Source's type, or in that of an array that takes their results if it is wider.
  static Operator plus() { return Operator(detail::Operation::add); }
  static Operator times() { return Operator(detail::Operation::multiply); }
  static Operator minimum() { return Operator(detail::Operation::minimum); }
  static Operator maximum() { return Operator(detail::Operation::maximum); }
  /// These three are commutative too. They take booleans, integers and vectors of integers, and work in that type.
  static Operator bitwise_and() { return Operator(detail::Operation::bitwise_and); }
  static Operator bitwise_or() { return Operator(detail::Operation::bitwise_or); }
  static Operator bitwise_xor() { return Operator(detail::Operation::bitwise_xor); }

  /// The same operator with the promise that `a` and `b` may be swapped, which makes reductions faster.
  [[nodiscard]] Operator commutative() const {
    Operator same = *this;
    same.is_commutative_ = true;
    return same;
  }

 private:
  friend class detail::BoundOperator;
  explicit Operator(detail::Operation built_in) : built_in_(built_in), is_commutative_(true) {}

  /// Null for a built-in operator.
  detail::CodePointer combine_, neutral_;
  detail::Operation built_in_{};
  bool is_commutative_ = false;
};

}  // namespace treadle
