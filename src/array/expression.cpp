#include "array/expression.hpp"

#include "array/call.hpp"
#include "array/settings.hpp"
#include "core/layout.hpp"
#include "lang/access.hpp"
#include "lang/operations.hpp"
#include "treadle/array/arithmetic.hpp"
#include "treadle/array/elementwise.hpp"

namespace treadle {
namespace detail {
namespace {

using Operands = SmallVector<CodePointer, 3>;

Weight weight_of(const Code& code);

Weight total_weight(const Operands& operands) {
  Weight total{.nodes = 1};
  for (const CodePointer& operand : operands) {
    const Weight weight = weight_of(*operand);
    total = {total.nodes + weight.nodes, total.arrays + weight.arrays, total.scalar_bytes + weight.scalar_bytes};
  }
  return total;
}

/// C leaves signed overflow undefined. Array arithmetic wraps, as NumPy's does.
Value lower_exactly(Operation operation, std::span<const Value> operands, DType result) {
  const Location here;
  const bool may_overflow = operation <= Operation::multiply;
  if (!may_overflow || result.kind() != Kind::signed_integer) return lower(operation, operands, result, here);
  const DType bits = integer_type(false, result.size());
  std::vector<Value> wrapping;
  for (const Value& operand : operands) wrapping.push_back(cast(operand, bits));
  return cast(lower(operation, wrapping, bits, here), result);
}

/// Whether this compares a uint64 with a signed integer. Their common type is float64, which would round them.
bool compares_across_signs(Operation operation, DType a, DType b) {
  const auto is_signed = [](DType dtype) { return dtype.kind() == Kind::signed_integer; };
  return operation >= Operation::equal && operation <= Operation::greater_equal &&
         ((a == uint64 && is_signed(b)) || (b == uint64 && is_signed(a)));
}

Value compare_across_signs(Operation operation, const Value& a, const Value& b) {
  const Value a_is_negative = a < 0, b_is_negative = b < 0, either = a_is_negative | b_is_negative;
  // A negative operand is the smaller, so 0 and 1 can stand for the two.
  const Value operands[] = {where(either, cast(b_is_negative, uint64), cast(a, uint64)),
                            where(either, cast(a_is_negative, uint64), cast(b, uint64))};
  return lower(operation, operands, bool_, Location());
}

/// One step of array arithmetic.
class Expression final : public Code {
 public:
  enum class Step : uint8_t { operation, conversion, choice };

  Expression(Step step, Operation operation, Signature signature, const Shape& shape, Operands&& operands,
             Weight weight)
      : Code(Form::expression, signature.result, shape),
        weight(weight),
        operands(std::move(operands)),
        step_(step),
        operation_(operation),
        operand_type_(signature.operands) {}

  void bind(Call& call, const Binding& binding) const override {
    call.mix(operand_type_.id() << 16 | static_cast<int>(operation_) << 8 | static_cast<int>(step_));
    if (step_ != Step::conversion || (operands[0]->dtype.is_floating() && !dtype.is_floating()))
      call.forbid_contraction();
    for (const CodePointer& operand : operands) operand->bind(call, {.in_space = binding.in_space});
  }

  Value emit(Cursor& cursor, const Index& index, std::span<const Value> /*inputs*/) const override {
    if (operand_type_ == float64 && compares_across_signs(operation_, operands[0]->dtype, operands.back()->dtype)) {
      const Value a = operands[0]->emit(cursor, index, {});
      return compare_across_signs(operation_, a, operands[1]->emit(cursor, index, {}));
    }
    std::vector<Value> values;
    for (const CodePointer& operand : operands) {
      const bool is_condition = step_ == Step::choice && values.empty();
      values.push_back(cast(operand->emit(cursor, index, {}), is_condition ? bool_ : operand_type_));
    }
    if (step_ == Step::operation) return lower_exactly(operation_, values, dtype);
    return step_ == Step::choice ? where(values[0], values[1], values[2]) : values[0];
  }

  const Weight weight;
  const Operands operands;

 private:
  Step step_;
  Operation operation_;
  DType operand_type_;
};

using Step = Expression::Step;

Weight weight_of(const Code& code) {
  if (code.form == Code::Form::expression) return static_cast<const Expression&>(code).weight;
  if (code.form == Code::Form::lazy && !static_cast<const Lazy&>(code).is_evaluated())
    return static_cast<const Lazy&>(code).weight;
  if (code.form == Code::Form::constant) return {.nodes = 1, .scalar_bytes = round_up(code.dtype.size(), 8)};
  return {.nodes = 1, .arrays = 1};
}

inline void find_storages(const Code& code, SmallVector<Storage*, 8>& found) {
  if (code.form == Code::Form::stored) {
    Storage* storage = static_cast<const Stored&>(code).storage.get();
    if (found.empty() || found.back() != storage) found.emplace_back(storage);
  } else if (code.form == Code::Form::expression) {
    for (const CodePointer& operand : static_cast<const Expression&>(code).operands) find_storages(*operand, found);
  }
}

/// Computes the heaviest operands until an expression of them is within the limits, and returns its weight.
Weight lighten(Operands& arrays, size_t rank, const Settings& limits) {
  const auto is_lighter = [](const CodePointer& a, const CodePointer& b) {
    return weight_of(*a).nodes < weight_of(*b).nodes;
  };
  for (;;) {
    const Weight total = total_weight(arrays);
    if (total.nodes <= limits.fusion_nodes && total.argument_bytes(rank) <= limits.fusion_bytes) return total;
    CodePointer& heaviest = *std::max_element(arrays.begin(), arrays.end(), is_lighter);
    if (weight_of(*heaviest).nodes == 1) return total;
    heaviest = stored(heaviest);
  }
}

/// Builds an expression from arrays, each lazy or stored, and constants. It stays lazy unless that is ruled out.
Array combine(std::string_view name, Step step, Operation operation, Signature signature, Operands& arrays) {
  const Settings& rules = settings();
  const auto is_array = [](const CodePointer& code) { return code->form != Code::Form::constant; };
  const CodePointer* first = std::find_if(arrays.begin(), arrays.end(), is_array);
  const Device device = first == arrays.end() ? Device::current() : device_of(**first);
  Shape shape = first == arrays.end() ? Shape() : (*first)->shape;
  for (const CodePointer* other = first; other != arrays.end(); ++other) {
    if (other == first || !is_array(*other)) continue;
    if (device_of(**other) != device) refuse_mixed_devices(name, device, device_of(**other));
    if (shape == (*other)->shape) continue;
    const std::optional<Shape> common = broadcast_shapes(shape, (*other)->shape);
    if (!common) fail<ValueError>("{}: the shapes {} and {} do not broadcast together", name, shape, (*other)->shape);
    shape = *common;
  }

  const Weight weight = lighten(arrays, shape.size(), rules);
  SmallVector<Storage*, 8> storages;
  for (CodePointer& array : arrays) {
    if (array->form == Code::Form::lazy) array = static_cast<const Lazy&>(*array).current();
    find_storages(*array, storages);
  }
  auto lazy = std::make_shared<const Lazy>(
      std::make_shared<const Expression>(step, operation, signature, shape, std::move(arrays), weight), device, weight);
  bool is_eager = rules.eager || storages.empty();
  for (const Storage* storage : storages) is_eager |= storage->is_shared.load(std::memory_order_relaxed);
  if (is_eager) return Array(lazy->evaluate());
  for (Storage* storage : storages) storage->add_reader(lazy);
  return Array(std::move(lazy));
}

void require_conversion(DType from, DType to) {
  if (!to || !converts(from, to)) fail<TypeError>("astype: {} does not convert to {}", from, to);
}

TypedOperand type_of(const ArrayOperand& operand, std::string_view name) {
  if (!operand.code && !operand.scalar.dtype()) fail<ValueError>("{}: an operand is an empty Scalar", name);
  return operand.code ? TypedOperand{operand.code->dtype} : TypedOperand{operand.scalar.dtype(), &operand.scalar};
}

CodePointer take(ArrayOperand& operand, DType scalar_type) {
  if (operand.code) return std::move(operand.code);
  if (operand.scalar.dtype() == scalar_type) return std::make_shared<const Constant>(operand.scalar);
  return std::make_shared<const Constant>(operand.scalar.astype(scalar_type));
}

}  // namespace

void Constant::bind(Call& call, const Binding& /*binding*/) const { call.use_scalar(value); }

Value Constant::emit(Cursor& cursor, const Index& /*index*/, std::span<const Value> /*inputs*/) const {
  return cursor.scalar();
}

void Lazy::bind(Call& call, const Binding& binding) const { call.use_code(current()).bind(call, binding); }

Value Lazy::emit(Cursor& cursor, const Index& index, std::span<const Value> inputs) const {
  return cursor.code().emit(cursor, index, inputs);
}

CodePointer Lazy::current() const {
  const std::lock_guard lock(expression_lock_);
  return expression_;
}

StoredPointer Lazy::evaluate() const {
  const std::lock_guard evaluating(evaluation_mutex_);
  if (!is_evaluated()) {
    const Array result = empty(shape, dtype, device);
    copy(Source(expression_), result);
    CodePointer code = result.code();
    const std::lock_guard lock(expression_lock_);
    expression_.swap(code);
    is_evaluated_.store(true, std::memory_order_release);
  }
  return std::static_pointer_cast<const Stored>(expression_);
}

Device device_of(const Code& array) {
  return array.form == Code::Form::lazy ? static_cast<const Lazy&>(array).device
                                        : static_cast<const Stored&>(array).device();
}

CodePointer unwrap(CodePointer code) {
  return code->form == Code::Form::lazy ? static_cast<const Lazy&>(*code).current() : std::move(code);
}

CodePointer converted(CodePointer code, DType dtype) {
  require_conversion(code->dtype, dtype);
  const Shape& shape = code->shape;
  Operands operands;
  operands.push_back(std::move(code));
  const Weight weight = total_weight(operands);
  return std::make_shared<const Expression>(Step::conversion, Operation(), Signature{dtype, dtype}, shape,
                                            std::move(operands), weight);
}

int64_t argument_bytes(const Code& code, size_t rank) { return weight_of(code).argument_bytes(rank); }

Array apply(Operation operation, std::initializer_list<ArrayOperand*> operands) {
  if (operation == Operation::remainder) operation = Operation::mod;
  const std::string_view name = name_of(operation);
  const TypedOperand types[] = {type_of(**operands.begin(), name), type_of(*operands.end()[-1], name)};
  const Signature signature = resolve(operation, {types, operands.size()}, Rules::arrays);

  Operands codes;
  const Scalar* exponent = operation == Operation::pow ? types[1].literal : nullptr;
  const bool is_square = exponent != nullptr && exponent->dtype().kind() <= Kind::real && exponent->as<double>() == 2;
  const bool keeps_types =
      signature.operands == float64 && compares_across_signs(operation, types[0].dtype, types[1].dtype);
  for (ArrayOperand* operand : operands) {
    codes.emplace_back(take(*operand, keeps_types ? operand->scalar.dtype() : signature.operands));
  }
  if (is_square) codes[1] = codes[0];
  return combine(name, Step::operation, is_square ? Operation::multiply : operation, signature, codes);
}

}  // namespace detail

Array Array::astype(DType dtype) const& { return Array(*this).astype(dtype); }

Array Array::astype(DType dtype) && {
  detail::require_conversion(this->dtype(), dtype);
  detail::Operands operands;
  operands.push_back(std::move(code_));
  return detail::combine("astype", detail::Step::conversion, {}, {dtype, dtype}, operands);
}

Array where(Array condition, ArrayOperand a, ArrayOperand b) {
  const auto typed = [](const ArrayOperand& side) {
    return detail::Typed{detail::type_of(side, "where").dtype, !side.code && side.scalar.is_weak()};
  };
  DType dtype = detail::promote(typed(a), typed(b), detail::Rules::arrays).dtype;
  if (!dtype || dtype.kind() == Kind::array || !condition.dtype().is_number()) {
    detail::fail<TypeError>("where: {} cannot choose between {} and {}", condition.dtype(), typed(a).dtype,
                            typed(b).dtype);
  }
  if (typed(a).weak && typed(b).weak) dtype = detail::promote({bool_}, {dtype, true}, detail::Rules::arrays).dtype;
  detail::Operands operands;
  operands.push_back(std::move(condition).code());
  for (ArrayOperand* side : {&a, &b}) {
    if (!side->code) side->scalar = detail::convert_argument(side->scalar, dtype, [] { return "where: the result"; });
    operands.push_back(detail::take(*side, dtype));
  }
  return detail::combine("where", detail::Step::choice, {}, {dtype, dtype}, operands);
}

}  // namespace treadle
