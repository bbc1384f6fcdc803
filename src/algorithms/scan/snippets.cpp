// The scan that is made of C snippets.

#include "algorithms/scan_job.hpp"
#include "array/range.hpp"
#include "core/fail.hpp"
#include "treadle/algorithms/scan.hpp"
#include "treadle/lang.hpp"

namespace treadle {

using detail::BoundSnippet;
using detail::Code;
using detail::fail;
using detail::SnippetPointer;

namespace {

/// An array's element at or just before the index.
class Behind final : public Code {
 public:
  Behind(detail::StoredPointer array, int offset) : array_(std::move(array)), offset_(offset) { dtype = array_->dtype; }

  void bind(detail::Call& call, const detail::Binding& /*binding*/) const override {
    detail::require_covers(*array_, "the look-behind array", call.size() + offset_, call.label());
    call.mix(offset_);
    call.use_array(*array_, {.is_read = true, .at_own_index = offset_ == 0});
  }

  Value emit(detail::Cursor& cursor, const detail::Index& index, std::span<const Value> /*inputs*/) const override {
    const View array = cursor.view();
    if (offset_ == 0) return array[index.flat];
    Var value(dtype);
    if_(index.flat > 0, [&] { value = array[index.flat - 1]; });
    return value;
  }

 private:
  detail::StoredPointer array_;
  int offset_;
};

}  // namespace

struct Scan::State {
  State(const Definition& definition, const std::shared_ptr<const detail::CUnit>& preamble, const std::string& label)
      : op(definition.dtype, definition.parameters, definition.combine, definition.neutral, preamble, label),
        is_sequential(definition.sequential) {
    if (definition.input.empty() || definition.output.empty())
      fail<ValueError>("{}: it needs an input and an output", label);
    // Each look-behind name is one more parameter of the snippets that read.
    const std::vector<Declared>& declared = definition.parameters.parameters();
    std::vector<Declared> extended = declared;
    for (const LookBehind& entry : definition.look_behind) {
      const auto array = std::find_if(declared.begin(), declared.end(),
                                      [&](const Declared& p) { return p.is_array && p.name == entry.array; });
      if (array == declared.end() || (entry.offset != 0 && entry.offset != -1)) {
        fail<ValueError>(
            "{}: the look-behind '{}' is {}[i + {}]; it needs an array parameter, and an offset of 0 or -1", label,
            entry.name, entry.array, entry.offset);
      }
      extended.push_back({array->dtype, entry.name});
      behind.emplace_back(array - declared.begin(), entry.offset);
    }
    const auto snippet = [&](DType result, const Declaration& parameters, const std::string& code, const char* role) {
      return std::make_shared<const detail::SnippetState>(result, parameters, code, preamble, label, role);
    };
    input = snippet(definition.dtype, extended, definition.input, "the input");
    output = snippet(DType(), definition.parameters, definition.output, "the output");
    if (!definition.segment_start.empty())
      segment_start = snippet(bool_, extended, definition.segment_start, "the segment start");
  }

  detail::OperatorSnippets op;
  SnippetPointer input, output, segment_start;
  /// The position of each look-behind's array, and its offset.
  std::vector<std::pair<size_t, int>> behind;
  bool is_sequential;
};

Scan::Scan(const Definition& definition)
    : state_(std::make_shared<const State>(definition, detail::preamble_of(definition.options),
                                           detail::label_of(definition.options, "scan"))) {}

void Scan::call(std::span<Argument> arguments) const {
  const State& state = *state_;
  const detail::SnippetSpace space =
      size_ ? detail::SnippetSpace(*size_) : detail::SnippetSpace(*state.output, arguments, {});
  const BoundSnippet output(state.output, arguments, false, &space, BoundSnippet::sink_inputs);
  const detail::SnippetOperator op(state.op, arguments);

  std::vector<Argument> extended;
  if (!state.behind.empty()) extended.assign(arguments.begin(), arguments.end());
  for (const auto& [position, offset] : state.behind) {
    extended.emplace_back(Source(
        std::make_shared<const Behind>(detail::stored_argument(arguments[position], state.input->label), offset)));
  }
  const std::span<Argument> reading = extended.empty() ? arguments : extended;
  std::optional<BoundSnippet> starts;
  if (state.segment_start)
    starts.emplace(state.segment_start, reading, false, &space, std::span(BoundSnippet::operator_inputs, 1));
  const BoundSnippet input(state.input, reading, true, &space);
  detail::run_scan(
      {state.input->label, input, op.get(), output, starts ? &*starts : nullptr, false, state.is_sequential});
}

}  // namespace treadle
