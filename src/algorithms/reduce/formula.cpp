#include "algorithms/reduce/formula.hpp"

#include "array/call.hpp"

namespace treadle::detail {
namespace {

/// Applies a formula to its Sources; or, if it has a Sink, to the value that it is given.
class Applied final : public Code {
 public:
  Applied(Formula formula, const Shape& shape, std::initializer_list<CodePointer> sources, CodePointer sink)
      : Code(Form::other, formula.dtype, shape),
        formula_(std::move(formula)),
        sources_(sources),
        sink_(std::move(sink)) {}

  void bind(Call& call, const Binding& binding) const override {
    call.mix(reinterpret_cast<uintptr_t>(formula_.function));
    call.mix(dtype.id());
    // As in array arithmetic, or rounding would depend on whether a Source is still an expression.
    call.forbid_contraction();
    for (const CodePointer& source : sources_) source->bind(call, {.in_space = binding.in_space});
    for (const Scalar& parameter : formula_.parameters) call.use_scalar(parameter);
    if (sink_) sink_->bind(call, {true, binding.in_space, {&dtype, 1}});
  }

  Value emit(Cursor& cursor, const Index& index, std::span<const Value> inputs) const override {
    std::vector<Value> terms;
    if (sink_) terms.push_back(inputs[0]);
    for (const CodePointer& source : sources_) terms.push_back(source->emit(cursor, index, {}));
    for (size_t k = 0; k < formula_.parameters.size(); ++k) terms.push_back(cursor.scalar());
    Value result = formula_.function(terms, index.flat);
    if (result.dtype() != dtype) result = cast(result, dtype);
    return sink_ ? sink_->emit(cursor, index, {&result, 1}) : result;
  }

 private:
  Formula formula_;
  SmallVector<CodePointer, 2> sources_;
  CodePointer sink_;
};

}  // namespace

CodePointer applied(Formula formula, const Shape& shape, std::initializer_list<CodePointer> sources) {
  return std::make_shared<const Applied>(std::move(formula), shape, sources, nullptr);
}

CodePointer applied_before(Formula formula, CodePointer sink) {
  const Shape& shape = sink->shape;
  return std::make_shared<const Applied>(std::move(formula), shape, std::initializer_list<CodePointer>(),
                                         std::move(sink));
}

}  // namespace treadle::detail
