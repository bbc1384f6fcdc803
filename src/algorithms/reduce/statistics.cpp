// NumPy's reductions that add or multiply.

#include <cmath>

#include "algorithms/operator.hpp"
#include "algorithms/reduce/plan.hpp"
#include "core/fail.hpp"
#include "core/promotion.hpp"
#include "treadle/algorithms/reduce.hpp"

namespace treadle {

using detail::Formula;
using detail::ReducePlan;
using Terms = Formula::Terms;

namespace {

ReducePlan plan_of_numbers(std::string_view label, Source values, const Axes& axes) {
  if (!values.dtype().is_number()) {
    detail::fail<TypeError>("{}: the values are {}; they must be numbers", label, values.dtype());
  }
  return {label, std::move(values).code(), axes};
}

ReducePlan plan_of_floats(std::string_view label, Source values, const Axes& axes) {
  ReducePlan plan = plan_of_numbers(label, std::move(values), axes);
  if (!plan.values().dtype.is_floating()) plan.convert(float64);
  return plan;
}

Array reduce_widened(std::string_view label, Source values, const Operator& op, const Axes& axes) {
  ReducePlan plan(label, std::move(values).code(), axes);
  plan.convert(detail::sum_type(plan.values().dtype));
  return plan.run(op);
}

Value same(Terms x, const Value& /*flat*/) { return x[0]; }
Value is_nonzero(Terms x, const Value& /*flat*/) { return x[0] != 0; }
Value magnitude(Terms x, const Value& /*flat*/) { return abs(x[0]); }

/// Reduces `before` of each value, and gives `after` of each total.
Array reduce_between(ReducePlan plan, Formula before, const Operator& op, const Formula& after) {
  plan.map(std::move(before));
  return plan.run(op, &after);
}

/// Compilers vectorise bytes more readily than booleans.
Array reduce_truth(std::string_view label, Source values, const Operator& op, const Axes& axes) {
  return reduce_between(plan_of_numbers(label, std::move(values), axes), {is_nonzero, uint8}, op, {is_nonzero, bool_});
}

}  // namespace

Array sum(Source values, const Axes& axes) { return reduce_widened("sum", std::move(values), Operator::plus(), axes); }

Array prod(Source values, const Axes& axes) {
  return reduce_widened("prod", std::move(values), Operator::times(), axes);
}

Array mean(Source values, const Axes& axes) {
  const ReducePlan plan = plan_of_floats("mean", std::move(values), axes);
  const DType dtype = plan.values().dtype;
  const Formula divide{[](Terms x, const Value&) { return x[0] / x[1]; },
                       dtype,
                       {Scalar(plan.length()).astype(detail::real_type(dtype))}};
  return plan.run(Operator::plus(), &divide);
}

Array linalg::vector_norm(Source values, double ord, const Axes& axes) {
  ReducePlan plan = plan_of_floats("norm", std::move(values), axes);
  const DType real = detail::real_type(plan.values().dtype);
  const auto between = [&](Formula before, const Operator& op, const Formula& after) {
    return reduce_between(std::move(plan), std::move(before), op, after);
  };
  if (ord == 0) return between({is_nonzero, int64}, Operator::plus(), {same, real});
  if (ord == 1) return between({magnitude, real}, Operator::plus(), {same, real});
  if (ord == 2) {
    return between({[](Terms x, const Value&) { return abs2(x[0]); }, real}, Operator::plus(),
                   {[](Terms x, const Value&) { return sqrt(x[0]); }, real});
  }
  if (std::isinf(ord)) {
    if (ord < 0) plan.require_values();
    // No values have a largest magnitude of 0.
    return between({magnitude, real}, ord > 0 ? Operator::maximum() : Operator::minimum(),
                   {[](Terms x, const Value&) { return maximum(x[0], 0); }, real});
  }
  const auto power = [](Terms x, const Value&) { return pow(abs(x[0]), x[1]); };
  return between({power, real, {Scalar(ord).astype(real)}}, Operator::plus(),
                 {power, real, {Scalar(1 / ord).astype(real)}});
}

Array any(Source values, const Axes& axes) { return reduce_truth("any", std::move(values), Operator::maximum(), axes); }

Array all(Source values, const Axes& axes) { return reduce_truth("all", std::move(values), Operator::minimum(), axes); }

Array count_nonzero(Source values, const Axes& axes) {
  ReducePlan plan = plan_of_numbers("count_nonzero", std::move(values), axes);
  plan.map({is_nonzero, int64});
  return plan.run(Operator::plus());
}

}  // namespace treadle
