// The reduction of runs of equal keys. On a GPU it is one segmented scan that also counts the segments.

#include "algorithms/reduce/by_key.hpp"

#include "algorithms/reduce/formula.hpp"
#include "algorithms/scan_job.hpp"
#include "algorithms/signals.hpp"
#include "array/expression.hpp"
#include "core/fail.hpp"
#include "treadle/algorithms/reduce.hpp"

namespace treadle {
namespace detail {

Value differ(const Value& a, const Value& b) {
  if (a.dtype().is_number()) return a != b;
  Value any_part = false;
  for (int k = 0; k < a.dtype().count(); ++k) any_part = any_part | differ(a[k], b[k]);
  return any_part;
}

namespace {

/// Whether a run starts at the index.
class RunStarts final : public Code {
 public:
  explicit RunStarts(const Code& keys) : Code(Form::other, bool_, keys.shape), keys_(keys) {}

  void bind(Call& call, const Binding& /*binding*/) const override {
    call.mix('R');
    keys_.bind(call, {});
    call.use_over(keys_, {}, shape);
  }

  Value emit(Cursor& cursor, const Index& index, std::span<const Value> /*inputs*/) const override {
    const Value key = keys_.emit(cursor, index, {});
    return (index.flat == 0) | differ(cursor.emit_at(keys_, maximum(index.flat - 1, 0)), key);
  }

 private:
  const Code& keys_;
};

/// Where a run starts, writes its key and the total of the run before.
class RunWriter final : public Code {
 public:
  RunWriter(const Code& keys, const Code& run_keys, const Code& totals, const Code& count)
      : keys_(keys), run_keys_(run_keys), totals_(totals), count_(count) {}

  void bind(Call& call, const Binding& binding) const override {
    const DType total = binding.inputs[0].fields()[0].dtype;
    call.mix('W');
    keys_.bind(call, {});
    call.use_over(run_keys_, {.is_sink = true, .inputs = {&keys_.dtype, 1}}, keys_.size);
    call.use_over(totals_, {.is_sink = true, .inputs = {&total, 1}}, keys_.size);
    call.use_over(count_, {.is_sink = true, .inputs = {&int64, 1}}, {});
  }

  Value emit(Cursor& cursor, const Index& index, std::span<const Value> inputs) const override {
    const Value &item = inputs[0], &previous = inputs[1], runs = cast(item[1], int64);
    if_(item[1] != previous[1], [&] {
      const Value key = keys_.emit(cursor, index, {});
      cursor.emit_at(run_keys_, runs - 1, {&key, 1});
      if_(runs > 1, [&] { Cursor(cursor).emit_at(totals_, runs - 2, std::vector{previous[0]}); });
    });
    if_(index.flat == cursor.call().count() - 1, [&] {
      cursor.emit_at(totals_, runs - 1, std::vector{item[0]});
      cursor.emit_at(count_, cast(0, int64), {&runs, 1});
    });
    return {};
  }

 private:
  const Code &keys_, &run_keys_, &totals_, &count_;
};

/// The values in the keys' shape.
CodePointer spread_over(const Code& keys, CodePointer values) {
  if (values->shape == keys.shape) return values;
  if (broadcast_shapes(values->shape, keys.shape) != keys.shape) {
    fail<ValueError>("reduce_by_key: values of shape {} do not broadcast to keys of shape {}", values->shape,
                     keys.shape);
  }
  return applied({[](Formula::Terms x, const Value&) { return x[0]; }, values->dtype}, keys.shape, {values});
}

Array reduce_runs(const Code& keys, const Code& values, const Operator& op, const Code& run_keys, const Code& totals) {
  const Code& output = is_array(run_keys) ? run_keys : totals;
  const Device device = is_array(output) ? device_of(output) : device_for("reduce_by_key", keys, values);
  Array count = keys.size == 0 ? zeros({}, int64, device) : empty({}, int64, device);
  if (!device.capabilities().prefers_tiles && has_signals(device.capabilities())) {
    reduce_by_key_chunked({keys, values, op, run_keys, totals, *count.code()});
    return count;
  }
  const RunStarts starts(keys);
  run_scan({.label = "reduce_by_key",
            .values = values,
            .op = op,
            .output = RunWriter(keys, run_keys, totals, *count.code()),
            .segment_starts = &starts,
            .counts_segments = true});
  return count;
}

}  // namespace
}  // namespace detail

std::pair<Array, Array> ReducedRuns::trimmed() const {
  const Slice runs{0, count.item<int64_t>()};
  return {keys.slice(runs), totals.slice(runs)};
}

ReducedRuns reduce_by_key(Source keys, Source values, const Operator& op) {
  const detail::CodePointer key_code = std::move(keys).code();
  const detail::CodePointer value_code = detail::spread_over(*key_code, std::move(values).code());
  const Device device = detail::device_for("reduce_by_key", *key_code, *value_code);
  ReducedRuns runs{empty(key_code->size, key_code->dtype, device), empty(key_code->size, value_code->dtype, device)};
  runs.count = detail::reduce_runs(*key_code, *value_code, op, *runs.keys.code(), *runs.totals.code());
  return runs;
}

Array reduce_by_key(Source keys, Source values, const Operator& op, const Sink& run_keys, const Sink& totals) {
  const detail::CodePointer key_code = std::move(keys).code();
  const detail::CodePointer value_code =
      detail::spread_over(*key_code, detail::BoundOperator::widened(std::move(values), op, totals));
  return detail::reduce_runs(*key_code, *value_code, op, *run_keys.code(), *totals.code());
}

}  // namespace treadle
