#include "array/bound_arguments.hpp"

#include "array/call.hpp"
#include "array/range.hpp"

namespace treadle::detail {

void BoundRoutine::bind_captured(Call& call, const Binding& binding, const Range* indices,
                                 std::string_view role) const {
  for (const Captured& one : captured) {
    if (!one.array) {
      call.use_scalar(one.scalar);
      continue;
    }
    const ParameterUse& use = routine->uses[one.parameter];
    if (use.is_written && !binding.is_sink) refuse_impure(call.label(), role, "an array");
    if (indices != nullptr && use.is_unconditional)
      require_covers(*one.array, "a captured array", *indices, call.label());
    const bool is_own = indices != nullptr && binding.in_space && use.at_own_index;
    call.use_array(*one.array, {Pass::view, use.is_read, use.is_written, is_own, "captured"});
  }
}

std::vector<Value> BoundRoutine::take_captured(Cursor& cursor) const {
  std::vector<Value> values;
  for (const Captured& one : captured) {
    if (one.array) {
      append_view(values, cursor.view(), !one.array->is_contiguous);
    } else {
      values.push_back(cursor.scalar());
    }
  }
  return values;
}

std::vector<Traced> input_parameters(Trace& trace, std::span<const DType> inputs, bool is_indexed) {
  std::vector<Traced> parameters;
  for (const DType type : inputs) {
    parameters.emplace_back(trace.parameter(type, Space::none, is_indexed && parameters.empty() ? "i" : ""));
  }
  if (is_indexed) trace.own_index = parameters[0].value;
  return parameters;
}

}  // namespace treadle::detail
