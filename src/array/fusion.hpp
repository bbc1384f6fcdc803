#pragma once

#include "array/call.hpp"
#include "array/expression.hpp"
#include "array/settings.hpp"
#include "core/fail.hpp"
#include "core/layout.hpp"

// How a step joins a lazy expression. Every warm operator runs this, so it is inlined.
namespace treadle::detail {

inline Weight weight_of(const Code& code) {
  if (code.form == Code::Form::expression) return static_cast<const Expression&>(code).weight;
  if (code.form == Code::Form::lazy && !static_cast<const Lazy&>(code).is_evaluated())
    return static_cast<const Lazy&>(code).weight;
  if (code.form == Code::Form::constant) return {.nodes = 1, .scalar_bytes = round_up(code.dtype.size(), 8)};
  return {.nodes = 1, .arrays = 1};
}

inline Weight total_weight(const Operands& operands, Weight own) {
  for (const CodePointer& operand : operands) {
    const Weight weight = weight_of(*operand);
    own = {own.nodes + weight.nodes, own.arrays + weight.arrays, own.scalar_bytes + weight.scalar_bytes};
  }
  return own;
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
inline Weight lighten(Operands& arrays, size_t rank, Weight own) {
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

/// The outline of a step, itself of weight `own`, on operands that are arrays or constants. It checks their shapes and
/// devices, computes those that would make the step too heavy, and replaces other lazy ones by their expressions.
[[gnu::always_inline]] inline Outline gather(std::string_view name, Operands& operands, Weight own = {.nodes = 1}) {
  const auto is_array = [](const CodePointer& code) { return code->form != Code::Form::constant; };
  const CodePointer* first = std::find_if(operands.begin(), operands.end(), is_array);
  if (first == operands.end()) --first;
  Outline outline{(*first)->shape, (*first)->size};
  for (const CodePointer* other = first + 1; other != operands.end(); ++other) {
    if (!is_array(*other)) continue;
    if (device_of(**other) != device_of(**first)) refuse_mixed_devices(name, device_of(**first), device_of(**other));
    if (outline.shape == (*other)->shape) continue;
    const std::optional<Shape> common = broadcast_shapes(outline.shape, (*other)->shape);
    if (!common) {
      fail<ValueError>("{}: the shapes {} and {} do not broadcast together", name, outline.shape, (*other)->shape);
    }
    outline.shape = *common, outline.size = element_count(*common);
  }
  outline.weight = lighten(operands, outline.shape.size(), own);
  for (CodePointer& operand : operands) {
    if (operand->form == Code::Form::lazy) operand = static_cast<const Lazy&>(*operand).current();
  }
  return outline;
}

/// The array of an expression whose operands have been gathered. It is lazy unless that is ruled out.
[[gnu::always_inline]] inline Array defer(std::shared_ptr<const Expression> expression) {
  SmallVector<Storage*, 8> storages;
  for (const CodePointer& operand : expression->operands) find_storages(*operand, storages);
  const Device device = storages.empty() ? Device::current() : storages[0]->buffer.device();
  const Weight weight = expression->weight;
  auto lazy = std::make_shared<const Lazy>(std::move(expression), device, weight);
  bool is_eager = settings().eager || storages.empty();
  for (const Storage* storage : storages) is_eager |= storage->sharers.load(std::memory_order_relaxed) > 0;
  if (is_eager) return Array(lazy->evaluate());
  for (Storage* storage : storages) storage->add_reader(lazy);
  return Array(std::move(lazy));
}

}  // namespace treadle::detail
