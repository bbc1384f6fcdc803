#include "core/symbols.hpp"

#include <algorithm>
#include <atomic>

#include "core/composite.hpp"
#include "core/fail.hpp"
#include "core/promotion.hpp"

namespace treadle {

void Scalar::refuse_stand_in() {
  detail::fail<ValueError>(
      "a scalar parameter of a plan has no value while the plan is recorded, so nothing on the host may depend on it; "
      "use it in kernels and array expressions, or compute from it with derive()");
}

namespace detail {
namespace {

uint32_t next_symbol() {
  static std::atomic<uint32_t> last = 0;
  const uint32_t symbol = ++last;
  return symbol != 0 ? symbol : ++last;
}

[[noreturn]] void refuse_stray_symbol() {
  fail<ValueError>("this scalar stands for a parameter of another plan's recording; pass it to this plan, or a value");
}

}  // namespace

Scalar Symbols::parameter(const Scalar& example) { return define(nullptr, {}, example); }

Scalar Symbols::define(ScalarFormula formula, std::span<const Scalar> operands, const Scalar& example) {
  Definition definition{.formula = std::move(formula), .example = example_of(example)};
  for (const Scalar& operand : operands) {
    definition.operands.push_back(example_of(operand));
    definition.positions.push_back(operand.is_stand_in() ? position_of(operand.symbol_) : -1);
  }
  Scalar stand_in = example;
  stand_in.symbol_ = next_symbol();
  positions_.emplace(stand_in.symbol_, definitions_.size());
  definitions_.push_back(std::move(definition));
  return stand_in;
}

int Symbols::position_of(uint32_t symbol) const {
  const auto found = positions_.find(symbol);
  if (found == positions_.end()) refuse_stray_symbol();
  return found->second;
}

void Symbols::evaluate(std::span<const Scalar> parameters, std::vector<Scalar>& values) const {
  values.clear();
  auto next = parameters.begin();
  for (const Definition& definition : definitions_) {
    if (!definition.formula) {
      values.push_back(*next++);
      continue;
    }
    SmallVector<Scalar, 2> operands = definition.operands;
    for (size_t k = 0; k < operands.size(); ++k) {
      if (definition.positions[k] >= 0) operands[k] = values[definition.positions[k]];
    }
    if (current != nullptr) {
      values.push_back(current->define(definition.formula, operands, definition.example));
      continue;
    }
    Scalar& value = values.emplace_back(definition.formula(operands));
    if (const DType dtype = definition.example.dtype(); value.dtype() != dtype)
      value = convert_argument(value, dtype, [] { return "replay: a scalar that was derived from the parameters"; });
  }
}

std::vector<Scalar> Symbols::steady_examples() const {
  std::vector<Scalar> examples;
  std::vector<bool> drifts;
  const auto is_drifting = [&](int position) { return position >= 0 && drifts[position]; };
  for (const Definition& definition : definitions_) {
    const bool has_state = definition.formula && definition.operands.empty();
    drifts.push_back(has_state || std::ranges::any_of(definition.positions, is_drifting));
    if (drifts.back()) continue;
    examples.insert(examples.end(), definition.operands.begin(), definition.operands.end());
    examples.push_back(definition.example);
  }
  return examples;
}

void Symbols::require_own(const Scalar& scalar) {
  if (scalar.is_stand_in() && (current == nullptr || !current->positions_.contains(scalar.symbol_)))
    refuse_stray_symbol();
}

Scalar Symbols::example_of(Scalar scalar) {
  scalar.symbol_ = 0;
  return scalar;
}

Scalar derive(ScalarFormula formula, std::span<const Scalar> operands) {
  if (std::ranges::none_of(operands, &Scalar::is_stand_in)) return formula(operands);
  if (Symbols::current == nullptr) refuse_stray_symbol();
  std::vector<Scalar> examples;
  for (const Scalar& operand : operands) examples.push_back(Symbols::example_of(operand));
  const Scalar example = formula(examples);
  if (!example.dtype() || example.is_stand_in()) {
    fail<TypeError>("derive: the formula must return a number, and get all stand-ins as its operands");
  }
  return Symbols::current->define(std::move(formula), operands, example);
}

Scalar tuple_scalar(std::span<const Scalar> parts) {
  std::vector<DType> types;
  for (const Scalar& part : parts) types.push_back(part.dtype());
  return assemble_scalar(tuple_type(types), parts);
}

std::vector<Scalar> parts_of(const Scalar& tuple) {
  std::vector<Scalar> parts;
  for (int k = 0; k < tuple.dtype().count(); ++k) parts.push_back(tuple[k]);
  return parts;
}

}  // namespace detail
}  // namespace treadle
