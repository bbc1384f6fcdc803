#include "array/formula.hpp"

#include "array/call.hpp"
#include "array/fusion.hpp"

namespace treadle::detail {
namespace {

using Types = SmallVector<DType, 4>;

class AppliedFormula final : public Expression {
 public:
  AppliedFormula(Formula formula, Types types, DType result, const Outline& outline, Operands&& operands)
      : Expression(result, outline, std::move(operands)), formula_(formula), types_(std::move(types)) {}

  void bind(Call& call, const Binding& binding) const override {
    call.mix(reinterpret_cast<uintptr_t>(formula_));
    call.mix(dtype.id());
    call.forbid_contraction();
    for (size_t k = 0; k < operands.size(); ++k) {
      call.mix(types_[k].id());
      operands[k]->bind(call, {.in_space = binding.in_space});
    }
  }

  Value emit(Cursor& cursor, const Index& index, std::span<const Value> /*inputs*/) const override {
    std::vector<Value> values;
    for (size_t k = 0; k < operands.size(); ++k)
      values.push_back(cast(operands[k]->emit(cursor, index, {}), types_[k]));
    return cast(formula_(values), dtype);
  }

 private:
  Formula formula_;
  Types types_;
};

}  // namespace

Array apply(std::string_view name, DType result, std::initializer_list<Input> inputs, Formula formula) {
  Operands operands;
  Types types;
  for (const Input& input : inputs) {
    operands.push_back(code_of(input.operand, input.dtype, name));
    types.push_back(input.dtype);
  }
  const Outline outline = gather(name, operands);
  return defer(std::make_shared<const AppliedFormula>(formula, std::move(types), result, outline, std::move(operands)));
}

DType common_type(std::string_view name, std::span<Typed> types) {
  // Promotion is not associative: int16 and uint16 meet in int32, but beside a float32 they need no float64.
  const auto rank = [](const Typed& type) { return std::pair(!type.weak, type.dtype.kind()); };
  std::ranges::sort(types, std::greater(), rank);
  Typed common = types[0];
  for (const Typed& type : types.subspan(1)) {
    const Typed next = promote(common, type, Rules::arrays);
    if (!next.dtype) fail<TypeError>("{}: {} and {} have no common type", name, common.dtype, type.dtype);
    common = next;
  }
  // Plain numbers alone have the widest type of their kind.
  return common.weak ? promote({bool_}, common, Rules::arrays).dtype : common.dtype;
}

DType common_type(std::string_view name, std::initializer_list<const ArrayOperand*> operands) {
  SmallVector<Typed, 3> types;
  for (const ArrayOperand* operand : operands) types.push_back(type_of(*operand, name));
  return common_type(name, types);
}

DType require_kinds(std::string_view name, DType dtype, Kind lowest, Kind highest) {
  if (dtype.kind() < lowest || dtype.kind() > highest) fail<TypeError>("{}: it is not defined for {}", name, dtype);
  return dtype;
}

DType real_type_for(std::string_view name, DType dtype) {
  return floating_type(require_kinds(name, dtype, Kind::boolean, Kind::real), Rules::arrays);
}

CodePointer code_of(const ArrayOperand& operand, DType scalar_type, std::string_view name) {
  if (operand.code) return operand.code;
  if (scalar_type == bool_) return std::make_shared<const Constant>(operand.scalar.astype(bool_));
  return std::make_shared<const Constant>(
      convert_argument(operand.scalar, scalar_type, [&] { return fmt::format("{}: the operand's type", name); }));
}

}  // namespace treadle::detail
