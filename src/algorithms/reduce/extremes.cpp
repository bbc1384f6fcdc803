// The smallest and largest values, and their positions.

#include <cmath>
#include <complex>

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

/// The int64 rank of a real number, or those of both parts of a complex one, in which all NaNs tie.
template <bool SeeksLargest>
std::vector<Operand> ranks_of(const Value& value) {
  const auto wide_rank = [](const Value& part) { return cast(rank_of<SeeksLargest>(part), int64); };
  if (value.dtype().kind() != Kind::complex) return {wide_rank(value)};
  const Value is_nan = isnan(real(value)) | isnan(imag(value));
  return {where(is_nan, INT64_MIN, wide_rank(real(value))), where(is_nan, INT64_MIN, wide_rank(imag(value)))};
}

/// A tuple of the ranks and the flat index.
template <bool SeeksLargest>
Value ranked(Terms x, const Value& flat) {
  std::vector<Operand> parts = ranks_of<SeeksLargest>(x[0]);
  parts.emplace_back(flat);
  return tuple(parts);
}

/// Compares tuples part by part.
Value precedes(const Value& a, const Value& b) {
  const int last = a.dtype().count() - 1;
  Value result = a[last] < b[last];
  for (int k = last - 1; k >= 0; --k) result = (a[k] < b[k]) | ((a[k] == b[k]) & result);
  return result;
}

/// The type of `ranked` values, and what finds the least.
struct Ranking {
  explicit Ranking(int parts)
      : dtype(detail::tuple_type(std::vector(parts, int64))),
        least(Operator([](Value a, Value b) { return where(precedes(b, a), b, a); },
                       Scalar(dtype, std::vector(parts, INT64_MAX).data()))
                  .commutative()) {}

  static const Ranking& of(DType values) {
    // They are never destroyed, so calls work during exit.
    static const auto *of_reals = new Ranking(2), *of_complex = new Ranking(3);
    return values.kind() == Kind::complex ? *of_complex : *of_reals;
  }

  DType dtype;
  Operator least;
};

/// Keeps the earlier of two that tie, so the first NaN is the one that is passed on.
template <bool SeeksLargest>
const Operator& complex_extreme() {
  const auto choose = [](Value a, Value b) {
    return where(precedes(tuple(ranks_of<SeeksLargest>(b)), tuple(ranks_of<SeeksLargest>(a))), b, a);
  };
  constexpr float worst = SeeksLargest ? -INFINITY : INFINITY;
  static const auto* op = new Operator(choose, std::complex(worst, worst));
  return *op;
}

template <bool SeeksLargest>
Array extreme(std::string_view label, Source values, const Axes& axes) {
  const bool is_complex = values.dtype().kind() == Kind::complex;
  const ReducePlan plan(label, std::move(values).code(), axes,
                        is_complex ? ReducePlan::Order::kept : ReducePlan::Order::any);
  plan.require_values();
  if (is_complex) return plan.run(complex_extreme<SeeksLargest>());
  return plan.run(SeeksLargest ? Operator::maximum() : Operator::minimum());
}

template <bool SeeksLargest>
Array position_of_extreme(std::string_view label, Source values, const Axes& axis) {
  if (!values.dtype().is_number()) {
    fail<TypeError>("{}: the values are {}, which have no order; they must be numbers", label, values.dtype());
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
    const Value flat = x[0].dtype() == int64 ? cast(x[0], uint32) : x[0][x[0].dtype().count() - 1];
    return flat / x[1] % x[2];
  };
  const Formula finish{
      position, int64, {Scalar(plan.lines().inner).astype(index_type), Scalar(plan.length()).astype(index_type)}};
  const Ranking& ranking = Ranking::of(plan.values().dtype);
  plan.map(packs ? Formula{packed<SeeksLargest>, int64} : Formula{ranked<SeeksLargest>, ranking.dtype});
  return plan.run(packs ? Operator::minimum() : ranking.least, &finish);
}

}  // namespace

Array min(Source values, const Axes& axes) { return extreme<false>("min", std::move(values), axes); }

Array max(Source values, const Axes& axes) { return extreme<true>("max", std::move(values), axes); }

Array argmin(Source values, const Axes& axis) { return position_of_extreme<false>("argmin", std::move(values), axis); }

Array argmax(Source values, const Axes& axis) { return position_of_extreme<true>("argmax", std::move(values), axis); }

}  // namespace treadle
