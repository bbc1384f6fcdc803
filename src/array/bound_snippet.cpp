#include "array/bound_snippet.hpp"

#include "array/call.hpp"
#include "array/expression.hpp"
#include "array/range.hpp"
#include "array/settings.hpp"
#include "lang/access.hpp"

namespace treadle::detail {

using Role = Argument::Role;

namespace {

StoredPointer stored_source(const CodePointer& code) {
  return stored(is_array(*code) ? code : evaluate(Source(code)).code());
}

/// The element of an array with no axes, whatever the index.
class OnlyElement final : public Code {
 public:
  explicit OnlyElement(StoredPointer array) : array_(std::move(array)) { dtype = array_->dtype; }

  void bind(Call& call, const Binding& /*binding*/) const override {
    call.mix(tag_of(*this));
    call.use_array(*array_, {.pass = Pass::pointer, .is_read = true});
  }
  Value emit(Cursor& cursor, const Index& /*index*/, std::span<const Value> /*inputs*/) const override {
    return load(cursor.view().address(), Location());
  }

 private:
  StoredPointer array_;
};

/// Whether an array of no axes stands for a scalar parameter, which is then read on the device.
bool is_device_scalar(const Declared& parameter, const Argument& argument) {
  return !parameter.is_array && argument.role == Role::array && argument.code->shape.empty();
}

}  // namespace

void require_argument_count(std::string_view label, size_t parameters, size_t arguments) {
  if (parameters != arguments) fail<TypeError>("{}: it takes {} arguments, but got {}", label, parameters, arguments);
}

void require_matching(const Declared& parameter, const Argument& argument, std::string_view label) {
  const bool is_array = argument.role != Role::scalar;
  if (argument.role == Role::local || is_array != parameter.is_array) {
    fail<TypeError>("{}: '{}' is {}, but got {}", label, parameter.name, parameter.is_array ? "an array" : "a scalar",
                    argument.role == Role::local ? "local memory"
                    : is_array                   ? "an array"
                                                 : "a scalar");
  }
  const DType dtype = is_array ? argument.code->dtype : DType();
  if (dtype && parameter.dtype && !is_passable(dtype, parameter.dtype)) {
    fail<TypeError>("{}: '{}' is an array of {}, but got one of {}; convert it with astype", label, parameter.name,
                    parameter.dtype, dtype);
  }
}

StoredPointer stored_argument(const Argument& argument, std::string_view label) {
  if (argument.role == Role::sink) fail<TypeError>("{}: it got a Sink where it needs an array", label);
  return stored_source(argument.code);
}

Scalar scalar_for(const Declared& parameter, const Argument& argument, std::string_view label) {
  if (argument.scalar.dtype() == parameter.dtype) return argument.scalar;
  return convert_argument(argument.scalar, parameter.dtype,
                          [&] { return fmt::format("{}: '{}'", label, parameter.name); });
}

SnippetSpace::SnippetSpace(const SnippetState& snippet, std::span<const Argument> arguments, const Indices& indices) {
  require_argument_count(snippet.label, snippet.parameters.size(), arguments.size());
  if (const auto* given = std::get_if<Range>(&indices)) {
    range = *given;
  } else {
    const auto has_shape = [&](const Argument& argument) {
      return argument.code && argument.code->has_shape && snippet.parameters[&argument - arguments.data()].is_array;
    };
    const auto first = std::find_if(arguments.begin(), arguments.end(), has_shape);
    if (first == arguments.end()) {
      for (size_t k = 0; k < arguments.size(); ++k) {
        if (!is_device_scalar(snippet.parameters[k], arguments[k]))
          require_matching(snippet.parameters[k], arguments[k], snippet.label);
      }
      fail<ValueError>("{}: there is no array to take the length from; give the indices with over()", snippet.label);
    }
    shape = first->code->shape;
    if (const auto* slice = std::get_if<Slice>(&indices)) range = slice->resolve(first->code->size);
  }
  if (range) shape = range->size();
}

BoundSnippet::BoundSnippet(SnippetPointer snippet, std::span<Argument> arguments, bool consumes,
                           const SnippetSpace* space, Offers inputs)
    : snippet_(std::move(snippet)), inputs_(inputs) {
  require_argument_count(snippet_->label, snippet_->parameters.size(), arguments.size());
  dtype = snippet_->result;
  if (space != nullptr) {
    has_shape = true;
    shape = space->shape;
    size = element_count(shape);
    range_ = space->range;
  }
  // A lazy array that is written comes first, so that its other uses see its memory too.
  for (size_t k = 0; k < arguments.size(); ++k) {
    const Argument& argument = arguments[k];
    const bool is_lazy = argument.role == Role::array && argument.code->form == Code::Form::lazy;
    if (is_lazy && snippet_->parameters[k].use.is_written) stored(argument.code);
  }
  int64_t fused_bytes = 0;
  for (size_t k = 0; k < arguments.size(); ++k) {
    const SnippetState::Parameter& parameter = snippet_->parameters[k];
    Argument& argument = arguments[k];
    // Users' Sources all have shapes; one without is a scan's look-behind.
    if (!parameter.is_array && argument.role == Role::source && !argument.code->has_shape) {
      passed_.push_back({parameter.is_mentioned ? Way::computed : Way::unused, argument.code});
      continue;
    }
    if (is_device_scalar(parameter, argument)) {
      if (!keeps_kind(argument.code->dtype, parameter.dtype)) {
        fail<TypeError>("{}: '{}' is {}, but got an array of {}; convert it with astype", snippet_->label,
                        parameter.name, parameter.dtype, argument.code->dtype);
      }
      passed_.push_back(parameter.is_mentioned
                            ? Passed{Way::computed, std::make_shared<const OnlyElement>(stored(argument.code))}
                            : Passed());
      continue;
    }
    require_matching(parameter, argument, snippet_->label);
    if (!parameter.is_array) {
      passed_.push_back({parameter.is_mentioned ? Way::scalar : Way::unused, nullptr,
                         scalar_for(parameter, argument, snippet_->label)});
    } else if (parameter.is_mentioned) {
      passed_.push_back(pass_array(parameter, argument.role, consumes ? std::move(argument.code) : argument.code,
                                   consumes, fused_bytes));
    } else {
      passed_.emplace_back();
    }
  }
}

BoundSnippet::Passed BoundSnippet::pass_array(const SnippetState::Parameter& parameter, Role role, CodePointer code,
                                              bool consumes, int64_t& fused_bytes) const {
  const CArrayUse& use = parameter.use;
  if (role == Role::source && use.is_written) {
    fail<TypeError>(
        "{}: '{}' may be written, so it cannot be a Source or host data; pass an Array, or declare it const",
        snippet_->label, parameter.name);
  }
  if (code->form == Code::Form::stored) return {Way::stored, std::move(code)};
  const bool is_at_index = use.at_own_index && !range_ && (!code->has_shape || (has_shape && code->shape == shape));
  if (role == Role::sink) {
    if (!is_at_index || use.is_read) {
      fail<TypeError>("{0}: a Sink can stand for '{1}' only if that is just assigned to as {1}[i], with no range",
                      snippet_->label, parameter.name);
    }
    return {Way::sink, std::move(code)};
  }
  if (is_at_index && !use.is_written) {
    CodePointer current = unwrap(code);
    if (current->form == Code::Form::stored) return {Way::stored, std::move(current)};
    fused_bytes += argument_bytes(*current, shape.size());
    if (fused_bytes <= settings().fusion_bytes) return {Way::source, consumes ? std::move(current) : std::move(code)};
  }
  return {Way::stored, stored_source(code)};
}

void BoundSnippet::bind(Call& call, const Binding& binding) const {
  if (has_shape && binding.in_space) require_call_shape(*this, call);
  call.mix(snippet_->key);
  call.mix(binding.inputs.size() << 1 | binding.in_space);
  if (snippet_->loops) call.note_loops();
  if (range_) bind_range(call, *range_);

  for (size_t k = 0; k < passed_.size(); ++k) {
    const SnippetState::Parameter& parameter = snippet_->parameters[k];
    const Passed& passed = passed_[k];
    call.mix(static_cast<int>(passed.way));
    if (passed.way == Way::sink) call.forbid_streaming();
    if (passed.way == Way::scalar) {
      call.use_scalar(passed.scalar);
    } else if (passed.way == Way::stored) {
      const CArrayUse& use = parameter.use;
      const bool is_own = use.at_own_index && binding.in_space;
      const bool is_element = is_own && !range_ && passed.code->shape == call.space();
      if (use.at_own_index && use.is_unconditional && !is_element && (binding.in_space || binding.is_sink)) {
        const Range indices = range_.value_or(Range(binding.in_space ? call.size() : 1));
        require_covers(*passed.code, "'" + parameter.name + "'", indices, call.label());
      }
      const Pass pass = is_element ? Pass::element : use.at_own_index ? Pass::view : Pass::pointer;
      if (use.is_assigned && !binding.is_sink) refuse_impure(call.label(), snippet_->role, "'" + parameter.name + "'");
      // Sources and operators are pure, even where their text leaves that open by passing a pointer on.
      const bool is_written = use.is_written && binding.is_sink;
      call.use_array(static_cast<const Stored&>(*passed.code),
                     {pass, use.is_read, is_written, is_own, parameter.name,
                      is_written && use.is_unconditional && parameter.dtype.count() == 0});
    } else if (passed.way == Way::source || passed.way == Way::computed) {
      passed.code->bind(call, {.in_space = binding.in_space});
    }
  }
  for (size_t k = 0; k < passed_.size(); ++k) {
    if (passed_[k].way == Way::sink)
      passed_[k].code->bind(call, {true, binding.in_space, {&snippet_->parameters[k].dtype, 1}});
  }
}

Value BoundSnippet::emit(Cursor& cursor, const Index& index, std::span<const Value> inputs) const {
  const Location here;
  std::vector<CArgument> arguments;
  const auto offer = [&](SnippetState::Offer name, const Value& value) {
    if (snippet_->asks_for(name) && value.dtype())
      arguments.push_back({std::string(SnippetState::offer_names[name]), value});
  };
  Index own = index;
  if (range_) {
    const TracedRange range = emit_range(cursor, *range_, index.flat);
    own.flat = range.index;
    offer(SnippetState::start, range.start);
    offer(SnippetState::stop, range.stop);
    offer(SnippetState::step, range.step);
  } else {
    offer(SnippetState::n, cursor.call().count(index.space));
  }
  offer(SnippetState::N, cursor.call().count(index.space));
  offer(SnippetState::i, own.flat);
  for (size_t k = 0; k < std::min(inputs.size(), inputs_.size()); ++k) offer(inputs_[k], inputs[k]);

  /// A Sink gets its value after the snippet has run, if that wrote one.
  struct PendingSink {
    const Code* code;
    Var value, wrote;
  };
  std::vector<PendingSink> sinks;
  for (size_t k = 0; k < passed_.size(); ++k) {
    const SnippetState::Parameter& parameter = snippet_->parameters[k];
    const Passed& passed = passed_[k];
    const auto pass_element = [&](const Value& address) {
      arguments.push_back({parameter.name, address_as(address, parameter.dtype, here), parameter.use.is_written,
                           CElement{parameter.name, passed.way == Way::sink}, parameter.use.is_read});
    };
    if (passed.way == Way::scalar) {
      arguments.push_back({parameter.name, cursor.scalar()});
    } else if (passed.way == Way::computed) {
      arguments.push_back({parameter.name, cast(passed.code->emit(cursor, index, {}), parameter.dtype)});
    } else if (passed.way == Way::source) {
      pass_element(Var(cast(passed.code->emit(cursor, index, {}), parameter.dtype)).address());
    } else if (passed.way == Way::sink) {
      const PendingSink& sink = sinks.emplace_back(PendingSink{passed.code.get(), Var(parameter.dtype), false});
      pass_element(sink.value.address());
      arguments.push_back({"tr_wrote_" + parameter.name, sink.wrote.address(), true});
    } else if (passed.way == Way::stored && parameter.use.at_own_index) {
      if (!own.flat.dtype()) fail<CompileError>("{}: {} has no index i", snippet_->label, snippet_->role);
      pass_element(cursor.element(own));
    } else if (passed.way == Way::stored) {
      arguments.push_back(
          {parameter.name, address_as(cursor.view().address(), parameter.dtype, here), parameter.use.is_written});
    }
  }
  const Value result = call_snippet(*snippet_, dtype, std::move(arguments), here);
  for (PendingSink& sink : sinks) {
    if_(sink.wrote, [&] { sink.code->emit(cursor, index, std::vector<Value>{sink.value}); });
  }
  return result;
}

}  // namespace treadle::detail
