// Per-element code as a Source or Sink, whose arrays are Sources and Sinks in turn.

#include "array/divisor.hpp"
#include "array/expression.hpp"
#include "array/portal.hpp"
#include "lang/access.hpp"
#include "plan/computations/element_code.hpp"

namespace treadle::detail {
namespace {

using computations::Role;
using Element = Redirection::Element;

/// Code whose value is the address of an array's element.
class ElementAddress final : public Code {
 public:
  ElementAddress(StoredPointer array, const ElementCode::Use& use) : array_(std::move(array)), use_(use) {}

  void bind(Call& call, const Binding& binding) const override {
    const bool is_own = binding.in_space && use_.at_own_index;
    call.use_array(*array_, {.pass = is_own ? Pass::element : Pass::view,
                             .is_read = use_.is_read,
                             .is_written = use_.is_written,
                             .at_own_index = is_own,
                             .overwrites = is_own && use_.overwrites});
  }

  Value emit(Cursor& cursor, const Index& index, std::span<const Value> /*inputs*/) const override {
    if (use_.at_own_index || index.position.size() != array_->shape.size()) return cursor.element(index);
    return cursor.view().at({index.position.begin(), index.position.end()}).address();
  }

 private:
  StoredPointer array_;
  ElementCode::Use use_;
};

/// How one call reaches the arrays. As code it does nothing.
struct Reaches final : Code {
  struct Reach {
    /// At the own index, or to an address.
    Port source, sink, address;
    /// For code that is reached anywhere.
    Redirection anywhere;
  };

  void bind(Call& /*call*/, const Binding& /*binding*/) const override {}
  Value emit(Cursor& /*cursor*/, const Index& /*index*/, std::span<const Value> /*inputs*/) const override {
    return {};
  }

  std::vector<Reach> arrays;
  /// The first of the call's uses after theirs.
  size_t end = 0;
};

/// An element at the own index that is kept in a variable until the code has run.
struct Staged {
  Var value, is_stored;
};

class Fused final : public Code {
 public:
  Fused(std::shared_ptr<const ElementCode> code, std::vector<Connection> connections, std::optional<size_t> connector)
      : Code(Form::other, connector ? code->signature[*connector].type.dtype : DType(), code->space),
        code_(std::move(code)),
        connections_(std::move(connections)),
        connector_(connector.value_or(SIZE_MAX)),
        addresses_(connections_.size()) {
    for (size_t k = 0; k < connections_.size(); ++k) {
      const Connection& link = connections_[k];
      const ElementCode::Use& use = code_->uses[k];
      const CodePointer& side = use.is_written ? link.sink : link.source;
      const bool is_one_array =
          side && side->form == Form::stored && (!use.is_read || !use.is_written || link.source == link.sink);
      if (is_one_array && (use.is_written || (use.is_read && !use.at_own_index)))
        addresses_[k] = std::make_shared<const ElementAddress>(stored(side), use);
    }
  }

  void bind(Call& call, const Binding& binding) const override {
    if (binding.in_space) require_call_shape(*this, call);
    if (binding.is_sink && dtype && (binding.inputs.empty() || !keeps_kind(binding.inputs[0], dtype))) {
      fail<TypeError>("{}: an output of {} cannot take values of {}; convert them with astype", call.label(), dtype,
                      binding.inputs.empty() ? DType() : binding.inputs[0]);
    }
    const Routine& routine = *code_->bound.routine;
    call.mix(tag_of(*this) | binding.in_space);
    call.mix(routine.key);
    call.mix(connector_);
    if (routine.needs.loops) call.note_loops();

    const auto reaches = std::make_shared<Reaches>();
    call.use_code(reaches);
    for (size_t k = 0; k < connections_.size(); ++k) reaches->arrays.push_back(bind_array(call, k, binding.in_space));
    reaches->end = call.bind(*reaches, {}).first_use;

    for (size_t axis = shape.size(); axis-- > 1;) {
      call.use_integer(shape[axis]);
      Divisor::bind(call, std::max<int64_t>(shape[axis], 1));
    }
    for (size_t k = 0; k < connections_.size(); ++k) {
      if (code_->signature[k].role == Role::scalar) call.use_scalar(connections_[k].scalar);
      for (const int64_t extent : code_->signature[k].type.shape) call.use_integer(extent);
    }
    code_->bound.bind_captured(call, binding, nullptr, "the transformation of an input");
  }

  Value emit(Cursor& cursor, const Index& index, std::span<const Value> inputs) const override {
    const auto& reaches = static_cast<const Reaches&>(cursor.code());
    // The arrays are emitted through their ports, any number of times, so the cursor moves past them.
    std::construct_at(&cursor, cursor.call(), reaches.end);

    std::vector<InlinedArgument> arguments = {{index.flat}};
    for (const Value& along : position_of(cursor, index)) arguments.push_back({along});
    std::vector<Redirection> arrays(connections_.size());
    std::vector<std::optional<Staged>> staged(connections_.size());
    for (size_t k = 0; k < connections_.size(); ++k) {
      const Parameter& parameter = code_->signature[k];
      if (parameter.role == Role::scalar) {
        arguments.push_back({cursor.scalar()});
        continue;
      }
      arrays[k] = redirect(k, reaches.arrays[k], index, inputs, staged[k]);
      arrays[k].name = parameter.name;
      arguments.push_back({.array = &arrays[k]});
      for (size_t axis = 0; axis < parameter.type.shape.size(); ++axis) arguments.push_back({cursor.scalar()});
    }
    for (const Value& value : code_->bound.take_captured(cursor)) arguments.push_back({value});
    inline_routine(*code_->bound.routine, arguments);

    for (size_t k = 0; k < staged.size(); ++k) {
      const std::optional<Staged>& element = staged[k];
      if (!element) continue;
      if (k == connector_) return element->value;
      const auto store = [&] { reaches.arrays[k].sink(index, {element->value}); };
      code_->uses[k].overwrites ? store() : void(if_(element->is_stored, store));
    }
    return {};
  }

  bool find_written(std::vector<StoredPointer>& arrays) const {
    for (const BoundRoutine::Captured& captured : code_->bound.captured) {
      if (captured.array && code_->bound.routine->uses[captured.parameter].is_written) arrays.push_back(captured.array);
    }
    return std::ranges::all_of(
        connections_, [&](const Connection& link) { return !link.sink || find_written_arrays(link.sink, arrays); });
  }

 private:
  Reaches::Reach bind_array(Call& call, size_t k, bool in_space) const {
    const Connection& link = connections_[k];
    const ElementCode::Use& use = code_->uses[k];
    const CodePointer source = use.is_read ? link.source : nullptr, sink = use.is_written ? link.sink : nullptr;
    call.mix((addresses_[k] ? 1 : 0) + 2 * use.at_own_index + 4 * use.overwrites);
    if (addresses_[k]) return {.address = call.bind(*addresses_[k], {.in_space = in_space})};
    if (!source && !sink) return {};
    if (!use.at_own_index) return {.anywhere = Portal("", source, sink).bind_anywhere(call)};
    Reaches::Reach reach;
    if (source) reach.source = call.bind(*source, {.in_space = in_space});
    if (sink) reach.sink = call.bind(*sink, {true, in_space, {&sink->dtype, 1}});
    if (sink && !use.overwrites) call.forbid_streaming();
    return reach;
  }

  Redirection redirect(size_t k, const Reaches::Reach& reach, const Index& index, std::span<const Value> inputs,
                       std::optional<Staged>& staged) const {
    const ElementCode::Use& use = code_->uses[k];
    if (addresses_[k]) {
      return {.address = [&reach, &index, &use](const Element& element) {
        return reach.address(use.at_own_index ? index : Index{.flat = element.flat, .position = element.position});
      }};
    }
    if (!use.at_own_index || (!use.is_read && !use.is_written)) return reach.anywhere;
    // Loading before anything is stored is what lets an output be the same array.
    const Value loaded = !use.is_read      ? Value()
                         : k == connector_ ? convert(inputs[0], dtype, Location())
                                           : reach.source(index);
    if (!use.is_written) return {.load = [loaded](const Element& /*own*/) { return loaded; }};
    Staged& element =
        staged.emplace(Staged{use.is_read ? Var(loaded) : Var(code_->signature[k].type.dtype), Var(bool_)});
    Redirection array{.address = [&element](const Element& /*own*/) { return element.value.address(); }};
    if (!use.overwrites) array.note_store = [&element] { element.is_stored = true; };
    return array;
  }

  std::vector<Value> position_of(Cursor& cursor, const Index& index) const {
    std::vector<Value> position(shape.size(), index.flat);
    for (size_t axis = shape.size(); axis-- > 1;) {
      const Value extent = cursor.scalar();
      const Divisor::Division division = Divisor::divide(cursor, position[0], extent);
      position[axis] = division.remainder, position[0] = division.quotient;
    }
    return index.position.size() == shape.size() ? index.position : position;
  }

  std::shared_ptr<const ElementCode> code_;
  std::vector<Connection> connections_;
  /// Beyond the parameters if there is none.
  size_t connector_;
  /// For the arrays that the code reaches in memory.
  std::vector<CodePointer> addresses_;
};

}  // namespace

CodePointer fuse(std::shared_ptr<const ElementCode> code, std::vector<Connection> connections,
                 std::optional<size_t> connector) {
  return std::make_shared<const Fused>(std::move(code), std::move(connections), connector);
}

bool find_written_arrays(const CodePointer& sink, std::vector<StoredPointer>& arrays) {
  if (const auto* fused = dynamic_cast<const Fused*>(sink.get())) return fused->find_written(arrays);
  if (sink->form == Code::Form::stored) arrays.push_back(stored(sink));
  return sink->form == Code::Form::stored;
}

}  // namespace treadle::detail
