#include "algorithms/scan_job.hpp"

#include "core/fail.hpp"
#include "core/promotion.hpp"
#include "treadle/lang.hpp"

namespace treadle::detail {
namespace {

// A segmented scan runs over pairs of a value and these flags.
constexpr unsigned starts_within = 1, starts_at_last = 2;

DType scanned_type(const ScanRequest& request) {
  const DType pair[] = {request.values.dtype, uint32};
  return request.segment_starts != nullptr ? tuple_type(pair) : request.values.dtype;
}

}  // namespace

ScanJob::ScanJob(Call& call, const ScanRequest& request)
    : call(call),
      dtype(scanned_type(request)),
      in_(call.source(request.values)),
      op_(call, request.op, request.values.dtype),
      is_exclusive_(request.is_exclusive) {
  const DType value = request.values.dtype, outputs[] = {value, value, value};
  if (request.segment_starts != nullptr) starts_ = call.bind(*request.segment_starts, {.inputs = {outputs, 1}});
  out_ = call.bind(request.output, {.is_sink = true, .inputs = {outputs, is_exclusive_ ? 1U : 3U}});
  call.mix(dtype.id() | is_exclusive_);
}

void ScanJob::find_total(const Buffer& total) {
  finds_total_ = true;
  total_ = call.scratch(total, dtype, 1, "total");
}

void ScanJob::use_total() {
  finds_total_ = false;
  call.mix(1);
}

Value ScanJob::read(const Value& flat) const {
  const Index index = call.index(flat);
  const Value value = in_(index);
  if (starts_.code == nullptr) return value;
  return tuple({value, where(starts_(index, {value}), starts_within | starts_at_last, 0U)});
}

Value ScanJob::operator()(const Value& a, const Value& b) const {
  if (starts_.code == nullptr) return op_(a, b);
  return tuple({op_.across(a[0], b[0], (b[1] & starts_within) != 0), (a[1] & starts_within) | b[1]});
}

void ScanJob::write(const Value& flat, const Value& item, const Value& previous) const {
  if (total_ && finds_total_) {
    if_(flat == call.count() - 1, [&] { (*total_)()[0] = item; });
    return;
  }
  const bool has_segments = starts_.code != nullptr;
  const Value is_first = has_segments ? (flat == 0) | ((item[1] & starts_at_last) != 0) : flat == 0;
  std::vector<Value> outputs = {has_segments ? item[0] : item,
                                where(is_first, op_.neutral(), has_segments ? previous[0] : previous)};
  if (total_) outputs.push_back((*total_)()[0]);
  out_(call.index(flat), std::span(outputs).subspan(is_exclusive_));
}

void run_scan(const ScanRequest& request) {
  Call call(request.label, request.values.shape);
  const bool needs_total = !request.is_exclusive && request.output.uses_input(2);
  if (needs_total && request.segment_starts != nullptr) {
    fail<TypeError>("{}: a segmented scan has no last_item", request.label);
  }
  ScanJob job(call, request);
  if (call.size() == 0) return;
  const auto schedule = request.is_sequential                        ? scan_sequentially
                        : call.device().capabilities().prefers_tiles ? scan_tiled
                                                                     : scan_chunked;
  if (!needs_total) return schedule(job);

  // A first scan finds the total, where a reduction could round it otherwise than the last item.
  const Buffer total(job.dtype.size(), call.device());
  job.find_total(total);
  schedule(job);
  job.use_total();
  schedule(job);
}

}  // namespace treadle::detail
