// dot and vdot.

#include "algorithms/axes/order.hpp"
#include "algorithms/reduce/plan.hpp"
#include "core/fail.hpp"
#include "core/promotion.hpp"
#include "treadle/algorithms/matrix.hpp"
#include "treadle/algorithms/reduce.hpp"

namespace treadle {
namespace detail {
namespace {

/// As in array arithmetic, integers wrap.
template <bool Conjugates>
Value product(Formula::Terms x, const Value& /*flat*/) {
  const DType dtype = result_type(x[0].dtype(), x[1].dtype());
  const DType working = dtype.is_floating() ? dtype : integer_type(false, std::max<int64_t>(dtype.size(), 4));
  const Value a = cast(x[0], working);
  return (Conjugates && dtype.kind() == Kind::complex ? conj(a) : a) * cast(x[1], working);
}

DType product_type(std::string_view label, const Source& a, const Source& b) {
  if (!a.dtype().is_number() || !b.dtype().is_number()) {
    fail<TypeError>("{}: the values are {} and {}; they must be numbers", label, a.dtype(), b.dtype());
  }
  return result_type(a.dtype(), b.dtype());
}

/// As in NumPy, the products keep their type, so booleans give whether any holds.
Array sum_of_products(std::string_view label, const Formula& multiply, const CodePointer& a, const CodePointer& b) {
  return ReducePlan(label, applied(multiply, a->shape, {a, b}), {})
      .run(multiply.dtype == bool_ ? Operator::maximum() : Operator::plus());
}

}  // namespace
}  // namespace detail

Array dot(Source a, Source b) {
  const detail::Formula multiply{detail::product<false>, detail::product_type("dot", a, b)};
  const detail::CodePointer left = std::move(a).code(), right = std::move(b).code();
  const size_t left_rank = left->shape.size(), right_rank = right->shape.size();
  if (left_rank == 0 || right_rank == 0) {
    return evaluate(Source(applied(multiply, (left_rank == 0 ? right : left)->shape, {left, right})));
  }
  if (left->shape.back() != right->shape[right_rank - std::min<size_t>(right_rank, 2)]) {
    detail::fail<ValueError>(
        "dot: the shapes {} and {} do not match; the last extent of the first must be the last but one, or only, "
        "extent of the second",
        left->shape, right->shape);
  }
  if (left_rank == 1 && right_rank == 1) return detail::sum_of_products("dot", multiply, left, right);
  if (left_rank == 1 || right_rank <= 2) return matmul(Source(left), Source(right));

  // Each row of `a` meets each matrix of `b`, so it becomes a matrix of its own that broadcasts over them.
  Shape rows(left->shape.begin(), left->shape.end() - 1), result = rows;
  rows.resize(left_rank + right_rank - 2, 1);
  rows.push_back(left->shape.back());
  result.append(right->shape.begin(), right->shape.end() - 2);
  result.push_back(right->shape.back());
  return matmul(Source(detail::reshaped(left, rows)), Source(right)).reshape(result);
}

Array vdot(Source a, Source b) {
  const DType dtype = detail::product_type("vdot", a, b);
  if (a.size() != b.size()) {
    detail::fail<ValueError>("vdot: the shapes {} and {} must have equal sizes", a.shape(), b.shape());
  }
  const detail::CodePointer second = detail::reshaped(std::move(b).code(), a.shape());
  return detail::sum_of_products("vdot", {detail::product<true>, dtype}, std::move(a).code(), second);
}

}  // namespace treadle
