#pragma once

#include "array/bound_snippet.hpp"
#include "array/call.hpp"
#include "treadle/algorithms/operator.hpp"

namespace treadle::detail {

/// Traces the combination of an earlier and a later value.
using Combine = std::function<Value(const Value&, const Value&)>;

/// An Operator in a call, for values of one type.
class BoundOperator {
 public:
  BoundOperator(Call& call, const Operator& op, DType dtype);

  /// The values, in the type of an array that takes the results of built-in arithmetic, if that type is wider.
  static CodePointer widened(Source values, const Operator& op, const Sink& sink);
  static DType working_type(DType values, const Operator& op, const Sink& sink);
  static bool is_built_in(const Operator& op) { return !op.combine_; }
  static bool commutes(const Operator& op) { return op.is_commutative_; }

  // While tracing.
  Value operator()(const Value& a, const Value& b) const { return across(a, b, false); }
  /// `b` alone if a segment starts within it.
  Value across(const Value& a, const Value& b, const Value& is_boundary) const;
  Value neutral() const;

  const DType dtype;
  const bool is_commutative;

 private:
  const Operator& op_;
  Port combine_, neutral_;
  Scalar neutral_value_;
  Call::ScalarArgument neutral_argument_{};
};

/// The type in which NumPy sums values of this one.
DType sum_type(DType dtype);

/// The operator of a Reduction or Scan.
struct OperatorSnippets {
  OperatorSnippets(DType dtype, const Declaration& parameters, const std::string& combine, const std::string& neutral,
                   const std::shared_ptr<const CUnit>& preamble, const std::string& label);

  SnippetPointer combine, neutral;
};

/// Those snippets with a call's arguments.
class SnippetOperator {
 public:
  SnippetOperator(const OperatorSnippets& snippets, std::span<Argument> arguments)
      : combine_(snippets.combine, arguments, false, nullptr, BoundSnippet::operator_inputs),
        neutral_(snippets.neutral, arguments, false, nullptr) {}

  Operator get() const { return {borrow(combine_), borrow(neutral_)}; }

 private:
  BoundSnippet combine_, neutral_;
};

}  // namespace treadle::detail
