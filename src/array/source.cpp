#include "treadle/array/source.hpp"

#include "array/bound_snippet.hpp"
#include "array/call.hpp"
#include "array/expression.hpp"
#include "array/lambda.hpp"
#include "array/settings.hpp"
#include "lang/access.hpp"

namespace treadle {

using detail::BoundSnippet;
using detail::CodePointer;
using detail::fail;

namespace {

CodePointer snippet_source(const Snippet& snippet, std::vector<Argument>& arguments,
                           const detail::SnippetSpace& space) {
  if (!snippet.state()->result)
    fail<TypeError>("Source: {} has no value; give the Snippet a result type", snippet.state()->label);
  return std::make_shared<const BoundSnippet>(snippet.state(), arguments, false, &space);
}

CodePointer constant_source(const Scalar& value) {
  if (!value.dtype()) fail<ValueError>("Source: the Scalar is empty");
  return std::make_shared<const detail::Constant>(value);
}

class Unzipped final : public detail::Code {
 public:
  explicit Unzipped(std::vector<Sink> sinks) : sinks_(std::move(sinks)) {
    for (const Sink& sink : sinks_) {
      const Code& code = *sink.code();
      if (!code.has_shape) continue;
      if (has_shape && !(shape == code.shape))
        fail<ValueError>("unzip: the shapes {} and {} differ", shape, code.shape);
      has_shape = true, shape = code.shape, size = code.size;
    }
  }

  void bind(detail::Call& call, const detail::Binding& binding) const override {
    const DType whole = binding.inputs.empty() ? DType() : binding.inputs[0];
    if (!whole || whole.count() != sinks_.size()) {
      fail<TypeError>("{}: unzip has {} Sinks, so it needs values of as many parts, not of {}", call.label(),
                      sinks_.size(), whole);
    }
    call.mix(whole.id());
    for (int k = 0; k < sinks_.size(); ++k) {
      const DType part = detail::part_type(whole, k);
      sinks_[k].code()->bind(call, {true, binding.in_space, {&part, 1}});
    }
  }

  Value emit(detail::Cursor& cursor, const detail::Index& index, std::span<const Value> inputs) const override {
    for (int k = 0; k < sinks_.size(); ++k) sinks_[k].code()->emit(cursor, index, std::vector{inputs[0][k]});
    return {};
  }

 private:
  std::vector<Sink> sinks_;
};

}  // namespace

Source::Source(const Scalar& value) : code_(constant_source(value)) {}

Source::Source(const Shape& shape, const detail::Callable& lambda) : code_(detail::indexed_source(shape, lambda)) {}

Source::Source(const Snippet& snippet, std::vector<Argument> arguments)
    : code_(snippet_source(snippet, arguments, detail::SnippetSpace(*snippet.state(), arguments, {}))) {}

Source::Source(const Shape& shape, const Snippet& snippet, std::vector<Argument> arguments)
    : code_(snippet_source(snippet, arguments, detail::SnippetSpace(shape))) {}

DType Source::dtype() const { return code()->dtype; }

const Shape& Source::shape() const { return code()->shape; }

int64_t Source::size() const { return code()->size; }

Source Source::astype(DType dtype) const& { return Source(*this).astype(dtype); }

Source Source::astype(DType dtype) && {
  if (dtype == this->dtype()) return std::move(*this);
  // A Source follows later writes to its array, so only one that nothing else can write gives way to its expression.
  if (code_->form == detail::Code::Form::lazy && code_.use_count() == 1) return Array(std::move(code_)).astype(dtype);
  return Source(detail::converted(std::move(code_), dtype));
}

const CodePointer& Source::code() const& {
  if (!code_) fail<ValueError>("this Source holds nothing: it was moved from");
  return code_;
}

CodePointer Source::code() && {
  code();
  return detail::unwrap(std::move(code_));
}

Sink::Sink(const Array& array)
    : code_(array.code()->form == detail::Code::Form::stored ? array.code() : detail::stored(array.code())) {
  const auto& target = static_cast<const detail::Stored&>(*code_);
  if (!target.is_writeable) detail::refuse_write("Sink", target);
}

Sink::Sink(detail::Callable lambda) : code_(detail::consumer(std::move(lambda), "the lambda of a Sink", true)) {}

Sink::Sink(const Snippet& snippet, std::vector<Argument> arguments)
    : code_(std::make_shared<const BoundSnippet>(snippet.state(), arguments, false, nullptr,
                                                 BoundSnippet::sink_inputs)) {}

Source detail::map(const Callable& lambda, std::vector<Source> sources) {
  std::vector<CodePointer> codes;
  int64_t fused_bytes = 0;
  for (const Source& source : sources) {
    fused_bytes += argument_bytes(*source.code(), source.shape().size());
    const bool is_too_much = source.code()->form == Code::Form::lazy && fused_bytes > settings().fusion_bytes;
    codes.push_back(is_too_much ? stored(source.code()) : source.code());
  }
  return Source(mapped_source(lambda, std::move(codes)));
}

Source zip(std::vector<Source> sources) {
  detail::Callable gather;
  gather.takes_view.resize(sources.size());
  gather.body = [](std::span<const detail::Traced> parts) {
    std::vector<Operand> values;
    for (const detail::Traced& part : parts) values.emplace_back(part.value);
    return tuple(values);
  };
  return detail::map(gather, std::move(sources));
}

Sink unzip(std::vector<Sink> sinks) { return Sink(std::make_shared<const Unzipped>(std::move(sinks))); }

}  // namespace treadle
