#include "treadle/algorithms/reduce.hpp"

#include "algorithms/reduce_schedules.hpp"
#include "core/fail.hpp"
#include "treadle/array/arithmetic.hpp"

namespace treadle {

using detail::Call;
using detail::fail;

namespace {

/// Gives the result to `sink`, or else returns it.
Array reduce_code(std::string_view label, const detail::Code& values, const Operator& op, const Sink* sink = nullptr) {
  Call call(label, values.shape);
  const detail::Port in = call.source(values);
  const detail::BoundOperator bound(call, op, values.dtype);
  Array result = sink == nullptr ? empty({}, values.dtype, call.device()) : Array();
  const detail::Code& target = sink == nullptr ? *result.code() : *sink->code();
  if (target.size != 1)
    fail<ValueError>("{}: the result has one element, and cannot go to the shape {}", label, target.shape);
  detail::run_reduction(call, in, bound,
                        call.bind(target, {.is_sink = true, .in_space = false, .inputs = {&values.dtype, 1}}));
  return result;
}

Array reduce_widened(std::string_view label, Source values, const Operator& op) {
  const DType dtype = detail::sum_type(values.dtype());
  return reduce_code(label, *std::move(values).astype(dtype).code(), op);
}

/// As in NumPy, the products keep their type, so booleans give whether any holds.
Array sum_of_products(std::string_view label, Source products) {
  const Operator op = products.dtype() == bool_ ? Operator::maximum() : Operator::plus();
  return reduce_code(label, *std::move(products).code(), op);
}

Array extreme(std::string_view label, Source values, const Operator& op) {
  if (values.size() == 0) fail<ValueError>("{}: the shape {} has no elements", label, values.shape());
  return reduce_code(label, *std::move(values).code(), op);
}

}  // namespace

Array reduce(Source values, const Operator& op) { return reduce_code("reduce", *std::move(values).code(), op); }

void reduce(Source values, const Operator& op, const Sink& result) {
  reduce_code("reduce", *detail::BoundOperator::widened(std::move(values), op, result), op, &result);
}

Array sum(Source values) { return reduce_widened("sum", std::move(values), Operator::plus()); }

Array prod(Source values) { return reduce_widened("prod", std::move(values), Operator::times()); }

Array min(Source values) { return extreme("min", std::move(values), Operator::minimum()); }

Array max(Source values) { return extreme("max", std::move(values), Operator::maximum()); }

Array dot(Array a, Array b) {
  if (a.ndim() != 1 || !(a.shape() == b.shape())) {
    fail<ValueError>("dot: the shapes {} and {} must be equal, with one axis", a.shape(), b.shape());
  }
  return sum_of_products("dot", std::move(a) * std::move(b));
}

Array vdot(Array a, Array b) {
  if (a.size() != b.size()) fail<ValueError>("vdot: the shapes {} and {} must have equal sizes", a.shape(), b.shape());
  if (!(a.shape() == b.shape())) b = b.reshape(a.shape());
  return sum_of_products("vdot", conj(std::move(a)) * std::move(b));
}

struct Reduction::State {
  State(const Definition& definition, const std::shared_ptr<const detail::CUnit>& preamble, const std::string& label)
      : op(definition.dtype, definition.parameters, definition.combine, definition.neutral, preamble, label),
        map(std::make_shared<const detail::SnippetState>(definition.dtype, definition.parameters, definition.map,
                                                         preamble, label, "the map")),
        is_commutative(definition.commutative) {}

  detail::OperatorSnippets op;
  detail::SnippetPointer map;
  bool is_commutative;
};

Reduction::Reduction(const Definition& definition)
    : state_(std::make_shared<const State>(definition, detail::preamble_of(definition.options),
                                           detail::label_of(definition.options, "reduction"))) {}

Array Reduction::call(std::span<Argument> arguments) const {
  const detail::SnippetSpace space(*state_->map, arguments, indices_);
  const detail::SnippetOperator op(state_->op, arguments);
  const detail::BoundSnippet map(state_->map, arguments, true, &space);
  return reduce_code(state_->map->label, map, state_->is_commutative ? op.get().commutative() : op.get());
}

}  // namespace treadle
