#include "treadle/algorithms/select.hpp"

#include "algorithms/select/job.hpp"
#include "array/bound_snippet.hpp"
#include "array/expression.hpp"
#include "array/lambda.hpp"
#include "array/settings.hpp"
#include "core/fail.hpp"
#include "treadle/algorithms/reduce.hpp"
#include "treadle/algorithms/scan.hpp"
#include "treadle/algorithms/sort.hpp"
#include "treadle/array/arithmetic.hpp"
#include "treadle/lang/math.hpp"

namespace treadle {

using detail::Code;
using detail::CodePointer;
using detail::fail;
using detail::SelectRequest;
using Keep = SelectRequest::Keep;

namespace {

SelectRequest request(std::string_view label, Source values, Predicate predicate, Keep keep = Keep::where_true) {
  CodePointer test = std::move(predicate).code();
  if (!test) fail<ValueError>("{}: the Predicate holds nothing: it was moved from", label);
  if (test->dtype && !test->dtype.is_number()) {
    fail<TypeError>("{}: the mask is of {}; it must be of booleans or numbers", label, test->dtype);
  }
  const bool is_lambda = !test->dtype;
  if (keep == Keep::first_of_equals && is_lambda && !test->uses_input(1)) {
    fail<TypeError>("{}: the lambda must take two values, the earlier and the later, and say whether they are equal",
                    label);
  }
  const size_t rank = values.shape().size();
  const int64_t fused_bytes = detail::argument_bytes(*values.code(), rank) + detail::argument_bytes(*test, rank);
  if (test->form == Code::Form::lazy && fused_bytes > detail::settings().fusion_bytes) detail::stored(test);
  return {label, std::move(values).code(), detail::unwrap(std::move(test)), keep};
}

Array full_length_array(const SelectRequest& request) {
  return empty(request.values->size, request.values->dtype, detail::device_for(request));
}

Selection to_new_array(const SelectRequest& request) {
  const Array values = full_length_array(request);
  return {values, detail::run_selection(request, *values.code())};
}

Value are_equal(Value a, Value b) {
  if (a.dtype().is_number()) return a == b;
  Value all = true;
  for (int part = 0; part < a.dtype().count(); ++part) all = all & are_equal(a[part], b[part]);
  return all;
}

/// Equal, or both NaN.
Value are_alike(Value a, Value b) {
  return (a == b) | ((a != a) & (b != b));  // NOLINT(misc-redundant-expression): only NaN differs from itself
}

Source flattened(Source values) {
  return values.shape().size() == 1 ? std::move(values) : evaluate(std::move(values)).reshape(-1);
}

/// The index itself.
class FlatIndex final : public Code {
 public:
  explicit FlatIndex(const Shape& shape) : Code(Form::other, int64, shape) {}

  void bind(detail::Call& call, const detail::Binding& /*binding*/) const override {
    static const detail::Key key = detail::Key().add("flat index");
    call.mix(key);
  }
  Value emit(detail::Cursor& /*cursor*/, const detail::Index& index, std::span<const Value> /*inputs*/) const override {
    return index.flat;
  }
};

SelectRequest index_request(std::string_view label, Source values) {
  Source indices(std::make_shared<const FlatIndex>(values.shape()));
  return request(label, std::move(indices), std::move(values));
}

Array exact_array(const Selection& selection) {
  const Array chosen = selection.trimmed();
  // A view keeps all the room alive, which is too much for a small result.
  return chosen.size() < selection.values.size() / 4 ? chosen.copy() : chosen;
}

/// Reads the mask twice, but allocates no more than the result.
Array count_and_select(const SelectRequest& request) {
  const auto count = sum(Source(request.predicate).astype(bool_)).item<int64_t>();
  Array result = empty(count, request.values->dtype, detail::device_for(request));
  if (count > 0) detail::run_selection(request, *result.code());
  return result;
}

}  // namespace

Predicate::Predicate(detail::Callable lambda)
    : code_(detail::consumer(std::move(lambda), "the lambda of a Predicate", false)) {}

Predicate::Predicate(const Snippet& snippet, std::vector<Argument> arguments)
    : code_(std::make_shared<const detail::BoundSnippet>(snippet.state(), arguments, false, nullptr,
                                                         std::span(detail::BoundSnippet::operator_inputs, 2))) {
  if (!code_->dtype)
    fail<TypeError>("Predicate: {} has no value; give the Snippet a result type", snippet.state()->label);
}

Predicate Predicate::equal() {
  static const auto* const shared = new Predicate(are_equal);
  return *shared;
}

Array Selection::trimmed() const { return values.slice({0, count.item<int64_t>()}); }

Selection copy_if(Source values, Predicate keep) {
  return to_new_array(request("copy_if", std::move(values), std::move(keep)));
}

Array copy_if(Source values, Predicate keep, const Sink& output) {
  return detail::run_selection(request("copy_if", std::move(values), std::move(keep)), *output.code());
}

Selection remove_if(Source values, Predicate drop) {
  return to_new_array(request("remove_if", std::move(values), std::move(drop), Keep::where_false));
}

Array remove_if(Source values, Predicate drop, const Sink& output) {
  return detail::run_selection(request("remove_if", std::move(values), std::move(drop), Keep::where_false),
                               *output.code());
}

Partition partition_if(Source values, Predicate select) {
  const SelectRequest both = request("partition_if", std::move(values), std::move(select));
  const Array selected = full_length_array(both), rejected = full_length_array(both);
  const Array count = detail::run_selection(both, *selected.code(), rejected.code().get());
  return {{selected, count}, {rejected, rejected.size() - count}};
}

Array partition_if(Source values, Predicate select, const Sink& selected, const Sink& rejected) {
  return detail::run_selection(request("partition_if", std::move(values), std::move(select)), *selected.code(),
                               rejected.code().get());
}

Selection unique_consecutive(Source values, Predicate equal) {
  return to_new_array(request("unique_consecutive", std::move(values), std::move(equal), Keep::first_of_equals));
}

Array unique_consecutive(Source values, Predicate equal, const Sink& output) {
  return detail::run_selection(
      request("unique_consecutive", std::move(values), std::move(equal), Keep::first_of_equals), *output.code());
}

Array extract(Source condition, Source values) {
  if (!(condition.shape() == values.shape())) {
    fail<ValueError>("extract: the condition has the shape {} and the values {}; they must be the same",
                     condition.shape(), values.shape());
  }
  const SelectRequest masked = request("extract", std::move(values), std::move(condition));
  Array room;
  try {
    room = full_length_array(masked);
  } catch (const MemoryError&) {
    return count_and_select(masked);
  }
  return exact_array({room, detail::run_selection(masked, *room.code())});
}

Array flatnonzero(Source values) { return count_and_select(index_request("flatnonzero", std::move(values))); }

Array flatnonzero(Source values, const Sink& indices) {
  return detail::run_selection(index_request("flatnonzero", std::move(values)), *indices.code());
}

std::vector<Array> nonzero(Source values) {
  const Shape shape = values.shape();
  if (shape.empty()) fail<ValueError>("nonzero: the values have no axes; use flatnonzero, or reshape them to one axis");
  std::vector<Array> indices(shape.size());
  Array rest = count_and_select(index_request("nonzero", std::move(values)));
  for (size_t axis = shape.size() - 1; axis > 0; --axis) {
    indices[axis] = (rest % shape[axis]).evaluate();
    rest = floor_divide(std::move(rest), shape[axis]);
  }
  indices[0] = rest.evaluate();
  return indices;
}

Array unique(Source values) {
  static const auto* const same = new Predicate(are_alike);
  return exact_array(to_new_array(request("unique", sort(flattened(std::move(values))), *same, Keep::first_of_equals)));
}

Distinct unique(Source values, const UniqueOptions& options) {
  if (!options.return_index && !options.return_inverse && !options.return_counts && options.equal_nan)
    return {unique(std::move(values))};
  const Shape shape = values.shape();
  const int64_t size = values.size();
  const Source flat = flattened(std::move(values));
  std::vector<Source> columns{flat};
  if (options.return_index || options.return_inverse) columns.push_back(positions(size));
  const std::vector<Array> ordered = sort_by_key(flat, std::move(columns));
  const Array &sorted = ordered.front(), &origins = ordered.back();

  const auto same = options.equal_nan ? are_alike : are_equal;
  const Source is_first(size, [&](Value i) { return (i == 0) | !same(sorted[maximum(i - 1, 0)], sorted[i]); });
  const Array starts = flatnonzero(is_first);
  const int64_t last = starts.size() - 1;
  const auto for_each_run = [&](auto lambda) { return evaluate(Source(starts.size(), lambda)); };

  Distinct found{for_each_run([&](Value k) -> Value { return sorted[starts[k]]; })};
  if (options.return_index) found.indices = for_each_run([&](Value k) -> Value { return origins[starts[k]]; });
  if (options.return_counts) {
    found.counts =
        for_each_run([&](Value k) { return where(k < last, starts[minimum(k + 1, last)], size) - starts[k]; });
  }
  if (options.return_inverse) {
    const Array inverse = found.inverse_indices.emplace(empty(shape, int64, sorted.device()));
    scan(is_first.astype(int64), Operator::plus(), [&](Value i, Value runs) { inverse[origins[i]] = runs - 1; });
  }
  return found;
}

}  // namespace treadle
