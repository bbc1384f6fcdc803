#include "array/lambda.hpp"

#include "array/bound_arguments.hpp"
#include "array/call.hpp"
#include "array/range.hpp"
#include "array/settings.hpp"
#include "core/layout.hpp"
#include "core/spin_lock.hpp"
#include "lang/access.hpp"
#include "runtime/fork_safe_mutex.hpp"

namespace treadle {
namespace detail {
namespace {

/// Traces a lambda, unless its front end keeps the traces, and passes what it captured to each call.
class Closure final : Captures {
 public:
  /// If `is_indexed`, the first input is the lambda's own index. `role` names the lambda in errors.
  Closure(const Callable& lambda, const char* name, const char* role, std::span<const DType> inputs, bool is_indexed) {
    if (lambda.bound) {
      bound_ = lambda.bound->routine_for(name, inputs, is_indexed);
      for (const Captured& captured : bound_.captured) {
        if (!captured.array) scalar_bytes_ += round_up(captured.scalar.dtype().size(), 8);
      }
      return;
    }
    const auto trace_body = [&](Trace& trace) {
      bound_.captured.clear();
      views_.clear();
      scalar_bytes_ = 0;
      trace_ = &trace;
      trace.captures = this;
      trace.captures_numbers = lambda.has_captures;
      return lambda(role, input_parameters(trace, inputs, is_indexed));
    };
    bound_.routine = trace_routine(name, nullptr, lambda.where, trace_body).routine;
    views_.clear();
  }

  static Closure* of(Trace& trace) { return static_cast<Closure*>(trace.root().captures); }

  View capture(const StoredPointer& array) {
    for (const auto& [known, view] : views_) {
      if (known->dtype == array->dtype && known->coincides_with(*array)) return view;
    }
    bound_.captured.push_back({array, {}, trace_->routine().parameters.size()});
    const auto rank = static_cast<int>(array->shape.size());
    return views_
        .emplace_back(array.get(),
                      view_parameter(*trace_, array->dtype, Space::device_memory, rank, !array->is_contiguous, "array"))
        .second;
  }

  const BoundRoutine& bound() const { return bound_; }
  DType result() const { return bound_.routine->result; }
  const Routine* routine() const { return bound_.routine.get(); }
  std::span<const BoundRoutine::Captured> captured() const { return bound_.captured; }
  int64_t scalar_bytes() const { return std::min<int64_t>(scalar_bytes_, settings().fusion_bytes / 2); }
  std::vector<StoredPointer> arrays() const {
    std::vector<StoredPointer> found;
    for (const Captured& captured : bound_.captured) {
      if (captured.array) found.push_back(captured.array);
    }
    return found;
  }

  /// `indices` are those that the lambda's own index takes, if it has one.
  void bind(Call& call, const Binding& binding, const Range* indices) const {
    call.mix(bound_.routine->key);
    if (bound_.routine->needs.loops) call.note_loops();
    bound_.bind_captured(call, binding, indices, "the lambda of a Source, Operator or Ufunc");
  }

  Value emit(Cursor& cursor, std::vector<Value> arguments) const {
    for (const Value& captured : bound_.take_captured(cursor)) arguments.push_back(captured);
    return call_routine(bound_.routine, arguments, Location());
  }

 private:
  using Captured = BoundRoutine::Captured;

  /// A long unrolled loop must not use up the room for arguments, so numbers past a limit become constants.
  std::optional<Value> capture(const Scalar& value) override {
    scalar_bytes_ += round_up(value.dtype().size(), 8);
    if (scalar_bytes_ > settings().fusion_bytes / 2) return std::nullopt;
    bound_.captured.push_back({nullptr, value});
    return trace_->parameter(value.dtype());
  }

  BoundRoutine bound_;
  // While tracing.
  Trace* trace_ = nullptr;
  std::vector<std::pair<const Stored*, View>> views_;
  int64_t scalar_bytes_ = 0;
};

DType value_type_of(const Closure& closure, const Callable& lambda) {
  if (!closure.result()) misuse(lambda.where, "the lambda of a Source must return a value");
  return closure.result();
}

class IndexedSource final : public Code {
 public:
  IndexedSource(const Shape& shape, const Callable& lambda)
      : Code(Form::other, DType(), shape),
        axes_(lambda.takes_view.size() == shape.size() && shape.size() > 1 ? shape.size() : 1),
        closure_(lambda, "source", "the lambda of a Source", std::vector(axes_, int64), axes_ == 1) {
    dtype = value_type_of(closure_, lambda);
  }

  void bind(Call& call, const Binding& binding) const override {
    if (binding.in_space) require_call_shape(*this, call);
    for (size_t axis = 1; axis < axes_; ++axis) call.use_integer(shape[axis]);
    const Range indices(size);
    closure_.bind(call, binding, &indices);
  }

  Value emit(Cursor& cursor, const Index& index, std::span<const Value> /*inputs*/) const override {
    std::vector<Value> indices = {index.flat};
    while (indices.size() < axes_) indices.push_back(cursor.scalar());
    if (axes_ > 1 && index.position.size() == axes_) return closure_.emit(cursor, index.position);
    // From the back, each axis's extent gives way to its index.
    for (size_t axis = axes_ - 1; axis > 0; --axis) {
      const Value rest = indices[0], quotient = rest / indices[axis];
      indices[axis] = rest - quotient * indices[axis];
      indices[0] = quotient;
    }
    return closure_.emit(cursor, std::move(indices));
  }

 private:
  size_t axes_;
  Closure closure_;
};

class RangeSource final : public Code {
 public:
  RangeSource(const Range& range, const Callable& lambda)
      : Code(Form::other, DType(), range.size()),
        range_(range),
        closure_(lambda, "source", "the lambda of a Source", std::array{int64}, true) {
    dtype = value_type_of(closure_, lambda);
  }

  void bind(Call& call, const Binding& binding) const override {
    if (binding.in_space) require_call_shape(*this, call);
    bind_range(call, range_);
    // The lambda's index is not the call's.
    closure_.bind(call, {.in_space = false}, &range_);
  }

  Value emit(Cursor& cursor, const Index& index, std::span<const Value> /*inputs*/) const override {
    return closure_.emit(cursor, {emit_range(cursor, range_, index.flat).index});
  }

 private:
  Range range_;
  Closure closure_;
};

class MappedSource final : public Code {
 public:
  MappedSource(const Shape& shape, const Callable& lambda, std::span<const DType> types,
               std::vector<CodePointer> sources)
      : Code(Form::other, DType(), shape),
        sources_(std::move(sources)),
        closure_(lambda, "map", "the lambda of map", types, false) {
    dtype = value_type_of(closure_, lambda);
  }

  void bind(Call& call, const Binding& binding) const override {
    for (const CodePointer& source : sources_) source->bind(call, {.in_space = binding.in_space});
    closure_.bind(call, binding, nullptr);
  }

  Value emit(Cursor& cursor, const Index& index, std::span<const Value> /*inputs*/) const override {
    std::vector<Value> values;
    for (const CodePointer& source : sources_) values.push_back(source->emit(cursor, index, {}));
    return closure_.emit(cursor, std::move(values));
  }

 private:
  std::vector<CodePointer> sources_;
  Closure closure_;
};

/// The lambda of a Sink or Operator for one set of value types.
class TypedConsumer final : public Code {
 public:
  TypedConsumer(const Callable& lambda, const char* role, std::vector<DType> types, bool takes_index,
                std::optional<Range> range)
      : types(std::move(types)),
        takes_index_(takes_index),
        range_(range),
        closure_(lambda, takes_index ? "sink" : "operator", role, this->types, takes_index) {
    dtype = closure_.result();
  }

  void bind(Call& call, const Binding& binding) const override {
    const Range indices = range_.value_or(Range(binding.in_space ? call.size() : 1));
    if (range_) bind_range(call, *range_);
    closure_.bind(call, binding, takes_index_ ? &indices : nullptr);
  }

  Value emit(Cursor& cursor, const Index& index, std::span<const Value> inputs) const override {
    std::vector<Value> arguments;
    if (takes_index_) arguments.push_back(range_ ? emit_range(cursor, *range_, index.flat).index : index.flat);
    arguments.insert(arguments.end(), inputs.begin(),
                     inputs.begin() + static_cast<int>(types.size() - arguments.size()));
    return closure_.emit(cursor, std::move(arguments));
  }

  const Closure& closure() const { return closure_; }

  /// Those of the lambda's parameters.
  const std::vector<DType> types;

 private:
  bool takes_index_;
  std::optional<Range> range_;
  Closure closure_;
};

class Consumer final : public Code {
 public:
  Consumer(Callable lambda, const char* role, bool takes_index, std::optional<Range> range)
      : lambda_(std::move(lambda)), role_(role), takes_index_(takes_index), range_(range) {}

  void bind(Call& call, const Binding& binding) const override {
    SmallVector<DType, 4> types;
    if (takes_index_) types.push_back(int64);
    for (size_t k = 0; k < binding.inputs.size() && uses_input(k); ++k) types.push_back(binding.inputs[k]);
    call.use_code(traced_for(types)).bind(call, binding);
  }

  Value emit(Cursor& cursor, const Index& index, std::span<const Value> inputs) const override {
    return cursor.code().emit(cursor, index, inputs);
  }

  bool uses_input(size_t position) const override { return position + takes_index_ < lambda_.takes_view.size(); }

 private:
  CodePointer traced_for(std::span<const DType> types) const {
    const std::lock_guard<std::mutex> tracing(mutex_);
    for (const auto& known : traced_) {
      if (std::equal(types.begin(), types.end(), known->types.begin(), known->types.end())) return known;
    }
    const auto traced = std::make_shared<const TypedConsumer>(lambda_, role_, std::vector(types.begin(), types.end()),
                                                              takes_index_, range_);
    const std::lock_guard delays_forks(SpinLock::of(this));
    return traced_.emplace_back(traced);
  }

  Callable lambda_;
  const char* role_;
  bool takes_index_;
  std::optional<Range> range_;
  mutable ForkResetMutex mutex_;
  mutable std::vector<std::shared_ptr<const TypedConsumer>> traced_;
};

}  // namespace

CodePointer indexed_source(const Shape& shape, const Callable& lambda) {
  return std::make_shared<const IndexedSource>(shape, lambda);
}

CodePointer range_source(const Range& range, const Callable& lambda) {
  return std::make_shared<const RangeSource>(range, lambda);
}

CodePointer mapped_source(const Callable& lambda, std::vector<CodePointer> sources) {
  Shape shape;
  std::vector<DType> types;
  for (const CodePointer& source : sources) {
    const std::optional<Shape> common = broadcast_shapes(shape, source->shape);
    if (!common) fail<ValueError>("map: the shapes {} and {} do not broadcast together", shape, source->shape);
    shape = *common;
    types.push_back(source->dtype);
  }
  return std::make_shared<const MappedSource>(shape, lambda, types, std::move(sources));
}

CodePointer consumer(Callable lambda, const char* role, bool takes_index, std::optional<Range> range) {
  return std::make_shared<const Consumer>(std::move(lambda), role, takes_index, range);
}

TracedLambda trace_lambda(const Callable& lambda, const char* role, std::span<const DType> types) {
  const auto code =
      std::make_shared<const TypedConsumer>(lambda, role, std::vector(types.begin(), types.end()), false, std::nullopt);
  const Closure& closure = code->closure();
  return {code, closure.arrays(), closure.scalar_bytes(), closure.routine(), closure.captured()};
}

BoundRoutine trace_closure(const Callable& lambda, const char* name, std::span<const DType> types, bool is_indexed) {
  return Closure(lambda, name, name, types, is_indexed).bound();
}

}  // namespace detail

View Array::view(Location where) const {
  detail::Closure* closure = detail::Closure::of(detail::Trace::current(where));
  if (closure == nullptr) detail::misuse(where, "a Kernel cannot capture an Array; pass it as an argument");
  return closure->capture(detail::stored(code()));
}

}  // namespace treadle
