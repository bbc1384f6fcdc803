// The smallest and largest values, and their positions.

#include "algorithms/reduce/plan.hpp"
#include "core/fail.hpp"
#include "core/promotion.hpp"
#include "treadle/algorithms/reduce.hpp"

namespace treadle {

using detail::fail;
using detail::Formula;
using detail::ReducePlan;
using Terms = Formula::Terms;

namespace {

Array extreme(std::string_view label, Source values, const Operator& op, const Axes& axes) {
  const ReducePlan plan(label, std::move(values).code(), axes);
  plan.require_values();
  return plan.run(op);
}

/// An int32 or int64 that is least for the value that is sought. NaN beats all others, and the two zeros tie.
template <bool SeeksLargest>
Value rank_of(const Value& value) {
  const bool is_wide = value.dtype().size() == 8;
  const DType type = is_wide ? int64 : int32;
  const Value lowest = is_wide ? cast(INT64_MIN, type) : cast(INT32_MIN, type);
  const auto directed = [](const Value& rank) { return SeeksLargest ? ~rank : rank; };
  if (value.dtype().kind() == Kind::signed_integer) return directed(cast(value, type));
  if (value.dtype().kind() != Kind::real) return directed(cast(value, type) ^ lowest);
  const Value bits = bit_cast(value, type), size = bits & ~lowest;
  return where(isnan(value), lowest, directed(where(bits < 0, -size, size)));
}

/// A rank and a flat index in one integer, which the built-in minimum then orders.
template <bool SeeksLargest>
Value packed(Terms x, const Value& flat) {
  return cast(rank_of<SeeksLargest>(x[0]), int64) << 32 | flat;
}

template <bool SeeksLargest>
Value paired(Terms x, const Value& flat) {
  return tuple({cast(rank_of<SeeksLargest>(x[0]), int64), flat});
}

DType pair_type() {
  static const DType dtype = detail::tuple_type(std::array{int64, int64});
  return dtype;
}

const Operator& least_pair() {
  constexpr int64_t none[] = {INT64_MAX, INT64_MAX};
  const auto lesser = [](Value a, Value b) { return where((b[0] < a[0]) | ((b[0] == a[0]) & (b[1] < a[1])), b, a); };
  // It is never destroyed, so calls work during exit.
  static const auto* op = new Operator(Operator(lesser, Scalar(pair_type(), none)).commutative());
  return *op;
}

template <bool SeeksLargest>
Array position_of_extreme(std::string_view label, Source values, const Axes& axis) {
  if (values.dtype().kind() > Kind::real) {
    fail<TypeError>("{}: the values are {}, which have no order; they must be real numbers", label, values.dtype());
  }
  if (!axis.is_all() && axis.list().size() != 1) {
    fail<ValueError>("{}: it takes one axis or all, not {}; reshape the values", label,
                     Shape(axis.list().begin(), axis.list().end()));
  }
  ReducePlan plan(label, std::move(values).code(), axis, ReducePlan::Order::kept);
  plan.require_values();
  const bool packs =
      plan.values().dtype.size() <= 4 && plan.values().size <= UINT32_MAX && !detail::settings().wide_indices;
  const DType index_type = packs ? uint32 : int64;
  const auto position = [](Terms x, const Value&) {
    const Value flat = x[0].dtype() == int64 ? cast(x[0], uint32) : x[0][1];
    return flat / x[1] % x[2];
  };
  const Formula finish{
      position, int64, {Scalar(plan.lines().inner).astype(index_type), Scalar(plan.length()).astype(index_type)}};
  plan.map(packs ? Formula{packed<SeeksLargest>, int64} : Formula{paired<SeeksLargest>, pair_type()});
  return plan.run(packs ? Operator::minimum() : least_pair(), &finish);
}

}  // namespace

Array min(Source values, const Axes& axes) { return extreme("min", std::move(values), Operator::minimum(), axes); }

Array max(Source values, const Axes& axes) { return extreme("max", std::move(values), Operator::maximum(), axes); }

Array argmin(Source values, const Axes& axis) { return position_of_extreme<false>("argmin", std::move(values), axis); }

Array argmax(Source values, const Axes& axis) { return position_of_extreme<true>("argmax", std::move(values), axis); }

}  // namespace treadle
