#include "algorithms/select/job.hpp"

#include <limits>

#include "array/passing.hpp"
#include "array/settings.hpp"
#include "core/fail.hpp"
#include "treadle/algorithms/scan.hpp"
#include "treadle/lang.hpp"

namespace treadle::detail {
namespace {

using Keep = SelectRequest::Keep;

/// Larger values would crowd local memory, so they are read when they are written.
constexpr int64_t largest_staged_bytes = 32;

Port bind_predicate(Call& call, const SelectRequest& request) {
  const DType inputs[] = {request.values->dtype, request.values->dtype};
  return call.bind(*request.predicate, {.inputs = {inputs, request.keep == Keep::first_of_equals ? 2U : 1U}});
}

}  // namespace

SelectSettings& select_settings() {
  static SelectSettings values;
  return values;
}

Device device_for(const SelectRequest& request) {
  Call call(request.label, request.values->shape);
  call.source(*request.values);
  bind_predicate(call, request);
  return call.device();
}

SelectJob::SelectJob(Call& call, const SelectRequest& request, const Code& kept, const Code* rejected)
    : call(call),
      staged_type(request.values->dtype.size() <= largest_staged_bytes ? request.values->dtype : int64),
      count_type(call.size() > std::numeric_limits<uint32_t>::max() || settings().wide_indices ? int64 : uint32),
      keep_(request.keep),
      values_(call.source(*request.values)),
      predicate_(bind_predicate(call, request)) {
  this->kept = bind_output(kept, request.values->dtype);
  if (rejected != nullptr) this->rejected = bind_output(*rejected, request.values->dtype);
  count_ = call.size() == 0 ? zeros({}, int64, call.device()) : empty({}, int64, call.device());
  count_argument_ = pass_private(call, count_, "kept");
  call.mix(request.values->dtype.id());
  call.mix(count_type.id() << 2 | static_cast<int>(keep_));
}

SelectJob::Output SelectJob::bind_output(const Code& sink, DType dtype) {
  const Shape shape = sink.has_shape ? sink.shape : Shape(call.size());
  return {call.sink(sink, {dtype}, shape), call.integer(element_count(shape))};
}

SelectJob::Item SelectJob::read(const Index& index, bool may_be_first) const {
  const Value value = values_(index);
  const auto test = [&](std::initializer_list<Value> inputs) {
    const Value result = predicate_(index, inputs);
    if (!result.dtype()) fail<TypeError>("{}: the predicate gives no value; it must return a boolean", call.label());
    if (!result.dtype().is_number()) {
      fail<TypeError>("{}: the predicate gives {}; it must give a boolean or a number", call.label(), result.dtype());
    }
    return cast(result, bool_);
  };
  const auto differs = [&] { return !test({values_(call.index(index.flat - 1)), value}); };
  const Value is_kept = keep_ == Keep::where_true    ? test({value})
                        : keep_ == Keep::where_false ? !test({value})
                        : may_be_first               ? or_(index.flat == 0, differs)
                                                     : differs();
  return {stages_values() ? value : index.flat, is_kept};
}

Value SelectJob::fitting(const Output& output, const Value& first, const Value& count) {
  return cast(maximum(minimum(output.capacity() - first, count), 0), int32);
}

void SelectJob::write(const Output& output, const Value& position, const Value& staged) const {
  output.port.at(position, {stages_values() ? staged : values_(call.index(staged))});
}

SelectJob::TileCounts::TileCounts(Call& call, int64_t tiles)
    : counts_(empty(tiles, int64, call.device())), argument_(pass_private(call, counts_, "counts")) {}

void SelectJob::TileCounts::accumulate() const { exclusive_scan(counts_); }

Ref SelectJob::TileCounts::own() const { return argument_()[group_index()]; }

Array run_selection(const SelectRequest& request, const Code& kept, const Code* rejected) {
  Call call(request.label, request.values->shape);
  const SelectJob job(call, request, kept, rejected);
  if (call.size() > 0) (call.device().capabilities().prefers_tiles ? select_tiled : select_chunked)(job);
  return job.count();
}

}  // namespace treadle::detail
