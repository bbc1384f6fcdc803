// dot and vdot.

#include "algorithms/reduce/plan.hpp"
#include "core/fail.hpp"
#include "core/promotion.hpp"
#include "treadle/algorithms/reduce.hpp"

namespace treadle {
namespace detail {
namespace {

/// A Source in another shape of the same size.
class Reshaped final : public Code {
 public:
  Reshaped(CodePointer code, const Shape& shape) : Code(Form::other, code->dtype, shape), code_(std::move(code)) {}

  void bind(Call& call, const Binding& /*binding*/) const override { call.use_over(*code_, {}, code_->shape); }
  Value emit(Cursor& cursor, const Index& index, std::span<const Value> /*inputs*/) const override {
    return cursor.emit_at(*code_, index.flat);
  }

 private:
  CodePointer code_;
};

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
  const DType dtype = detail::product_type("dot", a, b);
  if (a.shape().size() != 1 || !(a.shape() == b.shape())) {
    detail::fail<ValueError>("dot: the shapes {} and {} must be equal, with one axis", a.shape(), b.shape());
  }
  return detail::sum_of_products("dot", {detail::product<false>, dtype}, std::move(a).code(), std::move(b).code());
}

Array vdot(Source a, Source b) {
  const DType dtype = detail::product_type("vdot", a, b);
  if (a.size() != b.size()) {
    detail::fail<ValueError>("vdot: the shapes {} and {} must have equal sizes", a.shape(), b.shape());
  }
  detail::CodePointer second = std::move(b).code();
  if (!(second->shape == a.shape())) second = std::make_shared<const detail::Reshaped>(second, a.shape());
  return detail::sum_of_products("vdot", {detail::product<true>, dtype}, std::move(a).code(), second);
}

}  // namespace treadle
