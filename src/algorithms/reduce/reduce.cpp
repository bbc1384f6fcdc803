// Reductions by the user's operator.

#include "treadle/algorithms/reduce.hpp"

#include "algorithms/operator.hpp"
#include "algorithms/reduce/plan.hpp"

namespace treadle {

using detail::BoundOperator;
using detail::ReducePlan;

namespace {

ReducePlan plan_for(Source values, const Operator& op, const Axes& axes) {
  const auto order = BoundOperator::commutes(op) ? ReducePlan::Order::any : ReducePlan::Order::kept;
  return {"reduce", std::move(values).code(), axes, order};
}

}  // namespace

Array reduce(Source values, const Operator& op, const Axes& axes) {
  return plan_for(std::move(values), op, axes).run(op);
}

void reduce(Source values, const Operator& op, const Axes& axes, const Sink& results) {
  ReducePlan plan = plan_for(std::move(values), op, axes);
  plan.convert(BoundOperator::working_type(plan.values().dtype, op, results));
  plan.run_into(op, results.code());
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
  return ReducePlan(state_->map->label, detail::borrow(map), {})
      .run(state_->is_commutative ? op.get().commutative() : op.get());
}

}  // namespace treadle
