#include "array/expression.hpp"

#include "array/call.hpp"
#include "array/settings.hpp"
#include "core/fail.hpp"
#include "core/layout.hpp"
#include "treadle/array/source.hpp"

namespace treadle::detail {
namespace {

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
Weight lighten(Operands& arrays, size_t rank, const Weight& own) {
  const Settings& limits = settings();
  const auto is_lighter = [](const CodePointer& a, const CodePointer& b) {
    return weight_of(*a).nodes < weight_of(*b).nodes;
  };
  for (;;) {
    const Weight total = total_weight(arrays, own);
    if (total.nodes <= limits.fusion_nodes && total.argument_bytes(rank) <= limits.fusion_bytes) return total;
    CodePointer& heaviest = *std::max_element(arrays.begin(), arrays.end(), is_lighter);
    if (weight_of(*heaviest).nodes == 1) return total;
    heaviest = stored(heaviest);
  }
}

}  // namespace

Weight total_weight(const Operands& operands, Weight own) {
  for (const CodePointer& operand : operands) {
    const Weight weight = weight_of(*operand);
    own = {own.nodes + weight.nodes, own.arrays + weight.arrays, own.scalar_bytes + weight.scalar_bytes};
  }
  return own;
}

Outline gather(std::string_view name, Operands& operands, const Weight& own) {
  const auto is_array = [](const CodePointer& code) { return code->form != Code::Form::constant; };
  const CodePointer* first = std::find_if(operands.begin(), operands.end(), is_array);
  Outline outline{first == operands.end() ? Shape() : (*first)->shape};
  for (const CodePointer* other = first; other != operands.end(); ++other) {
    if (other == first || !is_array(*other)) continue;
    if (device_of(**other) != device_of(**first)) refuse_mixed_devices(name, device_of(**first), device_of(**other));
    if (outline.shape == (*other)->shape) continue;
    const std::optional<Shape> common = broadcast_shapes(outline.shape, (*other)->shape);
    if (!common) {
      fail<ValueError>("{}: the shapes {} and {} do not broadcast together", name, outline.shape, (*other)->shape);
    }
    outline.shape = *common;
  }
  outline.weight = lighten(operands, outline.shape.size(), own);
  for (CodePointer& operand : operands) {
    if (operand->form == Code::Form::lazy) operand = static_cast<const Lazy&>(*operand).current();
  }
  return outline;
}

Array defer(std::shared_ptr<const Expression> expression) {
  SmallVector<Storage*, 8> storages;
  find_storages(*expression, storages);
  const Device device = storages.empty() ? Device::current() : storages[0]->buffer.device();
  const Weight weight = expression->weight;
  auto lazy = std::make_shared<const Lazy>(std::move(expression), device, weight);
  bool is_eager = settings().eager || storages.empty();
  for (const Storage* storage : storages) is_eager |= storage->is_shared.load(std::memory_order_relaxed);
  if (is_eager) return Array(lazy->evaluate());
  for (Storage* storage : storages) storage->add_reader(lazy);
  return Array(std::move(lazy));
}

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
    result.assign(Source(expression_));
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

int64_t argument_bytes(const Code& code, size_t rank) { return weight_of(code).argument_bytes(rank); }

}  // namespace treadle::detail
